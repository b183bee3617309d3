package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// The table in docs/methods.md is this test's output, so it cannot outlive the methods.
func TestTheMeasuredTableIsCurrent(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingestPaths(withOneImageForNone(t, f.Shared(t, "data/runs")))
	var table strings.Builder
	for _, trial := range []struct {
		name   string
		factor float64
	}{{"as measured", 1}, {"throughput cut by 5%", 0.95}, {"throughput cut by 10%", 0.9}} {
		var curves []review.CurveComparison
		counts := map[string]int{}
		err := w.store.Read(t.Context(), func(s *store.Snapshot) (err error) {
			curves, err = repeatedCurves(t.Context(), s, trial.factor)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, curve := range curves {
			counts[curve.Gate]++
			for rule, alarms := range alarmsOn(curve) {
				if alarms {
					counts[rule]++
				}
			}
		}
		fmt.Fprintf(&table, "| %s | %d |", trial.name, len(curves))
		for _, column := range []string{"pass", "warn", "fail", "ixw", "any point", "median"} {
			fmt.Fprintf(&table, " %.0f%% |", 100*float64(counts[column])/float64(len(curves)))
		}
		table.WriteString("\n")
	}
	doc, err := os.ReadFile(f.InRepo("docs/methods.md"))
	if err != nil || !strings.Contains(string(doc), table.String()) {
		t.Errorf("docs/methods.md lacks these rows (%v):\n%s", err, &table)
	}
}

// withOneImageForNone copies the benchmark rows of real runs. The nightly ones name no image, and so would repeat none.
func withOneImageForNone(t *testing.T, runs string) string {
	t.Helper()
	read := func(path string, into any) {
		if text, err := os.ReadFile(filepath.Join(runs, path)); err != nil || json.Unmarshal(text, into) != nil {
			t.Fatalf("cannot read %s: %v", path, err)
		}
	}
	paths, _ := fs.Glob(os.DirFS(runs), "*/"+f.Benchmarks)
	copied := Files{}
	for _, path := range paths {
		var rows []J
		var record json.RawMessage
		recordPath := strings.TrimSuffix(path, f.Benchmarks) + "run.json"
		read(path, &rows)
		read(recordPath, &record)
		for i, row := range rows {
			rows[i] = f.With(J{"image": "unrecorded"}, f.With(row))
		}
		copied[path], copied[recordPath] = rows, record
	}
	return copied.Write(t)
}

// alarmsOn tells which rules say that a curve's throughput fell.
func alarmsOn(curve review.CurveComparison) map[string]bool {
	alarms := map[string]bool{}
	for _, line := range curve.Lines {
		var deltas []float64
		for _, p := range line.Points {
			if delta := p.Metrics[domain.Throughput].DeltaPct; delta != nil {
				deltas = append(deltas, *delta)
			}
		}
		if slices.Sort(deltas); len(deltas) > 0 {
			alarms["ixw"] = alarms["ixw"] || line.Verdict == "regressed" || line.Verdict == "mixed"
			alarms["any point"] = alarms["any point"] || deltas[0] < -5
			alarms["median"] = alarms["median"] || (deltas[len(deltas)/2]+deltas[(len(deltas)-1)/2])/2 < -5
		}
	}
	return alarms
}

// repeatedCurves compares every run with its throughput scaled, and keeps the curves that repeat their baseline's image within a week.
func repeatedCurves(ctx context.Context, s *store.Snapshot, factor float64) (curves []review.CurveComparison, err error) {
	runs, _, err := s.Runs(ctx, store.RunSelection{}, store.Page{Limit: 1000})
	if err != nil {
		return nil, err
	}
	for _, run := range slices.DeleteFunc(runs, func(r *domain.Run) bool { return r.Points == 0 }) {
		points, _, err := s.Results(ctx, run.RunID, run.Attempt)
		if err != nil {
			return nil, err
		}
		for _, p := range points {
			p.Metrics.Values[slices.Index(p.Metrics.Names, domain.Throughput)] *= factor
		}
		c, err := review.CompareUnstored(ctx, s, domain.Derived{Run: run, Attempts: []domain.Attempt{{Record: run.Record}}, Points: points}, review.Request{})
		if err != nil {
			return nil, err
		}
		for _, curve := range c.Curves {
			if repeatsItsImage(curve) && curve.Baseline.Date >= run.DatedAt.AddDate(0, 0, -7).Format(time.DateOnly) {
				curves = append(curves, curve)
			}
		}
	}
	return curves, nil
}

func repeatsItsImage(curve review.CurveComparison) (repeats bool) {
	for _, line := range curve.Lines {
		if slices.ContainsFunc(line.Points, func(p review.PointComparison) bool { return p.Status == review.Matched }) {
			if repeats = line.Image != nil && line.BaselineImage != nil && line.Image.Ref == line.BaselineImage.Ref; !repeats {
				return false
			}
		}
	}
	return repeats
}
