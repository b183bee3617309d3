package store

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

var (
	resultColumns = columnsOf(`id, run_id, curve_id, config_id, metric_set_id, position, attempt, source_attempt, visible_in, isl, osl, conc,
		config_key, key_source, key_candidates, key_loose, runner, metric_values, held, withdrawn, source_file, source_row`)
	pointColumns = slices.Concat(resultColumns, columnsOf(`hardware, disagg, offload_mode, fingerprint,
		image, image_ref, image_digest, digest_source, digest_at, dataset, labels, power, flags, settings, variant, checkpoint, recipe`))
	evalColumns = slices.Concat(resultColumns, columns{"task", "fingerprint", "subset"})
)

// resultKeys are the columns that stand for parts of a domain.Result.
type resultKeys struct {
	runID, curveID, configID, metricSetID int64
	position, attempt                     int
}

func (k *resultKeys) fields(r *domain.Result) []any {
	return append(make([]any, 0, len(pointColumns)),
		&r.ID, &k.runID, &k.curveID, &k.configID, &k.metricSetID, &k.position, &k.attempt, &r.Source.Attempt, &r.VisibleIn,
		nullInt(&r.Workload.ISL), nullInt(&r.Workload.OSL), nullInt(&r.Conc),
		&r.Key.Name, &r.Key.Source, &r.Key.Candidates, &r.Key.Loose, &r.Runner, &r.Metrics.Values,
		&r.Held, &r.Withdrawn, &r.Source.File, &r.Source.Row)
}

// A pointRow is a point as its table holds it.
type pointRow struct {
	domain.Point
	resultKeys
	labels, power, flags []byte
	// These repeat what the metrics say, for Postgres.
	settings []byte
	variant  int64
}

func (p *pointRow) fields() []any {
	return append(p.resultKeys.fields(&p.Result), &p.Config.Hardware, &p.Config.Disagg, &p.OffloadMode, nullText(&p.Fingerprint),
		nullText(&p.Image.Ref), nullText(&p.Image.Canonical), nullText(&p.Image.Digest.Value), nullText(&p.Image.Digest.Source),
		nullTime(&p.Image.Digest.At), nullText(&p.Dataset), &p.labels, &p.power, &p.flags, &p.settings, nullInt64(&p.variant),
		nullText(&p.Checkpoint), nullText((*string)(&p.Recipe)))
}

func (p *pointRow) pack() error {
	var labelsErr, powerErr, flagsErr, settingsErr error
	settings := p.Settings()
	if variant := settings.Key() + p.Details(); variant != "" {
		p.variant = contentID(variant)
		p.settings, settingsErr = jsonOrNull(settings != domain.Settings{}, settings.Map())
	}
	p.labels, labelsErr = jsonOrNull(len(p.Metrics.Labels) > 0, p.Metrics.Labels)
	p.power, powerErr = jsonOrNull(p.Power.Workers != nil || p.Power.InvalidReasons != nil || p.Power.Audit != nil, &p.Power)
	p.flags, flagsErr = jsonOrNull(len(p.Flags) > 0, p.Flags)
	return errors.Join(labelsErr, powerErr, flagsErr, settingsErr)
}

func (p *pointRow) unpack() error {
	parse := func(data []byte, into any) error {
		if data == nil {
			return nil
		}
		return json.Unmarshal(data, into)
	}
	return errors.Join(parse(p.labels, &p.Metrics.Labels), parse(p.power, &p.Power), parse(p.flags, &p.Flags))
}

type evalRow struct {
	domain.Eval
	resultKeys
	subset *int
}

func (e *evalRow) fields() []any {
	return append(e.resultKeys.fields(&e.Result), &e.Task, nullText(&e.Fingerprint), &e.subset)
}

// pointRows reads points. from is the statement from FROM on, and names the table "p".
func (s *Snapshot) pointRows(ctx context.Context, from string, args ...any) ([]*pointRow, error) {
	rows, err := collectMany(ctx, s, (*pointRow).fields, `SELECT `+pointColumns.of("p")+` `+from, args...)
	if err != nil {
		return nil, wrap(err, "reading points")
	}
	return rows, s.complete(ctx, rows)
}

// complete makes points of rows as they were read.
func (s *Snapshot) complete(ctx context.Context, rows []*pointRow) error {
	for _, row := range rows {
		if err := row.unpack(); err != nil {
			return wrap(err, "reading point %d", row.ID)
		}
	}
	return s.attach(ctx, len(rows), func(i int) (*domain.Result, *resultKeys) { return &rows[i].Result, &rows[i].resultKeys })
}

