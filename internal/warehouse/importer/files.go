package importer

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
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/attach"
)

// importedFiles names the logs, samples, traces and GPU readings that one attempt may have.
type importedFiles struct {
	runID     int64
	attempt   int
	unchanged bool
	points    map[int64][]int64 // by log
	evals     []int64

	benchmarks []int64
	traces     map[int64][]int64 // the benchmarks of each
	gpuSeries  []store.IncumbentGPUSeries
}

func (im *importer) noteFiles(a *incumbent.Attempt, unchanged bool) {
	files := importedFiles{runID: a.Record.RunID, attempt: a.Record.Attempt, unchanged: unchanged, points: map[int64][]int64{}}
	files.traces = map[int64][]int64{}
	for _, row := range a.Results {
		if !row.IsEval {
			files.benchmarks = append(files.benchmarks, row.ID)
		}
		if row.IsEval && im.options.Samples {
			files.evals = append(files.evals, row.ID)
		} else if row.ServerLogID != 0 && im.options.Logs {
			files.points[row.ServerLogID] = append(files.points[row.ServerLogID], row.ID)
		}
	}
	im.files = append(im.files, files)
}

func (im *importer) copyFiles(ctx context.Context) error {
	traces, err := im.findTraces(ctx)
	if err != nil {
		return err
	}
	im.files = slices.DeleteFunc(im.files, func(f importedFiles) bool { return len(f.evals)+len(f.points)+len(f.traces)+len(f.gpuSeries) == 0 })
	for i, files := range im.files {
		c := fileCopier{importer: im, importedFiles: files}
		err := im.store.Read(ctx, func(s *store.Snapshot) (err error) { c.stored, err = s.Attachments(ctx, files.runID); return err })
		if err == nil {
			err = c.copyLogs(ctx)
		}
		if err == nil {
			err = c.copySamples(ctx)
		}
		if err == nil {
			err = c.copyTraces(ctx, traces)
		}
		if err == nil {
			err = c.copyGPUSeries(ctx)
		}
		if err != nil {
			return err
		}
		im.options.Progress("Importing logs, samples and traces", i+1, len(im.files))
	}
	return warehouse.AdoptTraces(ctx, im.store)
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
		for _, log := range logs {
			job := fmt.Sprint("imported_", id)
			a := domain.Attachment{Kind: domain.ServerLog, Artifact: "server_logs_" + job, Path: log.Name, Job: job, ResultIDs: c.points[id]}
			if _, err := c.save(ctx, a, &c.tally.Logs, func(read func(io.Reader) error) error { return c.source.ReadLog(ctx, log, read) }); err != nil {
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
		if _, err := c.save(ctx, a, &c.tally.Samples, func(read func(io.Reader) error) error { return c.source.ReadSamples(ctx, id, read) }); err != nil {
			return err
		}
	}
	return err
}

// save copies one file, and reports whether it is sound.
// It does not read again what an earlier import brought for the same results.
func (c fileCopier) save(ctx context.Context, a domain.Attachment, copied *int, open func(func(io.Reader) error) error) (sound bool, err error) {
	if a.RunID, a.Attempt = c.runID, c.attempt; !fs.ValidPath(a.Path) || a.Path == "." {
		a.Path = "file_" + url.PathEscape(a.Path)
	}
	if c.unchanged && slices.ContainsFunc(c.stored, func(s *store.StoredAttachment) bool {
		return s.Attempt == a.Attempt && s.Artifact == a.Artifact && s.Path == a.Path
	}) {
		return true, nil
	}
	var saved attach.Saved
	err = open(func(file io.Reader) (err error) {
		saved, err = attach.Save(ctx, c.store, a, file)
		return err
	})
	if errors.Is(err, domain.ErrInvalid) {
		c.problemf("run %d attempt %d: %s/%s was not stored: %v", c.runID, c.attempt, a.Artifact, a.Path, err)
		return false, nil
	}
	if saved.Changed {
		*copied++
	}
	if saved.Flaw != "" {
		c.warn(domain.Record{RunID: c.runID, Attempt: c.attempt}, fmt.Sprintf("%s/%s %s", a.Artifact, a.Path, saved.Flaw))
	}
	return saved.Flaw == "", err
}
