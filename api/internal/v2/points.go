package v2

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

type listInput struct {
	Filtered
	Paging
}

type exportableInput struct {
	Filtered
	Paging
	Exportable
}

func listPoints(ctx context.Context, s *store.Snapshot, in *exportableInput) (list[view.Point], error) {
	sel, err := in.filter.Results(ctx, s, query.Scope{})
	if err != nil {
		return list[view.Point]{}, err
	}
	points, next, err := s.Points(ctx, sel, in.page())
	return listOf(points, next, func(p store.ListedPoint) view.Point { return view.PointOf(p.Point, p.Current) }), err
}

// A PointFlag is a flag with the point that has it.
type PointFlag struct {
	domain.Flag
	Point view.Point `json:"point"`
}

// listFlags pages by points, so a page has more items than its limit where a point has several flags.
func listFlags(ctx context.Context, s *store.Snapshot, in *listInput) (list[PointFlag], error) {
	sel, err := in.filter.Results(ctx, s, query.Scope{})
	if err != nil {
		return list[PointFlag]{}, err
	}
	sel.Flagged = new(true)
	points, next, err := s.Points(ctx, sel, in.page())
	flags := list[PointFlag]{Items: []PointFlag{}, NextCursor: view.Optional(next)}
	for _, p := range points {
		for _, flag := range p.Flags {
			if sel.FlagKinds == nil || slices.Contains(sel.FlagKinds, flag.Kind) {
				flags.Items = append(flags.Items, PointFlag{flag, view.PointOf(p.Point, p.Current)})
			}
		}
	}
	return flags, err
}

func listEvals(ctx context.Context, s *store.Snapshot, in *exportableInput) (list[view.Eval], error) {
	sel, err := in.filter.Results(ctx, s, query.Scope{Evals: true})
	if err != nil {
		return list[view.Eval]{}, err
	}
	evals, next, err := s.Evals(ctx, sel, in.page())
	return listOf(evals, next, view.EvalOf), err
}
