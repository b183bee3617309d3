package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// A CurveSet names published curves. Zero fields match everything.
type CurveSet struct {
	Models   []string
	Workload *domain.Workload
	Curves   []domain.Curve // nil matches everything, and an empty list nothing
	// ConfigKey keeps the curves on which this key has ever had a point.
	ConfigKey string
	// PublishedFor keeps the curves that an official run has measured under one of these very keys.
	PublishedFor []string

	// Brief reads points faster by leaving out their config key, runner, source, attempts, digest, data set and flags.
	Brief bool
}

// Has reports whether the set holds a curve that has these points, published or not.
func (set CurveSet) Has(curve domain.Curve, points []*domain.Point) bool {
	return (set.Models == nil || slices.Contains(set.Models, curve.Model)) &&
		(set.Workload == nil || *set.Workload == curve.Workload) &&
		(set.Curves == nil || slices.Contains(set.Curves, curve)) &&
		(set.ConfigKey == "" || slices.ContainsFunc(points, func(p *domain.Point) bool { return p.Key.Fits(set.ConfigKey) }))
}

func (set CurveSet) conditions(a *args) *conditions {
	c := where(a).
		when(set.Models != nil, `c.model = ANY(?)`, set.Models).
		when(set.Curves != nil, `c.id = ANY(?)`, mapped(set.Curves, curveID)).
		when(set.ConfigKey != "", `c.id IN (SELECT curve_id FROM points WHERE `+hasConfigKey+`)`, set.ConfigKey, set.ConfigKey).
		when(set.PublishedFor != nil, `c.id IN (SELECT curve_id FROM curve_keys WHERE config_key = ANY(?))`, set.PublishedFor)
	if w := set.Workload; w != nil {
		c.when(true, `coalesce(c.isl, 0) = ?::bigint AND coalesce(c.osl, 0) = ?::bigint`, w.ISL, w.OSL)
	}
	return c
}

// A Moment picks which run wins each curve. The zero Moment is now.
type Moment struct {
	Day      time.Time // only runs of this day or earlier
	ExactDay bool      // only runs of that very day
	// StartedBy leaves out the runs that started later.
	StartedBy time.Time
	// RunID lets this run alone win.
	RunID int64
	// ConfigKey and Image let only the runs win that have such a point on the curve.
	ConfigKey string
	Image     domain.ImageChoice

	// The limits above choose only the winner. These two also bar runs from being inherited from.

	// Before keeps what was published when this run was created.
	Before *domain.Run
	// Without leaves one run out.
	Without int64
}

// eligible builds the condition on "pc" that every layer must meet.
func (m Moment) eligible(a *args) *conditions {
	c := where(a).when(m.Without != 0, `pc.run_id <> ?`, m.Without).when(m.Before == nil, `pc.until IS NULL`)
	if run := m.Before; run != nil {
		c.when(true, stoodAt("pc", a.bind("?", run.CreatedAt), a.bind("?", run.RunID))).
			when(true, `pc.day <= ?`, run.CreatedAt.UTC()) // implied, but lets the index skip later runs
	}
	return c
}

// stoodAt is the condition that a row of published_attempts or published_curves
// was in force when another run was created. Within one second, the lower id is earlier.
func stoodAt(table, createdAt, runID string) string {
	return fmt.Sprintf(`(%[1]s.since, %[1]s.run_id) < (%[2]s, %[3]s) AND %[1]s.run_id <> %[3]s
		AND (%[1]s.until IS NULL OR (%[1]s.until, %[1]s.run_id) > (%[2]s, %[3]s))`, table, createdAt, runID)
}

func (m Moment) wins(a *args) *conditions {
	const hasPoint = `EXISTS (
		SELECT FROM points WHERE run_id = pc.run_id AND curve_id = pc.curve_id AND pc.attempt = ANY(visible_in) AND NOT held AND NOT withdrawn AND (`
	var images []domain.ImageChoice
	if m.Image != (domain.ImageChoice{}) {
		images = append(images, m.Image)
	}
	return m.eligible(a).
		when(!m.Day.IsZero(), `pc.day <= ?`, m.Day).
		when(!m.Day.IsZero() && m.ExactDay, `pc.day = ?`, m.Day).
		when(!m.StartedBy.IsZero(), `pc.ranked_at <= ?`, m.StartedBy).
		when(m.RunID != 0, `pc.run_id = ?`, m.RunID).
		when(m.ConfigKey != "", hasPoint+hasConfigKey+`))`, m.ConfigKey, m.ConfigKey).
		when(images != nil, hasPoint+a.hasImage(images...)+`))`)
}

