package store

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
)

// Status is an overview of the warehouse.
type Status struct {
	Postgres      string `json:"postgres"`
	SchemaVersion int64  `json:"schema_version"`
	Bytes         int64  `json:"bytes"`

	OfficialRuns   int    `json:"official_runs"`
	UnofficialRuns int    `json:"unofficial_runs"`
	WithdrawnRuns  int    `json:"withdrawn_runs"`
	Attempts       int    `json:"attempts"`
	Points         int    `json:"points"`
	Evals          int    `json:"evals"`
	Curves         int    `json:"published_curves"`
	NewestDay      string `json:"newest_published_day"`

	Sync     SyncStatus       `json:"sync"`
	Followed []FollowedSource `json:"followed"`

	Rows    domain.Counts        `json:"rows"`
	Unknown []domain.UnknownName `json:"unknown"`
	// RejectingRuns have a rejected row or file in the attempt that is read. Newest first.
	RejectingRuns []string `json:"runs_with_rejections"`
	// WaitingMerges publish an attempt that has not been ingested.
	WaitingMerges []WaitingMerge `json:"waiting_merges"`
	// SourcelessMerges look like merge runs, but name no sweep.
	SourcelessMerges []string `json:"merges_without_source"`
	// EmptySources are published by a merge run, and have no results.
	EmptySources []string `json:"empty_sources"`
	// DoubtfulMerges may publish another sweep than the producer did. Newest first.
	DoubtfulMerges []DoubtfulMerge `json:"doubtful_merges"`
	// OtherRepositoryRuns are official only because an earlier release published them.
	OtherRepositoryRuns []string `json:"other_repository_runs"`
	// LeftOut are not published because the incumbent lacks them.
	LeftOut []LeftOut `json:"left_out_by_import"`
}

// A DoubtfulMerge is a merge run whose source is in doubt.
type DoubtfulMerge struct {
	RunID  string `json:"run_id"`
	Reason string `json:"reason"`
}

// A WaitingMerge is a merge run whose source has not arrived.
type WaitingMerge struct {
	RunID         string `json:"run_id"`
	SourceRunID   string `json:"source_run_id"`
	SourceAttempt int    `json:"source_attempt"`
}

// Status counts what the warehouse holds, and finds what needs an operator.
func (s *Snapshot) Status(ctx context.Context) (*Status, error) {
	var st Status
	err := s.tx.QueryRow(ctx, `
		SELECT current_setting('server_version'), (SELECT max(version_id) FROM `+versionTable+`), pg_database_size(current_database()),
			count(*) FILTER (WHERE status = 'official'), count(*) FILTER (WHERE status = 'unofficial'),
			count(*) FILTER (WHERE status = 'withdrawn'), (SELECT count(*) FROM attempts),
			coalesce(sum(points), 0), coalesce(sum(evals), 0), (SELECT count(DISTINCT curve_id) FROM published_curves WHERE until IS NULL),
			to_char(max(day) FILTER (WHERE status = 'official' AND points + evals > 0), 'YYYY-MM-DD'),
			(SELECT coalesce(jsonb_agg(n ORDER BY kind, value), '[]') FROM (
				SELECT kind, value, sum(rows) AS rows
				FROM attempts, jsonb_to_recordset(unknown) AS (kind text, value text, rows int) GROUP BY kind, value) n),
			array(SELECT run_id::text FROM runs r JOIN attempts a USING (run_id, attempt)
				WHERE r.status <> 'withdrawn' AND a.rejections > 0 ORDER BY r.dated_at DESC, r.run_id DESC),
			(SELECT coalesce(jsonb_agg(jsonb_build_object(
					'run_id', m.run_id::text, 'source_run_id', reuses_run_id::text, 'source_attempt', reuses_attempt) ORDER BY m.run_id), '[]')
				FROM runs m WHERE status = 'official' AND reuses_run_id IS NOT NULL AND reuses_run_id NOT IN (SELECT run_id FROM erasures)
				  AND NOT EXISTS (SELECT FROM attempts a WHERE (a.run_id, a.attempt) = (m.reuses_run_id, m.reuses_attempt) AND NOT a.partial)),
			array(SELECT run_id::text FROM runs r WHERE status = 'official' AND missing_source IS NOT NULL ORDER BY r.dated_at DESC, r.run_id DESC),
			array(SELECT run_id::text FROM runs r WHERE status = 'official' AND merge_run_id IS NOT NULL AND points + evals = 0 ORDER BY r.dated_at DESC, r.run_id DESC)
		FROM runs`).Scan(&st.Postgres, &st.SchemaVersion, &st.Bytes, &st.OfficialRuns, &st.UnofficialRuns, &st.WithdrawnRuns, &st.Attempts,
		&st.Points, &st.Evals, &st.Curves, nullText(&st.NewestDay), &st.Unknown, &st.RejectingRuns, &st.WaitingMerges, &st.SourcelessMerges, &st.EmptySources)
	if err != nil {
		return nil, wrap(err, "reading the status")
	}
	err = s.tx.QueryRow(ctx, `
		SELECT (SELECT coalesce(jsonb_agg(jsonb_build_object('run_id', run_id::text, 'reason', source_doubt) ORDER BY dated_at DESC, run_id DESC), '[]')
				FROM runs WHERE status = 'official' AND source_doubt IS NOT NULL),
			array(SELECT run_id::text FROM runs r WHERE status = 'official' AND run_id IN (SELECT run_id FROM changes WHERE reason = $1)
				ORDER BY r.dated_at DESC, r.run_id DESC)`, domain.KeptOfficial).Scan(&st.DoubtfulMerges, &st.OtherRepositoryRuns)
	if err != nil {
		return nil, wrap(err, "reading the status")
	}
	if st.LeftOut, err = s.leftOut(ctx); err != nil {
		return nil, err
	}
	if st.Sync, err = s.SyncStatus(ctx); err != nil {
		return nil, err
	}
	if st.Followed, err = s.FollowedSources(ctx); err != nil {
		return nil, err
	}
	st.Rows, err = s.RowCounts(ctx)
	return &st, err
}

// RowCounts adds up the reports of all attempts.
func (s *Snapshot) RowCounts(ctx context.Context) (domain.Counts, error) {
	var counts domain.Counts
	err := s.tx.QueryRow(ctx, `
		SELECT coalesce(jsonb_object_agg(key, total), '{}')
		FROM (SELECT key, sum(value::bigint) AS total FROM attempts, jsonb_each(counts) GROUP BY key) sums`).Scan(&counts)
	return counts, wrap(err, "counting rows")
}
