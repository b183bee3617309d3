package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"slices"

	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/attach"
)

// importedFiles names the logs and samples that one attempt may have.
type importedFiles struct {
	runID     int64
	attempt   int
	unchanged bool
	points    map[int64][]int64 // by log
	evals     []int64
}

func (im *importer) noteFiles(a *incumbent.Attempt, unchanged bool) {
	files := importedFiles{runID: a.Record.RunID, attempt: a.Record.Attempt, unchanged: unchanged, points: map[int64][]int64{}}
	for _, row := range a.Results {
		if row.IsEval && im.options.Samples {
			files.evals = append(files.evals, row.ID)
		} else if row.ServerLogID != 0 && im.options.Logs {
			files.points[row.ServerLogID] = append(files.points[row.ServerLogID], row.ID)
		}
	}
	if len(files.evals)+len(files.points) > 0 {
		im.files = append(im.files, files)
	}
}

func (im *importer) copyFiles(ctx context.Context) error {
	for i, files := range im.files {
		c := fileCopier{importer: im, importedFiles: files}
		err := im.store.Read(ctx, func(s *store.Snapshot) (err error) { c.stored, err = s.Attachments(ctx, files.runID); return err })
		if err == nil {
			err = c.copyLogs(ctx)
		}
		if err == nil {
			err = c.copySamples(ctx)
		}
		if err != nil {
			return err
		}
		im.options.Progress("Importing logs and samples", i+1, len(im.files))
	}
	return nil
}

type fileCopier struct {
	*importer
	importedFiles
	stored []*store.StoredAttachment
}

func (c fileCopier) copyLogs(ctx context.Context) error {
	for _, id := range slices.Sorted(maps.Keys(c.points)) {
		logs, err := c.source.Logs(ctx, id)
		if err != nil {
			return err
		}
		if (len(logs) == 0 || !logs[0].Main) && c.source.Has("server_log_blocks") {
			c.problemf("run %d attempt %d: log %d is kept in server_log_blocks, which ixw cannot read", c.runID, c.attempt, id)
		}
		for _, log := range logs {
			job := fmt.Sprint("imported_", id)
			a := domain.Attachment{Kind: domain.ServerLog, Artifact: "server_logs_" + job, Path: log.Name, Job: job, ResultIDs: c.points[id]}
			if err := c.save(ctx, a, &c.tally.Logs, func(read func(io.Reader) error) error { return c.source.ReadLog(ctx, log, read) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c fileCopier) copySamples(ctx context.Context) error {
	tasks, err := c.source.EvalsWithSamples(ctx, c.evals)
	for _, id := range slices.Sorted(maps.Keys(tasks)) {
		job := fmt.Sprint("eval_imported_", id)
		a := domain.Attachment{Kind: domain.EvalSamples, Artifact: job, Path: "samples_" + tasks[id] + ".jsonl", Job: job, Task: tasks[id], ResultIDs: []int64{id}}
		if err := c.save(ctx, a, &c.tally.Samples, func(read func(io.Reader) error) error { return c.source.ReadSamples(ctx, id, read) }); err != nil {
			return err
		}
	}
	return err
}

// save copies one file. It does not read again what an earlier import brought for the same results.
func (c fileCopier) save(ctx context.Context, a domain.Attachment, copied *int, open func(func(io.Reader) error) error) error {
	if a.RunID, a.Attempt = c.runID, c.attempt; !fs.ValidPath(a.Path) || a.Path == "." {
		a.Path = "file_" + url.PathEscape(a.Path)
	}
	if c.unchanged && slices.ContainsFunc(c.stored, func(s *store.StoredAttachment) bool {
		return s.Attempt == a.Attempt && s.Artifact == a.Artifact && s.Path == a.Path
	}) {
		return nil
	}
	err := open(func(file io.Reader) error {
		changed, err := attach.Save(ctx, c.store, a, file)
		if err == nil && changed {
			*copied++
		}
		return err
	})
	if errors.Is(err, domain.ErrInvalid) {
		c.problemf("run %d attempt %d: %s/%s was not stored: %v", c.runID, c.attempt, a.Artifact, a.Path, err)
		return nil
	}
	return err
}
