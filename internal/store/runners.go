package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

var clusterJobColumns = columnsOf(`cluster, hardware, succeeded, total`)

func clusterJobFields(j *domain.ClusterJobs) []any {
	return []any{&j.Cluster, &j.Hardware, &j.Succeeded, &j.Total}
}

func queueClusterJobs(batch *pgx.Batch, d domain.Derived) {
	for _, jobs := range publishedClusterJobs(d) {
		batch.Queue(`INSERT INTO cluster_jobs (`+clusterJobColumns.String()+`, run_id) VALUES ($1, $2, $3, $4, $5)`,
			append(clusterJobFields(&jobs), d.Run.RunID)...)
	}
}

func publishedClusterJobs(d domain.Derived) []domain.ClusterJobs {
	if d.Run.Status != domain.Official || d.Run.EvalsOnly {
		return nil
	}
	return d.Clusters
}

// officialRuns is the condition on the runs "r" whose jobs count, within a selection's days.
func (sel Selection) officialRuns(a *args) string {
	return where(a).when(true, `r.status = 'official' AND NOT r.evals_only`).
		when(!sel.From.IsZero(), `r.day >= ?`, sel.From).
		when(!sel.To.IsZero(), `r.day <= ?`, sel.To).String()
}

// ClusterJobs adds up the run stats of a selection's days.
func (s *Snapshot) ClusterJobs(ctx context.Context, sel Selection) ([]*domain.ClusterJobs, error) {
	var a args
	runs := sel.officialRuns(&a)
	jobs, err := collect(ctx, s, clusterJobFields, `
		SELECT cluster, min(hardware), sum(succeeded)::bigint, sum(total)::bigint
		FROM cluster_jobs JOIN runs r USING (run_id) WHERE `+runs+` GROUP BY cluster`, a...)
	return jobs, wrap(err, "adding up the jobs of clusters")
}

// A NamedJob is a benchmark job that left a row or a log under its own name, in any attempt.
type NamedJob struct {
	Name, Runner, Hardware string // The last two are empty unless it has a point.
	Succeeded              bool
}

// EachNamedJob visits those of a selection's days. A job has failed if its row says so or is rejected, or if it left a log and no row.
// The latter is known only in a run whose points all name their jobs.
func (s *Snapshot) EachNamedJob(ctx context.Context, sel Selection, visit func(NamedJob)) error {
	var a args
	runs := sel.officialRuns(&a)
	rows, _ := s.tx.Query(ctx, `
		SELECT regexp_replace(split_part(file, '/', 1), '^bmk_(agentic_)?', '') AS job, max(runner), max(hardware), bool_or(succeeded)
		FROM runs r, LATERAL (
			SELECT source_file, runner, hardware, true FROM points WHERE run_id = r.run_id
			UNION ALL
			SELECT problem ->> 'file', '', '', problem ->> 'outcome' NOT IN ('failed', 'rejected')
			FROM attempts, jsonb_array_elements(problems) problem WHERE run_id = r.run_id AND problem ->> 'file' ^@ 'bmk_'
			UNION ALL
			SELECT job, '', '', false FROM attachments a JOIN contents c ON c.id = a.content_id
			WHERE run_id = r.run_id AND c.kind = 'log' AND NOT artifact ^@ 'eval_'
			  AND NOT EXISTS (SELECT FROM artifacts WHERE run_id = r.run_id AND name = 'eval_' || job)
			  AND (SELECT bool_and(source_file ^@ 'bmk_') FROM points WHERE run_id = r.run_id)
		) trace (file, runner, hardware, succeeded)
		WHERE `+runs+` AND NOT file ^@ 'results_' GROUP BY r.run_id, job`, a.plannedAnew()...)
	var job NamedJob
	_, err := pgx.ForEachRow(rows, []any{&job.Name, &job.Runner, &job.Hardware, &job.Succeeded}, func() error {
		visit(job)
		return nil
	})
	return wrap(err, "listing the jobs of nodes")
}

// A Repeat is one measurement of a point.
type Repeat struct {
	domain.Machine
	RunID      int64
	Day        time.Time
	Hardware   string
	Throughput float64
}

// EachSeries visits the repeats of each selected point, oldest first. They share all that is known of their set-up.
// visit must not keep the slice.
func (s *Snapshot) EachSeries(ctx context.Context, sel Selection, visit func([]Repeat)) error {
	var a args
	from, conditions := sel.source(&a)
	throughput := a.measure(domain.Throughput)
	rows, _ := s.tx.Query(ctx, `
		SELECT dense_rank() OVER (ORDER BY p.curve_id, p.config_id, p.conc, p.variant, p.offload_mode, p.image_ref,
		           p.fingerprint, p.checkpoint, p.recipe, p.dataset) AS series,
		       p.source_file, p.runner, p.run_id, r.day, p.hardware, `+throughput+`
		FROM `+from+` WHERE `+conditions.String()+` ORDER BY series, r.day, r.ranked_at, r.run_id, p.position`, a.plannedAnew()...)
	var series []Repeat
	var number, current int64
	var source domain.Result
	var r Repeat
	_, err := pgx.ForEachRow(rows, []any{&number, &source.Source.File, &source.Runner, &r.RunID, &r.Day, &r.Hardware, &r.Throughput}, func() error {
		if number != current {
			visit(series)
			series, current = series[:0], number
		}
		r.Machine = source.Machine()
		series = append(series, r)
		return nil
	})
	visit(series)
	return wrap(err, "reading the results of machines")
}
