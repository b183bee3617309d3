package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// An Edition says which points make up some published curves on one day, without holding the points.
type Edition struct {
	runIDs, curveIDs []int64 // of each layer
	layers           map[editionLayer]bool
	// replaced holds the points of those layers that an append-only run does not inherit.
	replaced map[int64]bool
}

type editionLayer struct {
	curve domain.Curve
	runID int64
}

// Edition returns the curves as they stood at the end of a day. The zero day is now.
func (s *Snapshot) Edition(ctx context.Context, set CurveSet, day time.Time) (*Edition, error) {
	type row struct {
		editionLayer
		curveID    int64
		appendOnly bool
	}
	var a args
	rows, err := collect(ctx, s, func(r *row) []any { return append(curveFields(&r.curve), &r.runID, &r.curveID, &r.appendOnly) },
		`SELECT `+curveColumns.of("c")+`, pc.run_id, pc.curve_id, pc.append_only
		FROM `+layersAt(&a, set, Moment{Day: day})+` JOIN curves c ON c.id = pc.curve_id`, a...)
	if err != nil {
		return nil, wrap(err, "reading published curves")
	}
	e := &Edition{layers: map[editionLayer]bool{}, replaced: map[int64]bool{}}
	var extended []domain.Curve
	for _, r := range rows {
		e.runIDs, e.curveIDs, e.layers[r.editionLayer] = append(e.runIDs, r.runID), append(e.curveIDs, r.curveID), true
		if r.appendOnly {
			extended = append(extended, r.curve)
		}
	}
	if extended == nil {
		return e, nil
	}
	stacks, err := s.Stacks(ctx, CurveSet{Curves: extended}, Moment{Day: day})
	for _, stack := range stacks {
		for _, layer := range stack {
			for _, p := range layer.Points {
				e.replaced[p.ID] = true
			}
		}
		for _, p := range stack.Points() {
			delete(e.replaced, p.ID)
		}
	}
	return e, err
}

// Has reports whether a point is part of the edition.
func (e *Edition) Has(p *domain.Point) bool {
	return e.layers[editionLayer{p.Curve(), p.Run.RunID}] && !e.replaced[p.ID] &&
		!p.Held && !p.Withdrawn && slices.Contains(p.VisibleIn, p.Run.Attempt)
}

func (e *Edition) replacedIDs() []int64 { return slices.Collect(maps.Keys(e.replaced)) }
