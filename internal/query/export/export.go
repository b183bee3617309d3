// Package export writes all points or evals of a filter as one flat file, in constant memory.
package export

import (
	"context"
	"io"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// maxMetrics is far above what the producer writes. Metrics are an open set, and every row pays for every column.
const maxMetrics = 2000

// writePoints writes points, newest run first, and returns how many.
func writePoints(ctx context.Context, s *store.Snapshot, sel store.Selection, format Format, out io.Writer) (int, error) {
	stream, err := s.StreamPoints(ctx, sel)
	if err != nil {
		return 0, err
	}
	return write(ctx, stream, format, out, pointColumns, func(p store.ListedPoint) (*point, *domain.Metrics) {
		bare := *p.Point
		bare.Metrics = domain.Metrics{} // Their map would cost more than all the rest.
		return &point{view.PointOf(&bare, p.Current), &p.Result}, &p.Metrics
	})
}

// writeEvals writes evals, newest run first, and returns how many.
func writeEvals(ctx context.Context, s *store.Snapshot, sel store.Selection, format Format, out io.Writer) (int, error) {
	stream, err := s.StreamEvals(ctx, sel)
	if err != nil {
		return 0, err
	}
	return write(ctx, stream, format, out, evalColumns, func(e store.ListedEval) (*eval, *domain.Metrics) {
		return &eval{view.EvalOf(e), &e.Result}, &e.Metrics
	})
}

// write puts the fixed columns first, then the text settings and the metrics that any row has.
// It leaves a failed file unfinished, so that it cannot pass for a whole one.
func write[Stored, Shown any](ctx context.Context, stream *store.Stream[Stored], format Format, out io.Writer,
	fixed []column[Shown], present func(Stored) (Shown, *domain.Metrics)) (rows int, err error) {
	if n := len(stream.Numbers); n > maxMetrics {
		return 0, domain.Invalidf("these results have %d different metrics, and a file takes at most %d: narrow the filter", n, maxMetrics)
	}
	var header []field
	for _, c := range fixed {
		header = append(header, c.field)
	}
	header = withMetrics(withMetrics(header, stream.Labels, text), stream.Numbers, number)

	file, row := format.open(out, header), make([]any, 0, len(header))
	err = stream.Each(ctx, func(stored Stored) error {
		shown, metrics := present(stored)
		row = row[:0]
		for _, c := range fixed {
			row = append(row, c.value(shown))
		}
		for _, name := range stream.Labels {
			row = append(row, orNil(metrics.Labels[name]))
		}
		row = appendNumbers(row, stream.Numbers, metrics)
		rows++
		return file.Write(row)
	})
	if err != nil {
		return rows, err
	}
	return rows, file.Close()
}

// withMetrics adds a column for each name. One that is taken, as an eval's score is, gets the prefix "metric_".
func withMetrics(header []field, names []string, of kind) []field {
	for _, name := range names {
		for own := name; slices.ContainsFunc(header, func(f field) bool { return f.name == name }) || name != own && slices.Contains(names, name); {
			name = "metric_" + name
		}
		header = append(header, field{name, of})
	}
	return header
}

// appendNumbers relies on both lists of names being sorted.
func appendNumbers(row []any, names []string, metrics *domain.Metrics) []any {
	next := 0
	for _, name := range names {
		if next < len(metrics.Names) && metrics.Names[next] == name {
			row, next = append(row, metrics.Values[next]), next+1
		} else {
			row = append(row, nil)
		}
	}
	return row
}
