//go:build faults

package gates_test

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/review/alerts"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/warehouse"
)

func (b *bench) replay(path string) {
	file, err := os.Open(path)
	b.must(err)
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	b.must(err)
	var folders []f.Files
	models := map[string]bool{}
	for lines := json.NewDecoder(text); lines.More(); {
		var run struct {
			ID        int64
			CreatedAt string `json:"created_at"`
			Rows      []f.J
		}
		b.must(lines.Decode(&run))
		folders = append(folders, f.Files{"run.json": f.Official(run.ID, run.CreatedAt), f.Benchmarks: run.Rows})
		for _, row := range run.Rows {
			models[fmt.Sprint(row["infmax_model_prefix"])] = true
		}
	}
	for model := range models { // A name that is known already is refused.
		_, _ = warehouse.AddToCatalog(b.Context(), b.writer, catalog.Addition{Kind: domain.ModelName, Key: model}, "test")
	}
	b.ingest(folders...)
}

// A measuredLine is one line of one run, by concurrency.
type measuredLine struct {
	runID       int64
	throughputs map[int]float64
}

// over is the median log ratio to the level of other runs, or NaN with fewer than three points in common.
func (l measuredLine) over(others []measuredLine) float64 {
	var ratios []float64
	for conc, value := range l.throughputs {
		var level []float64
		for _, other := range others {
			if v, found := other.throughputs[conc]; found {
				level = append(level, v)
			}
		}
		if len(level) > 0 {
			ratios = append(ratios, math.Log(value/analysis.Median(level)))
		}
	}
	if len(ratios) < 3 {
		return math.NaN()
	}
	return analysis.Median(ratios)
}

// A lastingFall is known from hindsight: the first run at a level that is 5% or more below the one before.
type lastingFall struct {
	curve domain.Curve
	runID int64
}

func (b *bench) lastingFalls() (falls []lastingFall) {
	b.read(func(ctx context.Context, s *store.Snapshot) error {
		stacks, err := s.History(ctx, store.CurveSet{})
		for curve, stack := range stacks {
			lines := map[domain.Shape][]measuredLine{}
			for _, layer := range slices.Backward(stack) {
				for _, line := range domain.Lines(layer.Points) {
					measured := measuredLine{runID: layer.Run.RunID, throughputs: map[int]float64{}}
					for _, p := range line.Points {
						measured.throughputs[p.Conc] = p.Throughput()
					}
					lines[line.Shape] = append(lines[line.Shape], measured)
				}
			}
			for _, runs := range lines {
				for i := 2; i < len(runs)-2; i++ {
					now, later := runs[i].over(runs[max(0, i-3):i]), runs[i].over(runs[i+1:min(len(runs), i+4)])
					if now-later <= -0.05 && math.Abs(later) <= 0.03 && runs[i].over(runs[i-1:i]) <= -0.03 {
						falls = append(falls, lastingFall{curve: curve, runID: runs[i].runID})
					}
				}
			}
		}
		return err
	})
	return falls
}

// stoodAt reports whether an alert was open after a run. In these histories a later run has a higher id.
func stoodAt(a alerts.Alert, runID int64) bool {
	opened, _ := strconv.ParseInt(a.RunID, 10, 64)
	if a.ResolvedByRunID == nil {
		return opened <= runID
	}
	resolved, _ := strconv.ParseInt(*a.ResolvedByRunID, 10, 64)
	return opened <= runID && runID < resolved
}

func TestTheLastingFallsOfAReplayedHistoryHaveAlerts(t *testing.T) {
	for name, knownMisses := range map[string][]string{
		"inferencex-2025-12": nil,
		// An alert follows the verdict, which does not call this line regressed or mixed.
		"atom-2026": {"atomdeepseekr10528mtp3 mi355x atom fp8 mtp 1024/1024 in run 26050231461"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.replay(f.Shared(t, "data/history/"+name+".ndjson.gz"))
			others := b.alerts()
			all := slices.Clone(others)
			var missed []string
			for _, fall := range b.lastingFalls() {
				i := slices.IndexFunc(all, func(a alerts.Alert) bool {
					return a.Kind == domain.Regression && strings.HasPrefix(a.Text, fall.curve.Label()+",") && stoodAt(a, fall.runID)
				})
				if i < 0 {
					missed = append(missed, fmt.Sprint(fall.curve.Label(), " in run ", fall.runID))
					continue
				}
				t.Logf("the fall in run %d has the alert of run %s: %s", fall.runID, all[i].RunID, all[i].Text)
				others = slices.DeleteFunc(others, func(a alerts.Alert) bool { return a.ID == all[i].ID && a.RunID == fmt.Sprint(fall.runID) })
			}
			if !slices.Equal(missed, knownMisses) {
				t.Errorf("the falls without an alert are %q, want %q", missed, knownMisses)
			}
			counts := map[string]int{}
			for _, a := range others {
				counts[a.Kind+" "+a.State]++
			}
			t.Log("other alerts:", counts)
		})
	}
}
