package store

import (
	"context"
	"io"

	"github.com/jackc/pgx/v5"
)

// An IncumbentLog is one file of a row of server_logs.
type IncumbentLog struct {
	ID   int64
	Name string
	Main bool
}

// Logs lists the files of a row of server_logs that have any text, the main one first.
func (in *Incumbent) Logs(ctx context.Context, id int64) ([]IncumbentLog, error) {
	if !in.Has("server_logs") {
		return nil, nil
	}
	// file_name and server_log are read from the row if it has that column, and else from the outer query.
	sql := `SELECT coalesce(own.name, file_name), true FROM (VALUES ('server.log', '')) fallback (file_name, server_log),
		LATERAL (SELECT file_name FROM server_logs WHERE id = $1::bigint AND octet_length(server_log) > 0) own (name)`
	if in.Has("server_log_files") {
		sql += ` UNION ALL SELECT file_name, false FROM server_log_files WHERE server_log_id = $1 AND octet_length(log_text) > 0`
	}
	rows, _ := in.tx.Query(ctx, sql+` ORDER BY 2 DESC, 1`, id)
	logs, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (IncumbentLog, error) {
		log := IncumbentLog{ID: id}
		return log, row.Scan(&log.Name, &log.Main)
	})
	return logs, wrap(err, "listing the source's log %d", id)
}

// ReadLog passes a log to read. The server cuts it up, since a row arrives whole and a log can have hundreds of megabytes.
func (in *Incumbent) ReadLog(ctx context.Context, log IncumbentLog, read func(io.Reader) error) error {
	text, values := `server_log, 'UTF8') FROM server_logs WHERE id = $1::bigint`, []any{log.ID}
	if !log.Main {
		text, values = `log_text, 'UTF8') FROM server_log_files WHERE server_log_id = $1::bigint AND file_name = $2`, append(values, log.Name)
	}
	return in.stream(ctx, read, `SELECT substring(bytes FROM start FOR 1048576)
		FROM (SELECT convert_to(`+text+` OFFSET 0) log (bytes), generate_series(1, length(bytes), 1048576) start`, values...)
}

// EvalsWithSamples returns those of the evals that have samples, with their tasks.
func (in *Incumbent) EvalsWithSamples(ctx context.Context, ids []int64) (tasks map[int64]string, err error) {
	if in.Has("eval_samples") && len(ids) > 0 {
		err = in.tx.QueryRow(ctx, `SELECT jsonb_object_agg(id, lower(task)) FROM eval_results e
			WHERE id = ANY($1::bigint[]) AND EXISTS (SELECT FROM eval_samples WHERE eval_result_id = e.id)`, ids).Scan(&tasks)
	}
	return tasks, wrap(err, "looking for the source's samples")
}

// ReadSamples passes an eval's samples to read, a line each: lm-eval's own fields, with the incumbent's columns on top.
func (in *Incumbent) ReadSamples(ctx context.Context, evalID int64, read func(io.Reader) error) error {
	return in.stream(ctx, read, `
		SELECT convert_to((CASE jsonb_typeof(sample -> 'data') WHEN 'object' THEN sample -> 'data' ELSE '{}' END
			|| jsonb_strip_nulls(sample - '{id, eval_result_id, data}'::text[]))::text || E'\n', 'UTF8')
		FROM eval_samples s, to_jsonb(s) sample WHERE eval_result_id = $1::bigint ORDER BY doc_id`, evalID)
}

// stream passes the bytes of all rows to read. A failure of the source outranks whatever read makes of it.
func (in *Incumbent) stream(ctx context.Context, read func(io.Reader) error, sql string, values ...any) error {
	rows, _ := in.tx.Query(ctx, sql, values...) // Err reports a failed query.
	err := read(&rowReader{rows: rows})
	if rows.Close(); rows.Err() != nil {
		return wrap(rows.Err(), "reading from the source")
	}
	return err
}

type rowReader struct {
	rows   pgx.Rows
	unread []byte
}

func (r *rowReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if !r.rows.Next() {
			if err := r.rows.Err(); err != nil {
				return 0, err
			}
			return 0, io.EOF
		}
		if err := r.rows.Scan(&r.unread); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}
