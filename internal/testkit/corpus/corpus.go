// Package corpus writes run folders in the sizes and mix of InferenceX's results of July 2026: at 80,000 rows,
// about 800 runs of nine models and 2,000 configs. The numbers are invented, and say nothing about any model or chip.
package corpus

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// Model has every recipe, and runs on Day. The GraphQL examples ask about it.
	Model = "dsr1"
	// Day has a run of ten of Model's recipes.
	Day = "2025-10-28"

	usualRows, usualDays = 80_000, 280
	firstRunID           = 800_000_000_001
)

var lastDay = time.Date(2026, time.July, 5, 0, 0, 0, 0, time.UTC)

// A sweep is a run that is yet to be measured.
type sweep struct {
	at      time.Time
	recipes []recipe
	// landmark sweeps leave nothing to chance: they have digests, evals and an outlier.
	landmark bool
}

// Write fills a folder with runs of about so many benchmark rows, and at least its landmarks. The same number gives the same files.
func Write(dir string, rows int) error {
	var writers errgroup.Group
	writers.SetLimit(runtime.GOMAXPROCS(0))
	random := seeded()
	for i, s := range schedule(random, rows) {
		id := firstRunID + int64(i)
		for name, content := range s.files(random, id) {
			writers.Go(func() error { return WriteJSON(filepath.Join(dir, fmt.Sprint(id), name), content) })
		}
	}
	return writers.Wait()
}

// WriteJSON writes one file, and makes its folder.
func WriteJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}

// schedule spreads more rows over both more days and more runs in a day.
func schedule(random *rand.Rand, rows int) []sweep {
	offered := recipesByModel(random)
	sweeps := landmarks(offered[Model])
	left := rows
	for _, s := range sweeps {
		left -= s.rows()
	}
	span := usualDays * 24 * float64(time.Hour) * math.Sqrt(float64(rows)/usualRows)
	for left > 0 {
		model := models[random.IntN(len(models))]
		s := sweep{at: lastDay.Add(-time.Duration(random.Float64() * span)).Truncate(time.Second)}
		for _, i := range random.Perm(len(offered[model]))[:sweepSize(random)] {
			s.recipes = append(s.recipes, offered[model][i])
		}
		sweeps = append(sweeps, s)
		left -= s.rows()
	}
	slices.SortStableFunc(sweeps, func(a, b sweep) int { return a.at.Compare(b.at) })
	return sweeps
}

// sweepSize returns a number of recipes. Most pull requests change one.
func sweepSize(random *rand.Rand) int {
	switch percent := random.IntN(100); {
	case percent < 62:
		return 1
	case percent < 77:
		return 2
	case percent < 87:
		return 4
	case percent < 95:
		return 10
	}
	return 24
}

// landmarks are the runs that a corpus of any size has, so that each GraphQL example has an answer.
func landmarks(ofModel []recipe) []sweep {
	var asked, others []recipe
	for _, r := range ofModel {
		if r.hardware == "b200" && (r.framework == "sglang" || r.framework == "dynamo-sglang" && r.precision == "fp8") {
			asked = append(asked, r)
		} else {
			others = append(others, r)
		}
	}
	noon := func(year int, month time.Month, day int) time.Time {
		return time.Date(year, month, day, 12, 0, 0, 0, time.UTC)
	}
	agentic := recipe{model: "qwen3.5", engine: engine{"b200", "sglang", "fp8"}, spec: "none", speed: 1, agentic: true}
	return []sweep{
		{at: noon(2025, time.October, 28), recipes: slices.Concat(asked, others[:10-len(asked)]), landmark: true},
		{at: noon(2026, time.February, 20), recipes: asked, landmark: true},
		{at: noon(2026, time.April, 20), recipes: asked, landmark: true},
		{at: noon(2026, time.July, 5), recipes: append(slices.Clone(asked), agentic), landmark: true},
	}
}

func (s sweep) rows() (rows int) {
	for _, r := range s.recipes {
		rows += len(r.jobs())
	}
	return rows
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(2026, 7)) }
