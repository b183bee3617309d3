// Package intake stores the runs that lie in folders and zips.
package intake

import (
	"context"
	"runtime"
	"time"

	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/attach"
	"github.com/inferencex/ixw/internal/warehouse/folder"
)

// bulkRows is how many new rows make it worth refreshing the planner's statistics.
const bulkRows = 2000

// Options adjusts an ingest. The zero value is ready to use.
type Options struct {
	// RunID, Attempt and Date stand in for a missing run.json. With a RunID,
	// everything that lacks one becomes part of that one attempt.
	RunID   int64
	Attempt int
	Date    time.Time
	// Publish, if set, makes unofficial runs official in the name of its By and Reason.
	Publish *domain.Change
	// HomeRepo, as "owner/name", is the one repository whose runs publish by themselves.
	HomeRepo string
	// Report, if set, hears of each attempt in turn.
	Report func(warehouse.Outcome)
	// SkipAttachments leaves out logs, samples and GPU metrics.
	SkipAttachments bool
	// ReportAttached, if set, hears of each attempt's attachments, which are stored after all results. Unset, its warnings are logged.
	ReportAttached func(attach.Attached)
}

// Find returns what lies at the paths. The labels describe any load client's output there.
func Find(paths []string, labels loadclient.Labels) (sources []folder.Source) {
	for _, path := range paths {
		sources = append(sources, folder.Labelled(folder.Find(path), labels)...)
	}
	return sources
}

// Store ingests each attempt whole or not at all. Bad input shows in the outcomes and does not stop the rest.
func Store(ctx context.Context, s *store.Store, sources []folder.Source, options Options) error {
	defer s.FinishWrites(ctx)
	groups := groupSources(sources, options)
	var stored []storedAttempt
	var rows int
	write := func(ctx context.Context) (err error) {
		stored, rows, err = storeResults(ctx, s, groups, options)
		return err
	}
	var err error
	if len(groups) > 1 {
		err = s.Bulk(ctx, func(ctx context.Context) error {
			stop := s.JudgeMeanwhile(ctx)
			defer stop()
			return write(ctx)
		})
	} else {
		err = write(ctx)
	}
	if err == nil && rows >= bulkRows {
		err = s.Analyze(ctx)
	}
	if err != nil {
		return err
	}
	return attachAll(ctx, s, stored, options.ReportAttached)
}

// storeResults returns the attempts whose attachments are due, and the number of new rows.
func storeResults(ctx context.Context, s *store.Store, groups [][]folder.Source, options Options) (stored []storedAttempt, rows int, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	home, err := s.Home(ctx, options.HomeRepo)
	if err != nil {
		return nil, 0, err
	}
	b := batcher{store: s, publish: options.Publish, runs: byRun(ctx, prepareAhead(ctx, groups, options, home))}
	done := 0
	for first := range b.runs {
		batch, err := b.storeBatch(ctx, first)
		for _, p := range batch {
			rows += newRows(p.Attempts)
			if len(p.Attempts) > 0 && p.Err == nil && !options.SkipAttachments {
				stored = append(stored, newStoredAttempt(groups[done], p.Attempts[0]))
			}
			done++
			p.Done, p.Total = done, len(groups)
			if options.Report != nil {
				options.Report(p.Outcome)
			}
		}
		if err != nil {
			return nil, 0, err
		}
	}
	return stored, rows, ctx.Err()
}

func newRows(attempts []warehouse.Ingested) (rows int) {
	for _, a := range attempts {
		if !a.Unchanged {
			rows += a.Attempt.Report.Read
		}
	}
	return rows
}

// prepareAhead reads and decodes a few attempts ahead of the writer, and hands them over in order.
func prepareAhead(ctx context.Context, groups [][]folder.Source, options Options, home domain.Home) <-chan chan prepared {
	queue := make(chan chan prepared, min(runtime.GOMAXPROCS(0), 4))
	go func() {
		defer close(queue)
		for _, group := range groups {
			result := make(chan prepared, 1)
			select {
			case queue <- result:
				go func() { result <- prepare(group, options, home) }()
			case <-ctx.Done():
				return
			}
		}
	}()
	return queue
}