// newestFirst ranks the runs of a curve: the later day, then the later start, then the higher id.
const newestFirst = `pc.day DESC, pc.ranked_at DESC, pc.run_id DESC`

// layersAt selects, as "pc", each curve's winner and the runs that it may inherit from.
func layersAt(a *args, set CurveSet, m Moment) string {
	return `(
		WITH RECURSIVE layers AS (
			SELECT winner.* FROM curves c, LATERAL (
				SELECT * FROM published_curves pc WHERE pc.curve_id = c.id AND ` + m.wins(a).String() + `
				ORDER BY ` + newestFirst + ` LIMIT 1) winner
			WHERE ` + set.conditions(a).String() + `
		UNION ALL
			SELECT below.* FROM layers above, LATERAL (
				SELECT * FROM published_curves pc
				WHERE pc.curve_id = above.curve_id AND (pc.day, pc.ranked_at, pc.run_id) < (above.day, above.ranked_at, above.run_id)
				  AND ` + m.eligible(a).String() + `
				ORDER BY ` + newestFirst + ` LIMIT 1) below
			WHERE above.append_only)
		SELECT * FROM layers) pc`
}

// Stacks returns each curve as it stands at a moment.
func (s *Snapshot) Stacks(ctx context.Context, set CurveSet, m Moment) (map[domain.Curve]domain.Stack, error) {
	var a args
	return s.stacks(ctx, layersAt(&a, set, m), a, set.Brief, m.Before)
}

// History returns each curve with the layers of all its runs. Every tail of a stack is the curve at an earlier time.
func (s *Snapshot) History(ctx context.Context, set CurveSet) (map[domain.Curve]domain.Stack, error) {
	var a args
	return s.stacks(ctx, `(SELECT pc.* FROM curves c JOIN published_curves pc ON pc.curve_id = c.id
		WHERE pc.until IS NULL AND `+set.conditions(&a).String()+`) pc`, a, set.Brief, nil)
}

// pointsOfLayer selects, as "p", the published points of "pc". OFFSET 0 keeps
// it one index probe for each layer, whatever the statistics say.
const pointsOfLayer = `LATERAL (
	SELECT * FROM points
	WHERE run_id = pc.run_id AND curve_id = pc.curve_id AND pc.attempt = ANY(visible_in) AND NOT held AND NOT withdrawn
	OFFSET 0) p`

func (s *Snapshot) layerRows(ctx context.Context, layers string, a args) ([]*pointRow, error) {
	return s.pointRows(ctx, `FROM `+layers+`, `+pointsOfLayer, a...)
}

func (s *Snapshot) stacks(ctx context.Context, layers string, a args, brief bool, before *domain.Run) (map[domain.Curve]domain.Stack, error) {
	read := s.layerRows
	if brief {
		read = s.briefRows
	}
	rows, err := read(ctx, layers, a)
	points := pointsOf(rows)
	if err == nil && before != nil {
		err = s.rewind(ctx, before, mapped(points, func(p *domain.Point) *domain.Result { return &p.Result }))
	}
	if err != nil {
		return nil, err
	}
	stacks := map[domain.Curve]domain.Stack{}
	for curve, points := range domain.ByCurve(points) {
		stacks[curve] = domain.NewStack(points)
	}
	return stacks, nil
}

// Standings returns who decides each curve at a moment, ordered by curve.
func (s *Snapshot) Standings(ctx context.Context, set CurveSet, m Moment) ([]domain.Standing, error) {
	var a args
	layers, err := collect(ctx, s, func(st *domain.Standing) []any {
		return append(curveFields(&st.Curve), &st.RunID, &st.Attempt, &st.ConfigKeys)
	},
		`SELECT `+curveColumns.of("c")+`, pc.run_id, pc.attempt, pc.config_keys FROM `+layersAt(&a, set, m)+` JOIN curves c ON c.id = pc.curve_id
		ORDER BY pc.curve_id, `+newestFirst, a...)
	var standings []domain.Standing
	for _, layer := range layers {
		if n := len(standings); n > 0 && standings[n-1].Curve == layer.Curve {
			standings[n-1].ConfigKeys = append(standings[n-1].ConfigKeys, layer.ConfigKeys...)
		} else {
			standings = append(standings, *layer)
		}
	}
	slices.SortFunc(standings, func(a, b domain.Standing) int { return a.Curve.Compare(b.Curve) })
	return standings, wrap(err, "reading published curves")
}
