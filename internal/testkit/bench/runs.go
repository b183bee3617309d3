package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/testkit/corpus"
)

const benchmarkFile = "results_bmk/agg_bmk.json"

type row = map[string]any

// runFolders are a corpus on disk. They also write new runs that repeat their newest ones.
type runFolders struct {
	runs    []corpusRun // oldest first
	scratch string
	written int
}

type corpusRun struct {
	dir       string
	ID        int64     `json:"id"`
	CreatedAt time.Time `json:"created_at"`
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	return nil
}

func openCorpus(dir, scratch string) (*runFolders, error) {
	records, _ := fs.Glob(os.DirFS(dir), "*/run.json")
	c := &runFolders{scratch: scratch}
	for _, record := range records {
		run := corpusRun{dir: filepath.Join(dir, filepath.Dir(record))}
		if err := readJSON(filepath.Join(dir, record), &run); err != nil {
			return nil, err
		}
		c.runs = append(c.runs, run)
	}
	if len(c.runs) == 0 {
		return nil, fmt.Errorf("%s has no run folders", dir)
	}
	slices.SortFunc(c.runs, func(a, b corpusRun) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return c, nil
}

// newest returns the benchmark rows of the newest runs that have any, newest first.
func (c *runFolders) newest(runs int) (found [][]row, err error) {
	for _, run := range slices.Backward(c.runs) {
		var rows []row
		if err := readJSON(filepath.Join(run.dir, benchmarkFile), &rows); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if len(rows) > 0 {
			found = append(found, rows)
		}
		if len(found) == runs {
			break
		}
	}
	if len(found) == 0 {
		return nil, errors.New("no run has " + benchmarkFile)
	}
	return found, nil
}

// distinct returns up to n rows, no two of one point.
func distinct(runs [][]row, n int) (rows []row) {
	seen := map[string]bool{}
	for _, r := range slices.Concat(runs...) {
		point := maps.Clone(r)
		maps.DeleteFunc(point, func(name string, _ any) bool { return isMetric(name) || name == "image" })
		if key := fmt.Sprint(point); !seen[key] && len(rows) < n {
			seen[key], rows = true, append(rows, r)
		}
	}
	return rows
}

func isMetric(name string) bool {
	return slices.ContainsFunc([]string{"tput_per_gpu", "_itl", "_e2el", "_tpot", "_ttft", "_intvty", "_power_w", "_token"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// write makes a run that is newer than all before it. Its numbers differ a little, so that its file is new too.
func (c *runFolders) write(rows []row, official bool) (run corpusRun, err error) {
	c.written++
	run = corpusRun{ID: 7e12 + int64(c.written), CreatedAt: c.runs[len(c.runs)-1].CreatedAt.Add(time.Duration(c.written) * time.Minute)}
	run.dir = filepath.Join(c.scratch, fmt.Sprint(run.ID))
	record := row{"id": run.ID, "run_attempt": 1, "name": "Benchmark", "path": ".github/workflows/run-sweep.yml", "event": "pull_request",
		"head_branch": "topic", "status": "completed", "conclusion": "success", "created_at": run.CreatedAt, "run_started_at": run.CreatedAt}
	if official {
		record["event"], record["head_branch"] = "push", "main"
	}
	varied := make([]row, len(rows))
	for i, r := range rows {
		varied[i] = maps.Clone(r)
		for name, value := range r {
			if number, isNumber := value.(float64); isNumber && isMetric(name) {
				varied[i][name] = number * (1 + float64(c.written)/1e5)
			}
		}
	}
	return run, errors.Join(corpus.WriteJSON(filepath.Join(run.dir, "run.json"), record), corpus.WriteJSON(filepath.Join(run.dir, benchmarkFile), varied))
}
