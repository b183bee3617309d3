// Package ingest brings runs into the warehouse from their sources: run
// folders, folders of them, zips and single result files, and GitHub Actions.
package ingest

import (
	"bytes"
	"context"
	"io"
	"io/fs"

	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/attach"
	"github.com/inferencex/ixw/internal/warehouse/folder"
	"github.com/inferencex/ixw/internal/warehouse/intake"
)

// Options adjusts an ingest. The zero value is ready to use.
type Options = intake.Options

// An Outcome is what became of one path's attempt.
type Outcome = warehouse.Outcome

// Attached is what became of some of a run's server logs, eval samples and GPU metrics.
type Attached = attach.Attached

// Paths ingests everything at the given paths, each attempt whole or not
// at all. Bad input shows in the outcomes and does not stop the rest: an error
// means that the database or ctx is gone.
func Paths(ctx context.Context, s *store.Store, paths []string, options Options) error {
	return intake.Store(ctx, s, intake.Find(paths, nil), options)
}

// FS is Paths for a whole file system, which messages call label.
func FS(ctx context.Context, s *store.Store, fsys fs.FS, label string, options Options) error {
	return intake.Store(ctx, s, folder.FindIn(fsys, label), options)
}

// Zip is Paths for one zip in memory, which messages call label.
func Zip(ctx context.Context, s *store.Store, zip []byte, label string, options Options) error {
	return ZipAt(ctx, s, io.NewSectionReader(bytes.NewReader(zip), 0, int64(len(zip))), label, options)
}

// ZipAt is Zip for one that need not be in memory.
func ZipAt(ctx context.Context, s *store.Store, zip *io.SectionReader, label string, options Options) error {
	return intake.Store(ctx, s, folder.Usual.FindInZip(label, zip, zip.Size()), options)
}
