package importer

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// findTraces notes each attempt's traces and GPU readings.
func (im *importer) findTraces(ctx context.Context) (*store.IncumbentTraces, error) {
	if im.options.Traces == NoTraces {
		return nil, nil
	}
	traces, err := im.source.Traces(ctx)
	if err != nil {
		return nil, err
	}
	allSeries, err := im.source.GPUSeries(ctx)
	if err != nil {
		return nil, err
	}
	ofAttempt := map[[2]int64]*importedFiles{}
	ofResult := map[int64]*importedFiles{}
	for i := range im.files {
		files := &im.files[i]
		ofAttempt[[2]int64{files.runID, int64(files.attempt)}] = files
		for _, id := range files.benchmarks {
			ofResult[id] = files
			if traceID, found := traces.OfResult[id]; found {
				files.traces[traceID] = append(files.traces[traceID], id)
			}
		}
	}
	for _, series := range allSeries {
		files := ofAttempt[[2]int64{series.GitHubRunID, int64(series.Attempt)}]
		if files == nil && len(series.ResultIDs) > 0 { // Results that were loaded by hand have runs of their own here.
			files = ofResult[series.ResultIDs[0]]
		}
		if files != nil {
			files.gpuSeries = append(files.gpuSeries, series)
		}
	}
	return traces, nil
}

func (c fileCopier) copyTraces(ctx context.Context, source *store.IncumbentTraces) error {
	for _, id := range slices.Sorted(maps.Keys(c.traces)) {
		files := 0
		if err := c.copyTrace(ctx, source, id, &files); err != nil {
			return err
		}
		c.tally.Traces += min(files, 1)
	}
	return nil
}

// copyTrace takes what the incumbent derived only in place of a file that is missing or flawed.
func (c fileCopier) copyTrace(ctx context.Context, source *store.IncumbentTraces, id int64, copied *int) error {
	withFiles := c.options.Traces != DerivedTraces
	job := fmt.Sprint("imported_trace_", id)
	sound := map[domain.AttachmentKind]bool{}
	for _, kind := range domain.TraceKinds {
		wanted := withFiles
		switch kind {
		case domain.ImportedTimeline:
			wanted = !sound[domain.TraceRequests]
		case domain.ImportedCharts:
			wanted = !sound[domain.TraceMetrics]
		case domain.ImportedSummary:
			wanted = !sound[domain.TraceRequests] || !sound[domain.TraceMetrics]
		}
		if !wanted {
			continue
		}
		file, err := source.File(ctx, id, kind)
		if err != nil {
			return err
		}
		if file == nil {
			continue
		}
		a := domain.Attachment{Kind: kind, Artifact: sidefile.TracesPrefix + job, Path: file.Path, Job: job, ResultIDs: c.traces[id]}
		sound[kind], err = c.save(ctx, a, copied, func(read func(io.Reader) error) error { return source.Read(ctx, id, file, read) })
		if err != nil {
			return err
		}
	}
	return nil
}

// copyGPUSeries stores each series as two files: its readings, and its own row.
func (c fileCopier) copyGPUSeries(ctx context.Context) error {
	for _, series := range c.gpuSeries {
		_, job := sidefile.KindOf(series.Artifact)
		stem := fmt.Sprint(sidefile.ImportedFolder, series.ID)
		a := domain.Attachment{Kind: domain.GPUContext, Artifact: series.Artifact, Path: stem + ".json", Job: job, ResultIDs: series.ResultIDs}
		_, err := c.save(ctx, a, new(int), func(read func(io.Reader) error) error { return c.source.ReadGPUSeries(ctx, series.ID, read) })
		if err != nil {
			return err
		}
		a.Kind, a.Path = domain.GPUMetrics, stem+".csv"
		_, err = c.save(ctx, a, &c.tally.GPUSeries, func(read func(io.Reader) error) error { return c.source.ReadGPUSamples(ctx, series.ID, read) })
		if err != nil {
			return err
		}
	}
	return nil
}