func (s *Snapshot) points(ctx context.Context, from string, args ...any) ([]*domain.Point, error) {
	rows, err := s.pointRows(ctx, from, args...)
	return pointsOf(rows), err
}

func pointsOf(rows []*pointRow) []*domain.Point {
	return mapped(rows, func(row *pointRow) *domain.Point { return &row.Point })
}

// evalRows is pointRows for the table evals, which from names "e".
func (s *Snapshot) evalRows(ctx context.Context, from string, args ...any) ([]*evalRow, error) {
	rows, err := collectMany(ctx, s, (*evalRow).fields, `SELECT `+evalColumns.of("e")+` `+from, args...)
	if err != nil {
		return nil, wrap(err, "reading evals")
	}
	return rows, s.attach(ctx, len(rows), func(i int) (*domain.Result, *resultKeys) { return &rows[i].Result, &rows[i].resultKeys })
}

func (s *Snapshot) evals(ctx context.Context, from string, args ...any) ([]*domain.Eval, error) {
	rows, err := s.evalRows(ctx, from, args...)
	return evalsOf(rows), err
}

func evalsOf(rows []*evalRow) []*domain.Eval {
	return mapped(rows, func(row *evalRow) *domain.Eval { return &row.Eval })
}

func mapped[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i, value := range from {
		to[i] = convert(value)
	}
	return to
}

func pointersTo[T any](values []T) []*T {
	pointers := make([]*T, len(values))
	for i := range values {
		pointers[i] = &values[i]
	}
	return pointers
}

// keysOf never returns nil, which Postgres would take for NULL.
func keysOf[K comparable, V any](m map[K]V) []K {
	return slices.AppendSeq(make([]K, 0, len(m)), maps.Keys(m))
}

// attach fills in the run, config and metric names of n results.
func (s *Snapshot) attach(ctx context.Context, n int, at func(i int) (*domain.Result, *resultKeys)) error {
	if err := s.Announce(n); err != nil {
		return err
	}
	s.resultsRead += n
	runIDs, configIDs, metricSetIDs := make([]int64, n), make([]int64, n), make([]int64, n)
	for i := range n {
		_, keys := at(i)
		runIDs[i], configIDs[i], metricSetIDs[i] = keys.runID, keys.configID, keys.metricSetID
	}
	if err := s.loadRuns(ctx, runIDs); err != nil {
		return err
	}
	configs, err := s.configsByID(ctx, configIDs)
	if err != nil {
		return err
	}
	names, err := s.metricNamesByID(ctx, metricSetIDs)
	if err != nil {
		return err
	}
	for i := range n {
		r, _ := at(i)
		r.Run, r.Config, r.Metrics.Names = s.runs[runIDs[i]], *configs[i], *names[i]
	}
	return nil
}

// Results returns what one attempt of a run has, held results included and withdrawn ones not.
func (s *Snapshot) Results(ctx context.Context, runID int64, attempt int) ([]*domain.Point, []*domain.Eval, error) {
	if run := s.runs[runID]; run != nil {
		if err := s.Announce(run.Points + run.Evals); err != nil {
			return nil, nil, err
		}
	}
	return s.results(ctx, `run_id = $1 AND $2 = ANY(visible_in) AND NOT withdrawn`, runID, attempt)
}

// AllResults returns every stored result of a run.
func (s *Snapshot) AllResults(ctx context.Context, runID int64) ([]*domain.Point, []*domain.Eval, error) {
	return s.results(ctx, `run_id = $1`, runID)
}

func (s *Snapshot) results(ctx context.Context, condition string, args ...any) ([]*domain.Point, []*domain.Eval, error) {
	points, err := s.points(ctx, `FROM points p WHERE `+condition+` ORDER BY position`, args...)
	if err != nil {
		return nil, nil, err
	}
	evals, err := s.evals(ctx, `FROM evals e WHERE `+condition+` ORDER BY position`, args...)
	return points, evals, err
}

// copyRows writes rows in one COPY.
func copyRows[T any](ctx context.Context, tx *Tx, table string, cols columns, rows []T, fields func(*T) []any) error {
	if len(rows) == 0 {
		return nil
	}
	_, err := tx.tx.CopyFrom(ctx, pgx.Identifier{table}, cols, pgx.CopyFromSlice(len(rows), func(i int) ([]any, error) {
		return fields(&rows[i]), nil
	}))
	return wrap(err, "writing %s", table)
}
