package store

import (
	"context"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// hasConfigKey takes the key twice. An ambiguous result is found by any of its candidates.
const hasConfigKey = `config_key = ? OR key_candidates @> ARRAY[?::text]`

// hasImage takes a canonical reference. A tag also finds the rows that pin it to a digest.
const hasImage = `? IN (image_ref, split_part(image_ref, '@', 1))`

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
	FlagKind                 string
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
	filter := f.conditions(&a)
	after.restrict(filter, "p")
	var current map[int64]bool
	if f.Current != nil {
		if current, err = s.currentPoints(ctx, CurveSet{Models: f.Models, ConfigKey: f.ConfigKey}); err != nil {
			return nil, "", err
		}
		filter.when(true, `(p.id = ANY(?)) = ?`, keysOf(current), *f.Current)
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
		if current, err = s.AreCurrent(ctx, points); err != nil {
			return nil, "", err
		}
	}
	return mapped(points, func(p *domain.Point) ListedPoint { return ListedPoint{p, current[p.ID]} }), next, s.LabelKinks(ctx, points)
}

// conditions is about the point "p", its run "r" and its config "c".
func (f PointFilter) conditions(a *args) *conditions {
	return f.onResults(a, "p").
		when(f.onlyPublished(), `NOT r.evals_only`).
		when(f.ImageDigest != "", `p.image_digest = ?`, f.ImageDigest).
		when(f.Image.Canonical != "", hasImage, f.Image.Canonical).
		when(f.Hardware != "", `p.hardware = ?`, f.Hardware).
		when(f.OffloadMode != "", `p.offload_mode = ?`, f.OffloadMode).
		when(f.Disagg != nil, `p.disagg = ?`, f.Disagg).
		when(f.Flagged != nil && *f.Flagged, `p.flags IS NOT NULL`).
		when(f.Flagged != nil && !*f.Flagged, `p.flags IS NULL`).
		when(f.FlagKind != "", `p.flags @> jsonb_build_array(jsonb_build_object('kind', ?::text))`, f.FlagKind)
}

func (f PointFilter) onlyPublished() bool {
	return f.Status == domain.Official || f.Status == "" && f.RunID == 0
}

// onResults is the conditions that points and evals share. table names the result.
func (f PointFilter) onResults(a *args, table string) *conditions {
	return where(a).
		when(f.Status != domain.Withdrawn && f.Status != AnyStatus, `NOT `+table+`.withdrawn`).
		when(f.onlyPublished(), `r.status = 'official' AND NOT `+table+`.held`).
		when(f.Status == domain.Unofficial, `r.status = 'unofficial'`).
		when(f.Status == domain.Withdrawn, `r.status = 'withdrawn' OR `+table+`.withdrawn`).
		when(f.RunID != 0, `r.run_id = ?`, f.RunID).
		when(!f.From.IsZero(), `r.day >= ?`, f.From).
		when(!f.To.IsZero(), `r.day <= ?`, f.To).
		when(f.ConfigKey != "", hasConfigKey, f.ConfigKey, f.ConfigKey).
		when(f.Conc != 0, table+`.conc = ?`, f.Conc).
		when(f.Models != nil, `c.model = ANY(?)`, f.Models).
		when(f.Framework != "", `c.framework = ?`, f.Framework).
		when(f.Precision != "", `c.precision = ?`, f.Precision).
		when(f.SpecMethod != "", `c.spec_method = ?`, f.SpecMethod).
		when(f.BenchmarkType != "", `(`+table+`.isl IS NULL) = ?`, f.BenchmarkType == domain.AgenticTraces).
		when(f.ISL != 0, table+`.isl = ?`, f.ISL).
		when(f.OSL != 0, table+`.osl = ?`, f.OSL)
}

// AreCurrent tells, by id, which of these points are part of their curves as published now.
func (s *Snapshot) AreCurrent(ctx context.Context, points []*domain.Point) (map[int64]bool, error) {
	return s.currentPoints(ctx, CurveSet{Curves: keysOf(domain.ByCurve(points))})
}

// AllPoints returns every point of a narrow filter, in no order. It disregards Current and the page.
func (s *Snapshot) AllPoints(ctx context.Context, f PointFilter) ([]*domain.Point, error) {
	var a args
	from := `FROM runs r JOIN points p ON p.run_id = r.run_id AND r.attempt = ANY(p.visible_in) JOIN configs c ON c.id = p.config_id
		WHERE ` + f.conditions(&a).String()
	points, err := s.points(ctx, from, a...)
	if err != nil {
		return nil, err
	}
	return points, s.LabelKinks(ctx, points)
}

func (s *Snapshot) currentPoints(ctx context.Context, set CurveSet) (map[int64]bool, error) {
	set.Brief = true
	stacks, err := s.Stacks(ctx, set, Moment{})
	current := map[int64]bool{}
	for _, stack := range stacks {
		for _, p := range stack.Points() {
			current[p.ID] = true
		}
	}
	return current, err
}
