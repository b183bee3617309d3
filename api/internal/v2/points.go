package v2

import (
	"context"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// PointQuery is the filters that only points have, beside those of all results.
type PointQuery struct {
	ResultQuery
	ImageDigest string `query:"image_digest" doc:"With or without sha256:"`
	Image       string `query:"image" doc:"An image reference in any spelling"`
	OffloadMode string `query:"offload_mode"`
	Current     string `query:"current" enum:"true,false" doc:"Whether the point is part of its curve as published now"`
}

func (in *PointQuery) filter(names *catalog.Catalog) (store.PointFilter, error) {
	f, err := in.ResultQuery.filter(names)
	f.Image, f.OffloadMode, f.Current = domain.ParseImage(in.Image), strings.ToLower(strings.TrimSpace(in.OffloadMode)), optionalBool(in.Current)
	if digest, wrong := domain.ParseDigest(in.Image); wrong == nil && f.Image.Digest.Value == "" { // a digest alone
		f.Image, f.ImageDigest = domain.Image{}, digest
	}
	if err == nil && in.ImageDigest != "" {
		if f.ImageDigest, err = domain.ParseDigest(in.ImageDigest); err != nil {
			return f, domain.Invalidf("image_digest: %v", err)
		}
	}
	return f, err
}

type pointsInput struct {
	PointQuery
	Flagged string `query:"flagged" enum:"true,false" doc:"Whether the point has a flag of any kind"`
	Exportable
}

func (in *pointsInput) filter(names *catalog.Catalog) (store.PointFilter, error) {
	f, err := in.PointQuery.filter(names)
	f.Flagged = optionalBool(in.Flagged)
	return f, err
}

func listPoints(ctx context.Context, s *store.Snapshot, in *pointsInput) (list[view.Point], error) {
	filter, err := withCatalog(ctx, s, in.filter)
	if err != nil {
		return list[view.Point]{}, err
	}
	points, next, err := s.Points(ctx, filter)
	return listOf(points, next, func(p store.ListedPoint) view.Point { return view.PointOf(p.Point, p.Current) }), err
}

type flagsInput struct {
	PointQuery
	Kind string `query:"kind" enum:"dip,spike,too_high,too_low,blip"`
}

// A PointFlag is a flag with the point that has it.
type PointFlag struct {
	domain.Flag
	Point view.Point `json:"point"`
}

// listFlags pages by points, so a page has more items than its limit where a point has several flags.
func listFlags(ctx context.Context, s *store.Snapshot, in *flagsInput) (list[PointFlag], error) {
	filter, err := withCatalog(ctx, s, in.filter)
	if err != nil {
		return list[PointFlag]{}, err
	}
	filter.Flagged, filter.FlagKind = new(true), in.Kind
	points, next, err := s.Points(ctx, filter)
	flags := list[PointFlag]{Items: []PointFlag{}, NextCursor: view.Optional(next)}
	for _, p := range points {
		for _, flag := range p.Flags {
			if in.Kind == "" || flag.Kind == in.Kind {
				flags.Items = append(flags.Items, PointFlag{flag, view.PointOf(p.Point, p.Current)})
			}
		}
	}
	return flags, err
}

type evalsInput struct {
	ResultQuery
	Task string `query:"task" doc:"Such as gsm8k"`
	Exportable
}

func (in *evalsInput) filter(names *catalog.Catalog) (store.EvalFilter, error) {
	f, err := in.ResultQuery.filter(names)
	return store.EvalFilter{PointFilter: f, Task: strings.ToLower(strings.TrimSpace(in.Task))}, err
}

func listEvals(ctx context.Context, s *store.Snapshot, in *evalsInput) (list[view.Eval], error) {
	filter, err := withCatalog(ctx, s, in.filter)
	if err != nil {
		return list[view.Eval]{}, err
	}
	evals, next, err := s.Evals(ctx, filter)
	return listOf(evals, next, view.EvalOf), err
}
