package attach

import (
	"context"
	"io/fs"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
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
		regular := regularFiles(files, a.Warn)
		for _, entry := range listed {
			file := domain.Attachment{RunID: a.RunID, Attempt: a.attempt, Kind: entry.Kind, Artifact: entry.Artifact, Path: entry.Path, Job: entry.Job, Task: entry.Task}
			for _, place := range entry.Rows {
				if id, found := ids[domain.Source(place)]; found {
					file.ResultIDs = append(file.ResultIDs, id)
				}
			}
			if !slices.Contains(regular, entry.File) {
				a.Warn(entry.File, fs.ErrNotExist)
				continue
			}
			content, err := files.Open(entry.File)
			if err != nil {
				a.Warn(entry.File, err)
				continue
			}
			a.files = 0 // They were within the limit when first stored.
			err = a.saveFile(ctx, file, content)
			if _ = content.Close(); err != nil { // A failed read has been reported.
				return err
			}
		}
		return nil
	})
}
