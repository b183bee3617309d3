package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/inferencex/ixw/ingest/internal/folder"
	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// strayFolder takes the attachments that have no place of their own. No results are looked for under such a name.
const strayFolder = "eval_server_logs_exported"

// An attachedFile is copied after the snapshot, since that can take hours and a stored file never changes.
type attachedFile struct {
	name    string
	content store.Content
}

func (e *exporter) listAttachments(ctx context.Context, s *store.Snapshot, dir string, attempt *store.StoredAttempt) (listed []runstate.Attachment, err error) {
	if e.SkipAttachments {
		return nil, nil
	}
	stored, err := s.Attachments(ctx, attempt.Record.RunID)
	taken := map[string]bool{} // in lower case, as on macOS
	for _, a := range stored {
		if a.Attempt != attempt.Record.Attempt {
			continue
		}
		file := a.Artifact + "/" + a.Path
		besideResults := slices.ContainsFunc(attempt.Artifacts, func(results domain.Artifact) bool { return results.Name == a.Artifact })
		if !isPlainPath(file) || taken[strings.ToLower(file)] || !besideResults && decode.Classify(a.Artifact) != decode.Side {
			file = fmt.Sprintf("%s/%s-%d", strayFolder, a.Kind, len(listed)+1)
		}
		places, err := s.LinkedPlaces(ctx, a.Attachment)
		if err != nil {
			return nil, err
		}
		entry := runstate.Attachment{File: file, Kind: a.Kind, Artifact: a.Artifact, Path: a.Path, Job: a.Job, Task: a.Task}
		for _, place := range places {
			entry.Rows = append(entry.Rows, runstate.Place(place))
		}
		taken[strings.ToLower(file)], listed, e.attached = true, append(listed, entry), append(e.attached, attachedFile{dir + "/" + file, a.Content})
	}
	return listed, err
}

func (e *exporter) copyAttachments(ctx context.Context, s *store.Store) error {
	for i, a := range e.attached {
		if err := e.root.MkdirAll(path.Dir(a.name), 0o777); err != nil {
			return err
		}
		file, err := e.root.OpenFile(a.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, s.ReadContent(ctx, a.content).From(0))
		if err = errors.Join(err, file.Close()); err != nil {
			return fmt.Errorf("exporting %s: %w", a.name, err)
		}
		e.Progress("Exporting logs and samples", i+1, len(e.attached))
	}
	return nil
}

// saveFrom stores the attachments that an export lists, or else those that the sources' names suggest.
func (a *attacher) saveFrom(ctx context.Context, sources []folder.Source) error {
	if state := decode.Read(sources[0].State()).State; state != nil && len(state.Attachments) > 0 {
		return a.restore(ctx, sources[0], state.Attachments)
	}
	return a.visit(ctx, func(visit folder.SideVisitor) {
		for _, source := range sources {
			source.EachSideArtifact(visit)
		}
	})
}

// restore stores the attachments that an export has listed.
func (a *attacher) restore(ctx context.Context, source folder.Source, listed []runstate.Attachment) error {
	var ids map[domain.Source]int64
	if err := a.store.Read(ctx, func(s *store.Snapshot) (err error) { ids, err = s.IDsByPlace(ctx, a.RunID); return err }); err != nil {
		return err
	}
	return source.Visit(func(files fs.FS) error {
		regular := regularFiles(files, a.warn)
		for _, entry := range listed {
			file := domain.Attachment{RunID: a.RunID, Attempt: a.attempt, Kind: entry.Kind, Artifact: entry.Artifact, Path: entry.Path, Job: entry.Job, Task: entry.Task}
			for _, place := range entry.Rows {
				if id, found := ids[domain.Source(place)]; found {
					file.ResultIDs = append(file.ResultIDs, id)
				}
			}
			if !slices.Contains(regular, entry.File) {
				a.warn(entry.File, fs.ErrNotExist)
				continue
			}
			content, err := files.Open(entry.File)
			if err != nil {
				a.warn(entry.File, err)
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
