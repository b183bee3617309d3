// Package incumbent understands the rows of the database that ixw replaces.
//
// An import stores each attempt's rows, as they are, in one file of its run.
// This package spells them as the producer would have, less what the incumbent
// made up, so that one decoder reads both and a better correction needs no new import.
package incumbent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/inferencex/ixw/internal/domain"
)

// File is the reserved name of an attempt's rows. Each line is one row, with the name
// of its table in "table" and, for a result, its row of configs in "config". Runs come first.
const File = "imported.jsonl"

// The tables of results.
const (
	Benchmarks = "benchmark_results"
	Evals      = "eval_results"
)

// An Attempt is what a File says.
type Attempt struct {
	// Record has the times of whatever published the attempt, which may be a merge run.
	Record    domain.Record
	Changelog *domain.Changelog
	Jobs      []domain.JobCount
	Results   []Result
	Warnings  []string

	run     run // the last row of workflow_runs, which hides any before it
	dataset string
}

// Read reads a File. It returns what it could read beside any error, or nil if the run itself is unusable.
func Read(data []byte) (*Attempt, error) {
	a := &Attempt{}
	var failures []error
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if err := a.readLine(number, line); err != nil {
			failures = append(failures, fmt.Errorf("line %d: %w", number, err))
		}
	}
	if a.Record.RunID == 0 {
		return nil, errors.Join(append(failures, errors.New("there is no usable row of workflow_runs"))...)
	}
	a.applyAppendOnly()
	return a, errors.Join(failures...)
}

func (a *Attempt) readLine(number int, line []byte) error {
	var head struct {
		Table string `json:"table"`
		Run   int64  `json:"workflow_run_id"`
	}
	if err := json.Unmarshal(line, &head); err != nil {
		return err
	}
	// A run's unknown attempt counts as its first, unless that is on record too.
	switch hidden := head.Run != a.run.ID; {
	case head.Table == "workflow_runs":
		return a.readRun(line)
	case head.Table == Benchmarks, head.Table == Evals:
		a.Results = append(a.Results, a.readResult(number, line, head.Table == Evals, hidden))
	case hidden:
	case head.Table == "run_datasets":
		return a.readDataset(line)
	case head.Table == "run_stats":
		return a.readJobCount(line)
	case head.Table == "changelog_entries":
		return a.readChangelogEntry(line)
	}
	return nil
}

func (a *Attempt) readDataset(line []byte) error {
	var row struct {
		Slug string `json:"dataset_slug"`
	}
	err := json.Unmarshal(line, &row)
	a.dataset = row.Slug
	return err
}

func (a *Attempt) readJobCount(line []byte) error {
	var row struct {
		Hardware  string `json:"hardware"`
		Succeeded uint32 `json:"n_success"`
		Total     uint32 `json:"total"`
	}
	if err := json.Unmarshal(line, &row); err != nil {
		return err
	}
	a.Jobs = append(a.Jobs, domain.JobCount{Hardware: row.Hardware, Succeeded: int(row.Succeeded), Total: int(row.Total)})
	return nil
}
