package v2

import (
	"context"
	"strings"

	"github.com/inferencex/ixw/internal/catalog"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/view"
)

type pointsInput struct {
	ConfigKey   string `query:"config_key" doc:"Also finds points for which it is one of several candidates"`
	ImageDigest string `query:"image_digest" doc:"With or without sha256:"`
	Image       string `query:"image" doc:"An image reference in any spelling"`
	Conc        int    `query:"conc" minimum:"1" maximum:"2147483647"`

	Model         string `query:"model" doc:"A model key, or a display name for all its keys"`
	Hardware      string `query:"hardware"`
	Framework     string `query:"framework"`
	Precision     string `query:"precision"`
	SpecMethod    string `query:"spec_method"`
	Disagg        string `query:"disagg" enum:"true,false"`
	OffloadMode   string `query:"offload_mode"`
	BenchmarkType string `query:"benchmark_type" enum:"single_turn,agentic_traces"`
	ISL           int    `query:"isl" minimum:"1" maximum:"2147483647"`
	OSL           int    `query:"osl" minimum:"1" maximum:"2147483647"`

	RunID   string `query:"run_id" doc:"One run's points, whatever its status"`
	Status  string `query:"status" enum:"official,unofficial,withdrawn,any" doc:"Default: official, unless run_id is given"`
	Current string `query:"current" enum:"true,false" doc:"Whether the point is part of its curve as published now"`
	Flagged string `query:"flagged" enum:"true,false" doc:"Whether the point is a dip or a spike in its line"`
	Period
	Paging
}

func listPoints(ctx context.Context, s *store.Snapshot, in *pointsInput) (list[view.Point], error) {
	names, err := s.Catalog(ctx)
	if err != nil {
		return list[view.Point]{}, err
	}
	filter, err := in.filter(names)
	if err != nil {
		return list[view.Point]{}, err
	}
	points, next, err := s.Points(ctx, filter)
	return listOf(points, next, func(p store.ListedPoint) view.Point { return view.PointOf(p.Point, p.Current) }), err
}

// filter spells names as they are stored, so that any spelling which a result may use finds it.
func (in *pointsInput) filter(names *catalog.Catalog) (f store.PointFilter, err error) {
	f = store.PointFilter{ConfigKey: strings.TrimSpace(in.ConfigKey), Image: domain.ParseImage(in.Image), Conc: in.Conc,
		SpecMethod: strings.ToLower(in.SpecMethod), OffloadMode: strings.ToLower(in.OffloadMode),
		BenchmarkType: in.BenchmarkType, ISL: in.ISL, OSL: in.OSL, Status: domain.Status(in.Status),
		Disagg: optionalBool(in.Disagg), Current: optionalBool(in.Current), Flagged: optionalBool(in.Flagged), Page: in.page()}
	f.Hardware, _ = names.HardwareOf(in.Hardware)
	f.Framework, _ = catalog.Framework(in.Framework)
	f.Precision, _ = catalog.Precision(in.Precision)
	if in.Model != "" {
		// "glm5" is one key, and "GLM-5" the display name of two.
		key, known := names.Model(in.Model, "")
		if f.Models = names.Select(in.Model); known || f.Models == nil {
			f.Models = []string{key}
		}
	}
	if in.ImageDigest != "" {
		if f.ImageDigest, err = domain.ParseDigest(in.ImageDigest); err != nil {
			return f, domain.Invalidf("image_digest: %v", err)
		}
	}
	if in.RunID != "" {
		if f.RunID, err = parseRunID("run_id", in.RunID); err != nil {
			return f, err
		}
	}
	f.From, f.To, err = in.days()
	return f, err
}
