package store

import (
	"context"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// A Span is the days from First to Last.
type Span struct {
	First, Last time.Time
	// revision differs after any write to an official run of these days.
	revision int64
}

// spanResults bounds the memory of the replies that go through all history, and what one write costs them.
const spanResults = 10_000

// Spans cuts the days of official runs into spans of moderate size, oldest first. Equal spans have equal results.
func (s *Snapshot) Spans(ctx context.Context) ([]Span, error) {
	spans, err := collect(ctx, s, func(span *Span) []any { return []any{&span.First, &span.Last, &span.revision} }, `
		SELECT min(day), max(day), bit_xor(revision) FROM (
			SELECT day, bit_xor(revision) AS revision, sum(sum(points + evals)) OVER (ORDER BY day)::bigint / $1 AS span
			FROM runs WHERE status = 'official' GROUP BY day) days
		GROUP BY span ORDER BY span`, spanResults)
	return values(spans), wrap(err, "reading the days of runs")
}

// MeasuredConfigs are the configs that one day's concluded runs have published under one workload.
type MeasuredConfigs struct {
	Day      time.Time
	Workload domain.Workload
	Configs  []*domain.Config // in no order, and once for each run

	configIDs []int64
}

// MeasuredConfigs returns those of a span, in no order.
func (s *Snapshot) MeasuredConfigs(ctx context.Context, span Span) ([]*MeasuredConfigs, error) {
	measured, err := collectMany(ctx, s, func(m *MeasuredConfigs) []any {
		return []any{&m.Day, nullInt(&m.Workload.ISL), nullInt(&m.Workload.OSL), &m.configIDs}
	}, `SELECT day, isl, osl, array_agg(config_id) FROM published_lines WHERE day BETWEEN $1 AND $2 AND concluded GROUP BY day, isl, osl`,
		span.First, span.Last)
	if err != nil {
		return nil, wrap(err, "reading published lines")
	}
	configs, err := s.configsByID(ctx, slices.Concat(mapped(measured, func(m *MeasuredConfigs) []int64 { return m.configIDs })...))
	if err != nil {
		return nil, err
	}
	for _, m := range measured {
		m.Configs, configs = configs[:len(m.configIDs)], configs[len(m.configIDs):]
	}
	return measured, nil
}

// An Outline is one run's published points of one config and workload, without their metrics.
type Outline struct {
	RunID    int64
	Day      time.Time
	Config   *domain.Config
	Workload domain.Workload
	Concs    []int32 // one for each point
	Image    string

	configID int64
}

// Outlines returns the outlines of a span, in no order.
func (s *Snapshot) Outlines(ctx context.Context, span Span) ([]*Outline, error) {
	outlines, err := collectMany(ctx, s, func(o *Outline) []any {
		return []any{&o.RunID, &o.Day, &o.configID, nullInt(&o.Workload.ISL), nullInt(&o.Workload.OSL), &o.Concs, nullText(&o.Image)}
	}, `SELECT run_id, day, config_id, isl, osl, concs, image FROM published_lines WHERE day BETWEEN $1 AND $2`, span.First, span.Last)
	if err != nil {
		return nil, wrap(err, "reading published lines")
	}
	configs, err := s.configsByID(ctx, mapped(outlines, func(o *Outline) int64 { return o.configID }))
	for i, config := range configs {
		outlines[i].Config = config
	}
	return outlines, err
}

// RunsOfDay returns a day's official runs, oldest first. A reused sweep stands for its merge run.
func (s *Snapshot) RunsOfDay(ctx context.Context, day time.Time) ([]*domain.Run, error) {
	return s.selectRuns(ctx, `dated_at >= $1 AND dated_at < $2 AND status = 'official' AND reuses_run_id IS NULL ORDER BY dated_at, run_id`,
		day, day.AddDate(0, 0, 1))
}

// PublishedEvals returns the evals of a span's official runs, in no order.
func (s *Snapshot) PublishedEvals(ctx context.Context, span Span) ([]*domain.Eval, error) {
	return s.evals(ctx, `FROM runs r, LATERAL (SELECT * FROM evals WHERE run_id = r.run_id OFFSET 0) e
		WHERE r.dated_at >= $1 AND r.dated_at < $2 AND r.status = 'official' AND r.attempt = ANY(e.visible_in) AND NOT e.held AND NOT e.withdrawn`,
		span.First, span.Last.AddDate(0, 0, 1))
}

// A RunConfig names one config within one run.
type RunConfig struct {
	RunID  int64
	Config domain.Config
}

// SpeculationLabels returns the text settings of a point of each run and config that has an eval and names its speculative algorithm.
func (s *Snapshot) SpeculationLabels(ctx context.Context, span Span) (map[RunConfig]map[string]string, error) {
	type row struct {
		RunConfig
		labels map[string]string
	}
	rows, err := collect(ctx, s, func(r *row) []any { return append(configFields(&r.Config), &r.RunID, &r.labels) }, `
		SELECT DISTINCT ON (p.curve_id, p.run_id, p.config_id) `+configColumns.of("c")+`, p.run_id, p.labels
		FROM points p JOIN runs r USING (run_id) JOIN configs c ON c.id = p.config_id
		WHERE p.labels ?| '{spec_algorithm, spec_draft_model}' AND r.dated_at >= $1 AND r.dated_at < $2 AND r.attempt = ANY(p.visible_in) AND c.spec_method <> 'none'
		  AND EXISTS (SELECT FROM evals e WHERE (e.run_id, e.curve_id, e.config_id) = (p.run_id, p.curve_id, p.config_id))
		ORDER BY p.curve_id, p.run_id, p.config_id, p.position`, span.First, span.Last.AddDate(0, 0, 1))
	labels := map[RunConfig]map[string]string{}
	for _, r := range rows {
		labels[r.RunConfig] = r.labels
	}
	return labels, wrap(err, "reading speculation settings")
}

// A DailyJobCount is one official run's job count on one hardware.
type DailyJobCount struct {
	domain.JobCount
	Day time.Time
}

// JobCounts returns the job counts of all official runs, newest day first.
func (s *Snapshot) JobCounts(ctx context.Context) ([]*DailyJobCount, error) {
	counts, err := collect(ctx, s, func(c *DailyJobCount) []any { return []any{&c.Day, &c.Hardware, &c.Succeeded, &c.Total} },
		`SELECT day, hardware, succeeded, total FROM published_jobs ORDER BY day DESC, hardware COLLATE "C", run_id`)
	return counts, wrap(err, "reading job counts")
}
