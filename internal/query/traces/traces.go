// Package traces answers what is asked of the traces of agentic points, from what was derived when they were stored.
package traces

import (
	"context"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"

	"github.com/inferencex/ixw/internal/analysis/tracestats"
	"github.com/inferencex/ixw/internal/decode/tracefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/trace"
	"github.com/inferencex/ixw/internal/store"
)

// A Trace is that of one point. Its methods that take store.Contents can be called after the snapshot that found it.
type Trace struct {
	trace.Summary
	// HasRequests says that there is a request file, or what was derived from one. It may be empty.
	HasRequests bool

	details map[store.Detail]store.Content
}

// Find returns, by point id, the traces of those points of any run that have one. It reads no file.
func Find(ctx context.Context, s *store.Snapshot, pointIDs []int64) (map[int64]*Trace, error) {
	byPoint, err := s.TraceFiles(ctx, pointIDs)
	if err != nil {
		return nil, err
	}
	found := map[int64]*Trace{}
	for id, files := range byPoint {
		found[id] = &Trace{details: map[store.Detail]store.Content{}}
		for _, file := range files {
			found[id].fillFrom(file)
		}
	}
	return found, nil
}

// Of returns the trace of one point, or a domain.ErrNotFound.
func Of(ctx context.Context, s *store.Snapshot, pointID int64) (*Trace, error) {
	found, err := Find(ctx, s, []int64{pointID})
	if err == nil && found[pointID] == nil {
		err = domain.NotFoundf("point %d has no trace", pointID)
	}
	return found[pointID], err
}

// fillFrom takes from a file what the trace still lacks.
func (t *Trace) fillFrom(file *store.DerivedTrace) {
	s := &file.Summary
	t.HasRequests = t.HasRequests || file.Kind == domain.TraceRequests || s.Timeline != nil || s.ISL != nil || s.OSL != nil
	t.Fill(s)
	for name, detail := range file.Details {
		if _, found := t.details[name]; !found {
			t.details[name] = detail
		}
	}
}

// TimelineJSON returns the stored document of the timeline with its requests. Only a trace with a Timeline has it.
func (t *Trace) TimelineJSON() store.Content { return t.details[store.TimelineDetail] }

// LengthsJSON returns the stored document of the timeline's lengths, the arrays isl and osl. Only a trace with a Timeline has it.
func (t *Trace) LengthsJSON() store.Content { return t.details[store.LengthsDetail] }

// EachRequest goes through the timeline by the requests' starts, warm-up and failures included. There can be millions.
func (t *Trace) EachRequest(ctx context.Context, from store.Contents, use func(*trace.Request) error) error {
	if t.Timeline == nil {
		return nil
	}
	document := &watchedReader{Reader: from.ReadContent(ctx, t.TimelineJSON()).From(0)}
	_, err := tracefile.ReadTimeline(document, use)
	if document.err != nil {
		return document.err
	}
	return err
}

// A watchedReader keeps the database's failure, which a parser would blame on the document.
type watchedReader struct {
	io.Reader
	err error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil && err != io.EOF {
		w.err = err
	}
	return n, err
}

// Charts returns the point's server metrics over time, with secrets masked. Without any it returns a domain.ErrNotFound.
func (t *Trace) Charts(ctx context.Context, from store.Contents, p *domain.Point) (*trace.Charts, error) {
	series, hasSeries := t.details[store.SeriesDetail]
	imported, hasImported := t.details[store.ChartsDetail]
	charts := &trace.Charts{}
	var err error
	switch {
	case hasSeries:
		var metrics trace.ServerMetrics
		err = json.UnmarshalRead(from.ReadContent(ctx, series).From(0), &metrics)
		if err == nil {
			charts = tracestats.Chart(&metrics, p.Config.Framework, p.Config.Disagg)
		}
	case hasImported:
		err = json.UnmarshalRead(from.ReadContent(ctx, imported).From(0), charts)
	default:
		return nil, domain.NotFoundf("point %d has no server metrics", p.ID)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the server metrics of point %d: %w", p.ID, err)
	}
	tracestats.Finish(charts)
	return charts, nil
}

// PoolLengths adds up the lengths of traces, and counts those that have any.
func PoolLengths(traces map[int64]*Trace) (pooled trace.Lengths, covered int) {
	var isl, osl []*trace.Sketch
	for _, t := range traces {
		if t.Lengths != (trace.Lengths{}) {
			isl, osl = append(isl, t.Lengths.ISL), append(osl, t.Lengths.OSL)
		}
	}
	return trace.Lengths{ISL: tracestats.MergeSketches(isl), OSL: tracestats.MergeSketches(osl)}, len(isl)
}
