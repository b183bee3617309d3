package ingest

import (
	"bytes"
	"context"
	"encoding/json"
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
	expired bool
}

func (e *exporter) listAttachments(ctx context.Context, s *store.Snapshot, dir string, attempt *store.StoredAttempt) (listed []runstate.Attachment, err error) {
	if e.SkipAttachments {
		return nil, nil
	}
	stored, err := s.Attachments(ctx, attempt.Record.RunID)
	if err != nil {
		return nil, err
	}
	expired, err := s.ExpiredAttachments(ctx, attempt.Record.RunID)
	taken := map[string]bool{} // in lower case, as on macOS
	for i, a := range slices.Concat(stored, expired) {
		if a.Attempt != attempt.Record.Attempt {
			continue
		}
		file, isExpired := a.Artifact+"/"+a.Path, i >= len(stored)
		besideResults := slices.ContainsFunc(attempt.Artifacts, func(results domain.Artifact) bool { return results.Name == a.Artifact })
		if isExpired || !isPlainPath(file) || taken[strings.ToLower(file)] || !besideResults && decode.Classify(a.Artifact) != decode.Side {
			file = fmt.Sprintf("%s/%s-%d", strayFolder, a.Kind, len(listed)+1)
		}
		places, err := s.LinkedPlaces(ctx, a.Attachment)
		if err != nil {
			return nil, err
		}
		entry := runstate.Attachment{File: file, Kind: a.Kind, Artifact: a.Artifact, Path: a.Path, Job: a.Job, Task: a.Task, Expired: isExpired}
		for _, place := range places {
			entry.Rows = append(entry.Rows, runstate.Place(place))
		}
		taken[strings.ToLower(file)] = true
		listed = append(listed, entry)
		e.attached = append(e.attached, attachedFile{name: dir + "/" + file, content: a.Content, expired: isExpired})
	}
	return listed, err
}

func (e *exporter) copyAttachments(ctx context.Context, s *store.Store) (err error) {
	for i, a := range e.attached {
		if a.expired {
			err = e.writeRemains(ctx, s, a)
		} else {
			err = e.create(a.name, s.ReadContent(ctx, a.content).From(0))
		}
		if err != nil {
			return fmt.Errorf("exporting %s: %w", a.name, err)
		}
		e.Progress("Exporting logs and samples", i+1, len(e.attached))
	}
	return nil
}

func (e *exporter) writeRemains(ctx context.Context, s *store.Store, a attachedFile) error {
	var remains *runstate.Remains
	var details map[store.Detail]store.Content
	err := s.Read(ctx, func(snapshot *store.Snapshot) (err error) {
		remains, details, err = snapshot.Remains(ctx, a.content)
		return err
	})
	if err != nil {
		return err
	}
	for name, detail := range details {
		if err := e.create(runstate.DetailFile(a.name, string(name)), s.ReadContent(ctx, detail).From(0)); err != nil {
			return err
		}
	}
	data, err := json.Marshal(remains)
	if err != nil {
		return err
	}
	return e.create(a.name, bytes.NewReader(data))
}

func (e *exporter) create(name string, content io.Reader) error {
	if err := e.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := e.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
