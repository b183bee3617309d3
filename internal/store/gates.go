package store

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

// currentGates selects, as "g", the gates that no write or release has outdated.
var currentGates = `gates g WHERE g.method >= ` + strconv.Itoa(domain.Method) + `
	AND g.run_id NOT IN (SELECT run_id FROM outdated_gates UNION ALL ` + readersOf(`(`+changesByCurve+`)`) + `)`

// judgedAs is the run whose gate the run "r" shows. A merge run has its sweep's.
const judgedAs = `coalesce(r.reuses_run_id, r.run_id)`

// Gates returns the gates of runs by their ids. It leaves out a run that waits to be judged, and a merge run whose sweep is missing.
func (s *Snapshot) Gates(ctx context.Context, runIDs []int64) (map[int64]*domain.Gate, error) {
	type row struct {
		runID int64
		gate  *domain.Gate
	}
	rows, err := collect(ctx, s, func(r *row) []any { return []any{&r.runID, &r.gate} }, `
		SELECT r.run_id, g.summary FROM runs r, `+currentGates+` AND g.run_id = `+judgedAs+` AND r.run_id = ANY($1)`, runIDs)
	gates := make(map[int64]*domain.Gate, len(rows))
	for _, r := range rows {
		gates[r.runID] = r.gate
	}
	return gates, wrap(err, "reading gates")
}

// An Unjudged is a run that waits for its gate.
type Unjudged struct {
	RunID   int64
	Results int
}

// UnjudgedRuns returns them newest first. Those that a changed input reaches are among them only after SpreadChanges.
func (s *Snapshot) UnjudgedRuns(ctx context.Context) ([]Unjudged, error) {
	runs, err := collect(ctx, s, func(u *Unjudged) []any { return []any{&u.RunID, &u.Results} }, `
		SELECT run_id, points + evals FROM runs
		WHERE run_id IN (SELECT run_id FROM outdated_gates) OR run_id NOT IN (SELECT run_id FROM gates WHERE method >= $1)
		ORDER BY dated_at DESC, run_id DESC`, domain.Method)
	return values(runs), wrap(err, "listing the runs to judge")
}

// A Docket is some runs that are judged in one snapshot.
type Docket struct {
	// RunIDs leaves out the runs that another judge has seen to.
	RunIDs  []int64
	version int64
	marks   []int64
	judged  []Judgement
}

// A Judgement is what one run of a docket came to.
type Judgement struct {
	RunID    int64
	Gate     domain.Gate
	Findings map[domain.Curve]*domain.Finding
	// Stale is set if the gate warns of a stale baseline.
	Stale bool
}

// Docket notes why the runs are outdated, so that SaveDocket settles no more than this snapshot has seen.
func (s *Snapshot) Docket(ctx context.Context, runIDs []int64) (*Docket, error) {
	d := &Docket{}
	err := s.tx.QueryRow(ctx, `
		SELECT everything, array(SELECT id FROM outdated_gates WHERE run_id = ANY($1)), array(
			SELECT run_id FROM outdated_gates WHERE run_id = ANY($1)
			UNION (SELECT unnest($1) EXCEPT SELECT run_id FROM gates WHERE run_id = ANY($1) AND method >= $2)
			ORDER BY 1)
		FROM data_version`, runIDs, domain.Method).Scan(&d.version, &d.marks, &d.RunIDs)
	return d, wrap(err, "reading which gates are outdated")
}

// Add records a judgement. They must come in the order of RunIDs, which keeps two judges from a deadlock.
func (d *Docket) Add(j Judgement) { d.judged = append(d.judged, j) }

// SaveDocket stores the judgements of all its runs, without waiting for writers.
func (s *Store) SaveDocket(ctx context.Context, d *Docket) error {
	if len(d.judged) == 0 {
		return nil
	}
	batch := &pgx.Batch{}
	for _, j := range d.judged {
		batch.Queue(`
			INSERT INTO gates AS old (run_id, method, version, gate, summary, stale) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (run_id) DO UPDATE SET (method, version, gate, summary, stale) = ($2, $3, $4, $5, $6) WHERE old.version <= $3`,
			j.RunID, domain.Method, d.version, j.Gate.Gate, j.Gate, j.Stale)
		queueFindings(batch, j, d.version)
	}
	batch.Queue(`DELETE FROM outdated_gates WHERE run_id = ANY($1) AND id = ANY($2)`, d.RunIDs, d.marks)
	err := s.writeAttachments(ctx, func(tx pgx.Tx) (bool, error) { return true, tx.SendBatch(ctx, batch).Close() })
	return wrap(err, "storing gates")
}
