// Package importer copies the incumbent's database.
package importer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
)

// Options adjusts an import. The zero value is ready to use.
type Options struct {
	// Logs and Samples also copy server logs and eval samples, after all results.
	Logs, Samples bool
	// Traces is AllTraces if empty.
	Traces TraceChoice
	// Progress, if set, hears of each step of each stage.
	Progress func(stage string, done, total int)
}

// An importer is one pass over the incumbent's database.
type importer struct {
	store   *store.Store
	source  *store.Incumbent
	options Options

	tally   *incumbent.Reconciliation
	seen    map[[2]int64]bool // by run id and attempt
	files   []importedFiles
	metrics metricCensus
}

// Import takes one transaction for each attempt, and leaves alone what is there already.
func Import(ctx context.Context, s *store.Store, sourceURL string, options Options) (*incumbent.Reconciliation, error) {
	if options.Progress == nil {
		options.Progress = func(string, int, int) {}
	}
	defer s.FinishWrites(ctx)
	im := &importer{store: s, options: options, seen: map[[2]int64]bool{}, metrics: metricCensus{}}
	err := store.ReadIncumbent(ctx, sourceURL, func(source *store.Incumbent) error {
		im.source = source
		copyResults := func(ctx context.Context) error { return s.Bulk(ctx, im.copyResults) }
		for _, step := range []func(context.Context) error{im.countSource, copyResults, im.leaveOut, im.noteGone, im.copyFiles} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	return im.tally, err
}

func (im *importer) copyResults(ctx context.Context) error {
	attempts, err := im.source.Attempts(ctx)
	if err != nil {
		return err
	}
	var run []*decode.Artifact
	for i, attempt := range attempts {
		imported, err := im.copyAttempt(ctx, attempt)
		if err != nil {
			return err
		}
		if imported != nil {
			run = append(run, imported)
		}
		// A later attempt can take over the results of an earlier one, so a run is counted once it is whole.
		if last := i == len(attempts)-1; last || attempts[i+1].GitHubRunID != attempt.GitHubRunID || !attempts[i+1].Day.Equal(attempt.Day) {
			if err := im.reconcile(ctx, run); err != nil {
				return err
			}
			run = nil
		}
		im.options.Progress("Importing results", i+1, len(attempts))
	}
	im.tally.Warnings = append(im.tally.Warnings, im.metrics.warnings()...)
	if im.tally.Changed == 0 {
		return nil
	}
	return im.store.Analyze(ctx)
}

// copyAttempt returns nil for an attempt that cannot be stored, and notes why.
func (im *importer) copyAttempt(ctx context.Context, attempt store.IncumbentAttempt) (*decode.Artifact, error) {
	rows, err := im.source.Rows(ctx, attempt)
	if err != nil {
		return nil, err
	}
	artifact := decode.Read(domain.Artifact{Name: incumbent.File, Files: []domain.File{domain.NewFile("", rows)}})
	for _, problem := range artifact.Problems {
		im.problemf("run %d attempt %d: %s", attempt.GitHubRunID, attempt.Attempt, problem.Reason)
	}
	if artifact.Import == nil {
		return nil, nil
	}
	record := artifact.Import.Record
	im.seen[[2]int64{record.RunID, int64(record.Attempt)}] = true
	ingested, err := warehouse.Ingest(ctx, im.store, warehouse.Prepare(record, []*decode.Artifact{artifact}), nil)
	if err != nil && (store.IsUnavailable(err) || im.store.Ping(ctx) != nil) {
		return nil, err
	}
	if errors.Is(err, domain.ErrErased) {
		im.tally.Disregard(artifact.Import.Results)
		im.warn(record, "it is left out, since "+err.Error())
		return nil, nil
	}
	if err != nil {
		im.problemf("run %d attempt %d was not stored: %v", record.RunID, record.Attempt, err)
		return nil, nil
	}
	if im.tally.Attempts++; !ingested[0].Unchanged {
		im.tally.Changed++
	}
	for _, warning := range artifact.Warnings {
		if strings.HasPrefix(warning, incumbent.File+" row ") { // The others are about names, and lose nothing.
			im.warn(record, warning)
		}
	}
	im.noteFiles(artifact.Import, ingested[0].Unchanged)
	return artifact, nil
}

func (im *importer) leaveOut(ctx context.Context) error {
	return warehouse.LeaveOutUnimported(ctx, im.store)
}

func (im *importer) problemf(format string, args ...any) {
	im.tally.Problems = append(im.tally.Problems, fmt.Sprintf(format, args...))
}

func (im *importer) warn(attempt domain.Record, warning string) {
	im.tally.Warnings = append(im.tally.Warnings, fmt.Sprintf("run %d attempt %d: %s", attempt.RunID, attempt.Attempt, warning))
}
