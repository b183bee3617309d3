package store

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// An Incumbent reads the database that ixw replaces, as it stood at one moment. It serves one goroutine.
type Incumbent struct {
	tx     pgx.Tx
	tables []string
	// Address says where the database is, without its password.
	Address string
}

// A password with a bare /, ? or # ends the URL's host early, and its parts would show in errors as port and database.
var passwordEndsEarly = regexp.MustCompile(`^[a-z]+://[^/?#@]*:[^/?#@]*[/?#][^=]*@`)

// ReadIncumbent calls read within one read-only transaction.
func ReadIncumbent(ctx context.Context, url string, read func(*Incumbent) error) error {
	config, err := pgx.ParseConfig(url)
	if err != nil || passwordEndsEarly.MatchString(url) || !strings.ContainsAny(url, "=:") {
		return fmt.Errorf("the source: %w", unreadableURL(err))
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = defaultConnectTimeout
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // works through a connection pooler too
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return fmt.Errorf("connecting to the source: %w", err)
	}
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	tx, err := conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	if err != nil {
		return wrap(err, "reading the source")
	}
	source := &Incumbent{tx: tx, Address: fmt.Sprintf("%s on %s:%d", config.Database, config.Host, config.Port)}
	if err := source.begin(ctx); err != nil {
		return err
	}
	return read(source)
}

func (in *Incumbent) begin(ctx context.Context) error {
	// Times are stored as text, so their zone must not depend on the server's. The transaction idles while the warehouse writes.
	_, err := in.tx.Exec(ctx, `SET LOCAL timezone = 'UTC'; SET LOCAL search_path = public; SET LOCAL jit = off;
		SET LOCAL idle_in_transaction_session_timeout = 0`)
	if err == nil {
		err = in.tx.QueryRow(ctx, `SELECT array(SELECT relname::text FROM pg_class WHERE relnamespace = to_regnamespace('public') AND relkind IN ('r', 'p', 'v'))`).Scan(&in.tables)
	}
	if err != nil {
		return wrap(err, "reading the source")
	}
	for _, table := range []string{"workflow_runs", "benchmark_results", "configs"} {
		if !in.Has(table) {
			return fmt.Errorf("%s is not the incumbent's database: it has no table %s. Restore a dump into it first", in.Address, table)
		}
	}
	return nil
}

// Has reports whether a table exists. Older dumps lack some.
func (in *Incumbent) Has(table string) bool { return slices.Contains(in.tables, table) }

// Count returns the number of a table's rows, and 0 if it does not exist.
func (in *Incumbent) Count(ctx context.Context, table string) (n int, err error) {
	if in.Has(table) {
		err = in.tx.QueryRow(ctx, `SELECT count(*) FROM `+pgx.Identifier{table}.Sanitize()).Scan(&n)
	}
	return n, wrap(err, "counting the source's %s", table)
}

// An IncumbentAttempt names the rows that make up one attempt here.
type IncumbentAttempt struct {
	GitHubRunID int64
	// Day narrows the results that were loaded by hand, which share run 0. It is zero for other runs.
	Day     time.Time
	Attempt int
	ids     []int64 // of workflow_runs
}

// datedTables have rows that belong to a run and carry a date.
var datedTables = []string{"benchmark_results", "eval_results", "run_stats", "changelog_entries"}

// Attempts lists the source's attempts, each run's together and ascending. The oldest run
// is first, since a run that arrives late makes the warehouse go through its curves' history.
func (in *Incumbent) Attempts(ctx context.Context) ([]IncumbentAttempt, error) {
	days := []string{`SELECT NULL::date WHERE w.github_run_id <> 0`}
	for _, table := range datedTables {
		if in.Has(table) {
			days = append(days, `SELECT date FROM `+table+` WHERE w.github_run_id = 0 AND workflow_run_id = w.id`)
		}
	}
	rows, _ := in.tx.Query(ctx, `
		SELECT w.github_run_id, d.day::timestamp AT TIME ZONE 'UTC', greatest(w.run_attempt, 1)::int, array_agg(w.id::bigint)
		FROM workflow_runs w, LATERAL (`+strings.Join(days, " UNION ")+`) d (day) GROUP BY 1, d.day, 3
		WINDOW run AS (PARTITION BY w.github_run_id, d.day)
		ORDER BY coalesce(d.day, max(max(w.date)) OVER run), max(max(w.run_started_at)) OVER run NULLS FIRST, 1, 3`)
	attempts, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (a IncumbentAttempt, err error) {
		return a, row.Scan(&a.GitHubRunID, nullTime(&a.Day), &a.Attempt, &a.ids)
	})
	return attempts, wrap(err, "listing the source's runs")
}

// Rows returns an attempt's rows in the form of an incumbent.File. Taking whole rows as JSON reads any set of columns.
func (in *Incumbent) Rows(ctx context.Context, a IncumbentAttempt) ([]byte, error) {
	const ofDay = ` AND ($2::timestamptz IS NULL OR t.date = $2::date)`
	var parts []string
	add := func(table, order, more, rest string) {
		if in.Has(table) {
			parts = append(parts, fmt.Sprintf(`SELECT %d, %s::bigint, to_jsonb(t) || jsonb_build_object('table', '%[3]s'%s) FROM %[3]s t %[5]s`,
				len(parts), order, table, more, rest))
		}
	}
	add("workflow_runs", "t.run_attempt", `, 'date', coalesce($2::timestamptz::date, t.date)`, `WHERE t.id = ANY($1::bigint[])`)
	add("run_datasets", "t.workflow_run_id", "", `WHERE t.workflow_run_id = ANY($1)`)
	for _, table := range []string{"changelog_entries", "run_stats"} {
		add(table, "t.id", "", `WHERE t.workflow_run_id = ANY($1)`+ofDay)
	}
	for _, table := range []string{"benchmark_results", "eval_results"} {
		add(table, "t.id", `, 'config', to_jsonb(c)`, `LEFT JOIN configs c ON c.id = t.config_id WHERE t.workflow_run_id = ANY($1)`+ofDay)
	}
	var file, line []byte
	rows, _ := in.tx.Query(ctx, `SELECT line::text FROM (`+strings.Join(parts, " UNION ALL ")+`) lines (part, n, line) ORDER BY part, n`, a.ids, nullTime(&a.Day))
	_, err := pgx.ForEachRow(rows, []any{&line}, func() error {
		file = append(append(file, line...), '\n')
		return nil
	})
	if err == nil && len(file) == 0 {
		err = errors.New("it has no rows")
	}
	return file, wrap(err, "reading run %d from the source", a.GitHubRunID)
}

// PublishedAttemptsWith lists, as run id and attempt, the unwithdrawn attempts of official runs that have an artifact.
func (s *Snapshot) PublishedAttemptsWith(ctx context.Context, artifact string) ([][2]int64, error) {
	attempts, err := collect(ctx, s, func(a *[2]int64) []any { return []any{&a[0], &a[1]} }, `
		SELECT run_id, attempt FROM artifacts a JOIN attempts t USING (run_id, attempt)
		WHERE a.name = $1 AND a.replaced_at IS NULL AND NOT t.withdrawn
		  AND EXISTS (SELECT FROM runs r WHERE r.run_id = a.run_id AND r.status = 'official') ORDER BY 1, 2`, artifact)
	return values(attempts), wrap(err, "listing imported attempts")
}
