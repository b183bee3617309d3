package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/jackc/pgx/v5"
)

// An IncumbentLog is one file of a row of server_logs.
type IncumbentLog struct {
	ID   int64
	Name string
	Main bool
	// Blocks counts those of a file that is kept in server_log_blocks.
	Blocks int
}

// Logs lists, by name, the files of a row of server_logs that have any text.
func (in *Incumbent) Logs(ctx context.Context, id int64) ([]IncumbentLog, error) {
	var parts []string
	if in.Has("server_logs") {
		// file_name and server_log are read from the row if it has that column, and else from the outer query.
		parts = append(parts, `SELECT coalesce(own.name, file_name), true, 0 FROM (VALUES ('server.log', '')) fallback (file_name, server_log),
			LATERAL (SELECT file_name FROM server_logs WHERE id = $1::bigint AND octet_length(server_log) > 0) own (name)`)
	}
	if in.Has("server_log_files") {
		parts = append(parts, `SELECT file_name, false, 0 FROM server_log_files WHERE server_log_id = $1::bigint AND octet_length(log_text) > 0`)
	}
	if in.Has("server_log_blocks") && in.Has("server_log_block_files") {
		parts = append(parts, `SELECT file_name, false, block_count::int FROM server_log_block_files WHERE server_log_id = $1::bigint AND block_count > 0`)
	} else if in.Has("server_log_blocks") {
		parts = append(parts, `SELECT file_name, false, count(*)::int FROM server_log_blocks WHERE server_log_id = $1::bigint GROUP BY 1`)
	}
	if len(parts) == 0 {
		return nil, nil
	}
	rows, _ := in.tx.Query(ctx, `SELECT DISTINCT ON (name) * FROM (`+strings.Join(parts, " UNION ALL ")+`) files (name, main, blocks)
		ORDER BY name, blocks DESC, main DESC`, id)
	logs, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (IncumbentLog, error) {
		log := IncumbentLog{ID: id}
		err := row.Scan(&log.Name, &log.Main, &log.Blocks)
		return log, err
	})
	return logs, wrap(err, "listing the source's log %d", id)
}

// ReadLog passes a log to read.
func (in *Incumbent) ReadLog(ctx context.Context, log IncumbentLog, read func(io.Reader) error) error {
	switch {
	case log.Blocks > 0:
		rows, _ := in.tx.Query(ctx, `SELECT data FROM server_log_blocks WHERE server_log_id = $1::bigint AND file_name = $2 ORDER BY block_index`, log.ID, log.Name)
		return readRows(rows, read, &blockReader{rows: rows, left: log.Blocks})
	case log.Main:
		return in.stream(ctx, read, inSlices(`server_log`, `server_logs WHERE id = $1::bigint`), log.ID)
	}
	return in.stream(ctx, read, inSlices(`log_text`, `server_log_files WHERE server_log_id = $1::bigint AND file_name = $2`), log.ID, log.Name)
}

// inSlices has the server cut up a text, since a row arrives whole and can have hundreds of megabytes.
func inSlices(text, from string) string {
	return `SELECT substring(bytes FROM start FOR 1048576)
		FROM (SELECT convert_to(` + text + `, 'UTF8') FROM ` + from + ` OFFSET 0) whole (bytes), generate_series(1, length(bytes), 1048576) start`
}

// A blockReader joins rows that are each compressed with Brotli. It fails if they are fewer than stated.
type blockReader struct {
	rows  pgx.Rows
	left  int
	block io.Reader
}

func (r *blockReader) Read(p []byte) (int, error) {
	for {
		if r.block != nil {
			n, err := r.block.Read(p)
			if err != io.EOF {
				return n, err
			}
			r.block = nil
			if n > 0 {
				return n, nil
			}
		}
		if !r.rows.Next() {
			if r.left > 0 {
				return 0, fmt.Errorf("the source lacks %d of its blocks", r.left)
			}
			return 0, cmp.Or(r.rows.Err(), io.EOF)
		}
		var packed []byte
		if err := r.rows.Scan(&packed); err != nil {
			return 0, err
		}
		r.left--
		r.block = brotli.NewReader(bytes.NewReader(packed))
	}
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
	return readRows(rows, read, &rowReader{rows: rows})
}

func readRows(rows pgx.Rows, read func(io.Reader) error, content io.Reader) error {
	err := read(content)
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
