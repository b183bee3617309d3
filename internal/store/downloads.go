package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

// Download returns the artifacts that a download gave, and false if it has not been made.
func (s *Store) Download(ctx context.Context, key string) (artifacts []domain.Artifact, found bool, err error) {
	err = s.Read(ctx, func(snapshot *Snapshot) error {
		var paths []string
		var hashes [][]byte
		if err := snapshot.tx.QueryRow(ctx, `SELECT paths, hashes FROM downloads WHERE key = $1`, key).Scan(&paths, &hashes); err != nil {
			return err
		}
		for i, full := range paths {
			name, path, _ := strings.Cut(full, "/")
			if len(artifacts) == 0 || artifacts[len(artifacts)-1].Name != name {
				artifacts = append(artifacts, domain.Artifact{Name: name})
			}
			last := &artifacts[len(artifacts)-1]
			last.Files = append(last.Files, domain.File{Path: path, Hash: [sha256.Size]byte(hashes[i])})
		}
		return snapshot.LoadFiles(ctx, artifacts)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, false, nil
	}
	return artifacts, err == nil, wrap(err, "reading the download %s", key)
}

// SaveDownload keeps what a download gave, which may be nothing.
func (s *Store) SaveDownload(ctx context.Context, runID int64, key string, artifacts []domain.Artifact) error {
	batch, paths, hashes := &pgx.Batch{}, []string{}, [][]byte{}
	for _, a := range artifacts {
		for _, file := range a.Files {
			Pack(file).queue(batch)
			paths, hashes = append(paths, a.Name+"/"+file.Path), append(hashes, file.Hash[:])
		}
	}
	batch.Queue(`INSERT INTO downloads (key, run_id, paths, hashes) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, key, runID, paths, hashes)
	// As a writer, since two transactions that insert the same blobs in another order would deadlock.
	return s.Write(ctx, func(tx *Tx) error { return wrap(tx.tx.SendBatch(ctx, batch).Close(), "storing the download %s", key) })
}
