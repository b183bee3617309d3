package attach

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/folder"
)

// SaveFrom stores the attachments that an export lists, or else those that the sources' names suggest.
func (a *Attacher) SaveFrom(ctx context.Context, sources []folder.Source) error {
	if state := decode.Read(sources[0].State()).State; state != nil && len(state.Attachments) > 0 {
		return a.restore(ctx, sources[0], state.Attachments)
	}
	return a.Visit(ctx, func(visit folder.SideVisitor) {
		for _, source := range sources {
			source.EachSideArtifact(visit)
		}
	})
}

// restore stores the attachments that an export has listed.
func (a *Attacher) restore(ctx context.Context, source folder.Source, listed []runstate.Attachment) error {
	var ids map[domain.Source]int64
	if err := a.store.Read(ctx, func(s *store.Snapshot) (err error) { ids, err = s.IDsByPlace(ctx, a.RunID); return err }); err != nil {
		return err
	}
	return source.Visit(func(files fs.FS) error {
		exported := exportedFolder{files: files, regular: regularFiles(files, a.Warn)}
		for _, entry := range listed {
			file := domain.Attachment{RunID: a.RunID, Attempt: a.attempt, Kind: entry.Kind, Artifact: entry.Artifact, Path: entry.Path, Job: entry.Job, Task: entry.Task}
			for _, place := range entry.Rows {
				if id, found := ids[domain.Source(place)]; found {
					file.ResultIDs = append(file.ResultIDs, id)
				}
			}
			restore := a.restoreFile
			if entry.Expired {
				restore = a.restoreRemains
			}
			err := restore(ctx, file, exported, entry.File)
			if errors.Is(err, domain.ErrInvalid) {
				a.Warn(entry.File, err)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}

// An exportedFolder opens only its regular files.
type exportedFolder struct {
	files   fs.FS
	regular []string
}

// read gives a domain.ErrInvalid for a file that cannot be opened.
func (f exportedFolder) read(name string, use func(io.Reader) error) error {
	if !slices.Contains(f.regular, name) {
		return domain.Invalidf("%v", fs.ErrNotExist)
	}
	content, err := f.files.Open(name)
	if err != nil {
		return domain.Invalidf("%v", err)
	}
	defer func() { _ = content.Close() }() // A failed read has been reported.
	return use(content)
}

func (a *Attacher) restoreFile(ctx context.Context, file domain.Attachment, from exportedFolder, name string) error {
	a.files = 0 // They were within the limit when first stored.
	return from.read(name, func(content io.Reader) error { return a.saveFile(ctx, file, content) })
}

func (a *Attacher) restoreRemains(ctx context.Context, file domain.Attachment, from exportedFolder, name string) error {
	var remains *runstate.Remains
	err := from.read(name, func(content io.Reader) (err error) {
		remains, err = runstate.ReadRemains(content)
		return err
	})
	if err != nil {
		return err
	}
	derived := store.PackedTrace{Details: map[store.Detail]*store.PackedContent{}}
	defer func() { _ = derived.Close() }() // They are temporary files.
	for detail, sum := range remains.Details {
		err := from.read(runstate.DetailFile(name, detail), func(content io.Reader) error {
			packed, err := store.PackContent(&source{ctx: ctx, file: content, limit: limits.TraceUnpacked})
			if err != nil {
				return err
			}
			derived.Details[store.Detail(detail)] = packed
			if !bytes.Equal(packed.SHA256, sum) {
				return domain.Invalidf("it has changed since the export")
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("its %.20s: %w", detail, err)
		}
	}
	changed, err := a.store.SaveRemains(ctx, file, remains, derived.Details)
	if changed {
		a.Stored++
	}
	return err
}
