package store

import (
	"context"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// A ListedPoint is a point, and whether it is part of its curve as published now.
type ListedPoint struct {
	*domain.Point
	Current bool
}

// Points lists points, newest run first. The cursor is empty after the last page.
func (s *Snapshot) Points(ctx context.Context, sel Selection, page Page) (listed []ListedPoint, next string, err error) {
	ids, next, err := s.pageOfIDs(ctx, sel, page)
	if err != nil {
		return nil, "", err
	}
	points, err := s.labelledPoints(ctx, inGivenOrder("points", "p"), ids)
	if err != nil {
		return nil, "", err
	}
	current, err := s.AreCurrent(ctx, points)
	return mapped(points, func(p *domain.Point) ListedPoint { return ListedPoint{p, current[p.ID]} }), next, err
}

// AllPoints returns every point of a narrow selection, in no order.
func (s *Snapshot) AllPoints(ctx context.Context, sel Selection) ([]*domain.Point, error) {
	var a args
	from, c := sel.source(&a)
	return s.labelledPoints(ctx, `FROM `+from+` WHERE `+c.String(), a.plannedAnew()...)
}

func (s *Snapshot) labelledPoints(ctx context.Context, from string, args ...any) ([]*domain.Point, error) {
	points, err := s.points(ctx, from, args...)
	if err != nil {
		return nil, err
	}
	return points, s.LabelKinks(ctx, points)
}

// AreCurrent tells, by id, which of these points are part of their curves as published now.
func (s *Snapshot) AreCurrent(ctx context.Context, points []*domain.Point) (map[int64]bool, error) {
	now, err := s.Edition(ctx, CurveSet{Curves: keysOf(domain.ByCurve(points))}, time.Time{})
	if err != nil {
		return nil, err
	}
	current := map[int64]bool{}
	for _, p := range points {
		current[p.ID] = now.Has(p)
	}
	return current, nil
}
