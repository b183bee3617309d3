package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
)

// VerifyBlobs unpacks every file of an artifact or download, replaced ones
// too. It returns how many there are, and names those that are damaged or missing.
func (s *Snapshot) VerifyBlobs(ctx context.Context) (files int, problems []string, err error) {
	var hash, packed, data []byte
	var size int
	var damaged [][]byte
	rows, _ := s.tx.Query(ctx, `SELECT sha256, size, zstd FROM blobs`)
	if _, err := pgx.ForEachRow(rows, []any{&hash, &size, &packed}, func() (err error) {
		files++
		data, err = decompressor().DecodeAll(packed, data[:0])
		if sum := sha256.Sum256(data); err != nil || len(data) != size || !bytes.Equal(sum[:], hash) {
			damaged = append(damaged, hash)
		}
		return nil
	}); err != nil {
		return 0, nil, wrap(err, "reading stored files")
	}
	err = s.tx.QueryRow(ctx, `
		WITH uses (place, hash) AS (
			SELECT format('run %s attempt %s: %s', run_id, attempt, concat_ws('/', name, nullif(nullif(path, ''), name))), hash
			FROM artifacts, unnest(paths, hashes) file (path, hash)
			UNION SELECT format('download %s: %s', key, path), hash FROM downloads, unnest(paths, hashes) file (path, hash))
		SELECT array(
			SELECT coalesce(place, 'file ' || encode(sha256, 'hex')) || CASE WHEN sha256 IS NULL THEN ' is missing' ELSE ' does not match its hash' END
			FROM uses FULL JOIN blobs ON sha256 = hash WHERE sha256 IS NULL OR sha256 = ANY($1) ORDER BY 1)`, damaged).Scan(&problems)
	return files, problems, wrap(err, "looking for missing files")
}

// KeptContents returns the ids of the attachments' files that retention has not removed.
func (s *Snapshot) KeptContents(ctx context.Context) (ids []int64, err error) {
	err = s.tx.QueryRow(ctx, `SELECT array_agg(id ORDER BY id) FROM contents WHERE kept`).Scan(&ids)
	return ids, wrap(err, "listing attachments")
}

// VerifyContent unpacks one of them and, if it is damaged, names each attachment that has it.
func (s *Snapshot) VerifyContent(ctx context.Context, id int64) (problems []string, err error) {
	var read Content
	var firstByte, firstChar int64
	var packed, block []byte
	hash, inPlace := sha256.New(), true
	rows, _ := s.tx.Query(ctx, `SELECT first_byte, first_char, zstd FROM content_blocks WHERE content_id = $1 ORDER BY first_byte`, id)
	if _, err := pgx.ForEachRow(rows, []any{&firstByte, &firstChar, &packed}, func() (err error) {
		block, err = decompressor().DecodeAll(packed, block[:0])
		inPlace = inPlace && err == nil && firstByte == read.Bytes && firstChar == read.Chars
		read.Bytes, read.Chars = read.Bytes+int64(len(block)), read.Chars+int64(utf8.RuneCount(block))
		hash.Write(block)
		return nil
	}); err != nil {
		return nil, wrap(err, "reading stored file %d", id)
	}
	err = s.tx.QueryRow(ctx, `
		SELECT array(
			SELECT coalesce('run ' || run_id || ' attempt ' || attempt || ': ' || artifact || '/' || path, 'file ' || encode(sha256, 'hex')) || ' does not match its hash'
			FROM contents c LEFT JOIN attachments ON content_id = c.id
			WHERE c.id = $1 AND kept AND (NOT $2 OR (sha256, bytes, chars) <> ($3::bytea, $4::bigint, $5::bigint)) ORDER BY 1)`,
		id, inPlace, hash.Sum(nil), read.Bytes, read.Chars).Scan(&problems)
	return problems, wrap(err, "checking stored file %d", id)
}

// VerifyDimensions names the curves, configs and metric sets whose ids are not their hashes.
func (s *Snapshot) VerifyDimensions(ctx context.Context) (problems []string, err error) {
	curves, err := misnamedRows(ctx, s, "curves", curveColumns, curveFields)
	if err != nil {
		return nil, err
	}
	configs, err := misnamedRows(ctx, s, "configs", configColumns, configFields)
	if err != nil {
		return nil, err
	}
	sets, err := misnamedRows(ctx, s, "metric_sets", columns{"names"}, func(names *[]string) []any { return []any{names} })
	return append(append(curves, configs...), sets...), err
}

func misnamedRows[T any](ctx context.Context, s *Snapshot, table string, cols columns, fields func(*T) []any) (problems []string, err error) {
	var id int64
	var row T
	rows, _ := s.tx.Query(ctx, `SELECT id, `+cols.String()+` FROM `+table+` ORDER BY id`)
	_, err = pgx.ForEachRow(rows, append([]any{&id}, fields(&row)...), func() error {
		if contentID(fields(&row)) != id {
			problems = append(problems, fmt.Sprintf("%s: row %d does not match its hash", table, id))
		}
		return nil
	})
	return problems, wrap(err, "reading %s", table)
}
