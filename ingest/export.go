package ingest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
)

// ExportOptions adjusts an export. The zero value is ready to use.
type ExportOptions struct {
	// RunID, if set, exports only that run and the merge runs that name it.
	RunID int64
	// SkipAttachments leaves out logs, samples and GPU metrics.
	SkipAttachments bool
	// Progress, if set, hears of each step of each stage.
	Progress func(stage string, done, total int)
}

// unfinishedFolder holds an export until it is whole. An ingest passes over such a name.
const unfinishedFolder = ".unfinished"

// An exporter writes the warehouse as it stood at one moment.
type exporter struct {
	ExportOptions
	root     *os.Root
	catalog  []runstate.Addition
	folders  []string
	attempts int // among the folders
	attached []attachedFile
}

// Export writes a run folder for each stored attempt into a new or empty folder, and returns
// how many. Paths rebuilds the warehouse from them, with other ids.
func Export(ctx context.Context, s *store.Store, dir string, options ExportOptions) (attempts int, err error) {
	if options.Progress == nil {
		options.Progress = func(string, int, int) {}
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 { // What else can be wrong with it shows below.
		return 0, domain.Invalidf("%s already holds %s: name a new or empty folder", dir, entries[0].Name())
	}
	unfinished := filepath.Join(dir, unfinishedFolder)
	if err := os.MkdirAll(unfinished, 0o777); err != nil {
		return 0, err
	}
	e := &exporter{ExportOptions: options}
	if e.root, err = os.OpenRoot(unfinished); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, e.root.Close(), os.RemoveAll(unfinished)) }()

	if err := s.Read(ctx, func(snapshot *store.Snapshot) error { return e.writeRuns(ctx, snapshot) }); err != nil {
		return 0, err
	}
	if err := e.copyAttachments(ctx, s); err != nil {
		return 0, err
	}
	for _, name := range e.folders {
		if err := os.Rename(filepath.Join(unfinished, name), filepath.Join(dir, name)); err != nil {
			return 0, err
		}
	}
	return e.attempts, nil
}

func (e *exporter) writeRuns(ctx context.Context, s *store.Snapshot) error {
	runIDs, err := e.runIDs(ctx, s)
	if err != nil {
		return err
	}
	if e.catalog, err = s.CatalogAdditions(ctx); err != nil {
		return err
	}
	for i, id := range runIDs {
		if err := e.writeRun(ctx, s, id); err != nil {
			return fmt.Errorf("exporting run %d: %w", id, err)
		}
		e.Progress("Exporting runs", i+1, len(runIDs))
	}
	e.attempts = len(e.folders)
	if e.RunID != 0 {
		return nil
	}
	return e.writeErasures(ctx, s)
}

// writeErasures gives each note a run folder, so that a rebuilt warehouse refuses the run too.
func (e *exporter) writeErasures(ctx context.Context, s *store.Snapshot) error {
	erasures, err := s.Erasures(ctx, 0)
	for _, erasure := range erasures {
		name := fmt.Sprintf("%d-erased", erasure.RunID)
		state := &runstate.State{Changes: []runstate.Change{}, Erasure: &erasure}
		if err := writeRunFolder(e.root, name, warehouse.StandIn(erasure.RunID, 1, "erased", erasure.At), nil, state); err != nil {
			return err
		}
		e.folders = append(e.folders, name)
	}
	return err
}

func (e *exporter) runIDs(ctx context.Context, s *store.Snapshot) ([]int64, error) {
	if e.RunID == 0 {
		return s.RunIDs(ctx, false)
	}
	if _, err := s.Run(ctx, e.RunID); err != nil {
		return nil, err
	}
	merges, err := s.MergesOf(ctx, e.RunID)
	ids := []int64{e.RunID}
	for _, merge := range merges {
		ids = append(ids, merge.RunID)
	}
	return ids, err
}

func (e *exporter) writeRun(ctx context.Context, s *store.Snapshot, runID int64) error {
	attempts, err := s.StoredAttempts(ctx, runID)
	if err != nil {
		return err
	}
	decisions, err := s.Decisions(ctx, runID)
	if err != nil {
		return err
	}
	acknowledgements, err := s.Acknowledgements(ctx, runID)
	if err != nil {
		return err
	}
	for _, a := range attempts { // Each has the whole history, so that a withdrawal holds from the first folder on.
		name := fmt.Sprintf("%d-%d", runID, a.Record.Attempt)
		state := &runstate.State{Changes: decisions.Changes, Record: runstate.RemarksOn(a.Record), Digests: decisions.Digests, Catalog: e.catalog,
			Acknowledgements: acknowledgements}
		if err := s.LoadFiles(ctx, a.Artifacts); err != nil {
			return err
		}
		if state.Attachments, err = e.listAttachments(ctx, s, name, a); err != nil {
			return err
		}
		if err := writeRunFolder(e.root, name, a.Record, a.Artifacts, state); err != nil {
			return err
		}
		a.Artifacts, e.folders = nil, append(e.folders, name)
	}
	return nil
}
