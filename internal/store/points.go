package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// hasConfigKey takes the key twice. An ambiguous result is found by any of its candidates.
const hasConfigKey = `config_key = ? OR key_candidates @> ARRAY[?::text]`

// AnyStatus asks for points whatever their run's status.
const AnyStatus domain.Status = "any"

// A PointFilter narrows a list of points. Zero fields match everything, but
// with neither Status nor RunID only published points are listed.
type PointFilter struct {
	ConfigKey, ImageDigest string
	Image                  domain.Image
	Conc                   int

	Models                                                                 []string
	Hardware, Framework, Precision, SpecMethod, OffloadMode, BenchmarkType string
	ISL, OSL                                                               int

	RunID                    int64
	Status                   domain.Status
	From, To                 time.Time // days, both included
	Disagg, Current, Flagged *bool
	Page
}

// A ListedPoint is a point, and whether it is part of its curve as published now.
type ListedPoint struct {
	*domain.Point
	Current bool
}

// Points lists points, newest run first. The cursor is empty after the last page.
func (s *Snapshot) Points(ctx context.Context, f PointFilter) (listed []ListedPoint, next string, err error) {
	after, err := f.after()
	if err != nil {
		return nil, "", err
	}
	var a args
	filter := f.conditions(&a).
		when(f.Cursor != "", `(r.dated_at, r.run_id) <= (?, ?) AND (r.run_id <> ? OR p.position > ?)`, after.datedAt(), after.runID, after.runID, after.position)
	var current map[int64]bool
	if f.Current != nil {
		if current, err = s.currentPoints(ctx, CurveSet{Models: f.Models}); err != nil {
			return nil, "", err
		}
		filter.when(true, `(p.id = ANY(?)) = ?`, slices.AppendSeq([]int64{}, maps.Keys(current)), *f.Current)
	}
	rows, err := s.pointRows(ctx, `
		FROM runs r JOIN points p ON p.run_id = r.run_id AND r.attempt = ANY(p.visible_in) JOIN configs c ON c.id = p.config_id
		WHERE `+filter.String()+a.bind(` ORDER BY r.dated_at DESC, r.run_id DESC, p.position LIMIT ?`, f.Limit+1), a...)
	if err != nil {
		return nil, "", err
	}
	if len(rows) > f.Limit {
		rows = rows[:f.Limit]
		next = cursorAt(rows[f.Limit-1].Run, rows[f.Limit-1].position)
	}
	points := pointsOf(rows)
	if current == nil {
		curves := slices.AppendSeq([]domain.Curve{}, maps.Keys(domain.ByCurve(points)))
		if current, err = s.currentPoints(ctx, CurveSet{Curves: curves}); err != nil {
			return nil, "", err
		}
	}
	return mapped(points, func(p *domain.Point) ListedPoint { return ListedPoint{p, current[p.ID]} }), next, s.LabelKinks(ctx, points)
}

func (f PointFilter) conditions(a *args) *conditions {
	if f.Status == "" && f.RunID == 0 {
		f.Status = domain.Official
	}
	c := where(a).
		when(f.Status == "", `NOT p.withdrawn`).
		when(f.Status == domain.Official, `r.status = 'official' AND NOT r.evals_only AND NOT p.held AND NOT p.withdrawn`).
		when(f.Status == domain.Unofficial, `r.status = 'unofficial' AND NOT p.withdrawn`).
		when(f.Status == domain.Withdrawn, `r.status = 'withdrawn' OR p.withdrawn`).
		when(f.RunID != 0, `r.run_id = ?`, f.RunID).
		when(!f.From.IsZero(), `r.day >= ?`, f.From).
		when(!f.To.IsZero(), `r.day <= ?`, f.To).
		when(f.ConfigKey != "", hasConfigKey, f.ConfigKey, f.ConfigKey).
		when(f.ImageDigest != "", `p.image_digest = ?`, f.ImageDigest).
		// A tag also finds the rows that pin it to a digest.
		when(f.Image.Canonical != "", `? IN (p.image_ref, split_part(p.image_ref, '@', 1))`, f.Image.Canonical).
		when(f.Conc != 0, `p.conc = ?`, f.Conc).
		when(f.Models != nil, `c.model = ANY(?)`, f.Models).
		when(f.Hardware != "", `p.hardware = ?`, f.Hardware).
		when(f.Framework != "", `c.framework = ?`, f.Framework).
		when(f.Precision != "", `c.precision = ?`, f.Precision).
		when(f.SpecMethod != "", `c.spec_method = ?`, f.SpecMethod).
		when(f.OffloadMode != "", `p.offload_mode = ?`, f.OffloadMode).
		when(f.BenchmarkType != "", `(p.isl IS NULL) = ?`, f.BenchmarkType == domain.AgenticTraces).
		when(f.ISL != 0, `p.isl = ?`, f.ISL).
		when(f.OSL != 0, `p.osl = ?`, f.OSL)
	return c.when(f.Disagg != nil, `p.disagg = ?`, f.Disagg).when(f.Flagged != nil, `(p.flags IS NOT NULL) = ?`, f.Flagged)
}

func (s *Snapshot) currentPoints(ctx context.Context, set CurveSet) (map[int64]bool, error) {
	stacks, err := s.Stacks(ctx, set, Moment{})
	current := map[int64]bool{}
	for _, stack := range stacks {
		for _, p := range stack.Points() {
			current[p.ID] = true
		}
	}
	return current, err
}
