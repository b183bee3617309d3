package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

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
