package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/zstd"

	"github.com/inferencex/ixw/internal/domain"
)

// With constant, valid options neither constructor can fail.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true),
			zstd.WithEncoderConcurrency(4), zstd.WithWindowSize(1<<20)) // By default it holds 8 MiB for each core.
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

// A Blob is a compressed file.
type Blob struct {
	hash [sha256.Size]byte
	size int
	zstd []byte
}

// Pack compresses a file. It is slow enough to be worth doing before a Tx begins.
func Pack(file domain.File) Blob {
	return Blob{file.Hash, len(file.Data), compressor().EncodeAll(file.Data, nil)}
}

func (b Blob) queue(batch *pgx.Batch) {
	batch.Queue(`INSERT INTO blobs (sha256, size, zstd) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, b.hash[:], b.size, b.zstd)
}

// A StoredAttempt is an attempt's input: its record, and its artifacts without their files' data.
type StoredAttempt struct {
	ID        int64
	Record    domain.Record
	Artifacts []domain.Artifact // sorted by name
}

// StoredAttempts returns the input of a run's attempts, ascending.
func (s *Snapshot) StoredAttempts(ctx context.Context, runID int64) ([]*StoredAttempt, error) {
	attempts, err := collect(ctx, s, func(a *StoredAttempt) []any { return append(recordFields(&a.Record), &a.ID) },
		`SELECT `+recordColumns.String()+`, id FROM attempts WHERE run_id = $1 ORDER BY attempt`, runID)
	if err != nil || len(attempts) == 0 {
		return nil, wrap(err, "reading the attempts of run %d", runID)
	}
	type row struct {
		domain.Artifact
		attempt int
		paths   []string
		hashes  [][]byte
	}
	rows, err := collect(ctx, s, func(r *row) []any { return []any{&r.attempt, &r.Name, nullTime(&r.UploadedAt), &r.paths, &r.hashes} }, `
		SELECT attempt, name, uploaded_at, paths, hashes FROM artifacts
		WHERE run_id = $1 AND replaced_at IS NULL ORDER BY name COLLATE "C"`, runID)
	for _, r := range rows {
		for i, path := range r.paths {
			r.Files = append(r.Files, domain.File{Path: path, Hash: [sha256.Size]byte(r.hashes[i])})
		}
		for _, a := range attempts {
			if a.Record.Attempt == r.attempt {
				a.Artifacts = append(a.Artifacts, r.Artifact)
			}
		}
	}
	return attempts, wrap(err, "reading the artifacts of run %d", runID)
}

// LoadFiles fills in the data of the artifacts' files.
func (s *Snapshot) LoadFiles(ctx context.Context, artifacts []domain.Artifact) error {
	var hashes [][]byte
	for _, a := range artifacts {
		hashes = append(hashes, hashesOf(a)...)
	}
	if len(hashes) == 0 {
		return nil
	}
	contents := map[[sha256.Size]byte][]byte{}
	var packed []byte
	rows, _ := s.tx.Query(ctx, `SELECT zstd FROM blobs WHERE sha256 = ANY($1)`, hashes)
	if _, err := pgx.ForEachRow(rows, []any{&packed}, func() error {
		data, err := decompressor().DecodeAll(packed, nil)
		contents[sha256.Sum256(data)] = data
		return err
	}); err != nil {
		return wrap(err, "reading stored files")
	}
	for _, a := range artifacts {
		for i := range a.Files {
			var found bool
			if a.Files[i].Data, found = contents[a.Files[i].Hash]; !found {
				return fmt.Errorf("the stored file %s/%s is missing or does not match its hash", a.Name, a.Files[i].Path)
			}
		}
	}
	return nil
}

// InputBytes returns the size of the files of all a run's attempts.
func (s *Snapshot) InputBytes(ctx context.Context, runID int64) (size int, err error) {
	err = s.tx.QueryRow(ctx, `
		SELECT coalesce(sum(b.size), 0)::bigint FROM artifacts a, unnest(a.hashes) hash, blobs b
		WHERE a.run_id = $1 AND a.replaced_at IS NULL AND b.sha256 = hash`, runID).Scan(&size)
	return size, wrap(err, "adding up the files of run %d", runID)
}

func hashesOf(a domain.Artifact) [][]byte {
	return mapped(a.Files, func(f domain.File) []byte { return f.Hash[:] })
}

// SaveRecord stores an attempt's record, replacing an earlier one.
func (tx *Tx) SaveRecord(ctx context.Context, record domain.Record) error {
	_, err := tx.tx.Exec(ctx, recordColumns.upsert("attempts", "run_id, attempt"), recordFields(&record)...)
	return wrap(err, "storing run %d attempt %d", record.RunID, record.Attempt)
}

// SaveArtifacts stores artifacts in place of those of the same name, which stay
// on record. Their files must be in blobs, or be stored already.
func (tx *Tx) SaveArtifacts(ctx context.Context, runID int64, attempt int, artifacts []domain.Artifact, blobs []Blob) error {
	batch := &pgx.Batch{}
	for _, b := range blobs {
		b.queue(batch)
	}
	batch.Queue(`UPDATE artifacts SET replaced_at = now() WHERE run_id = $1 AND attempt = $2 AND name = ANY($3) AND replaced_at IS NULL`,
		runID, attempt, mapped(artifacts, func(a domain.Artifact) string { return a.Name }))
	for _, a := range artifacts {
		batch.Queue(`INSERT INTO artifacts (run_id, attempt, name, paths, hashes, uploaded_at) VALUES ($1, $2, $3, $4, $5, $6)`,
			runID, attempt, a.Name, mapped(a.Files, func(f domain.File) string { return f.Path }), hashesOf(a), nullTime(&a.UploadedAt))
	}
	return wrap(tx.tx.SendBatch(ctx, batch).Close(), "storing the artifacts of run %d attempt %d", runID, attempt)
}
