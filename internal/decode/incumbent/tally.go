package incumbent

import "github.com/inferencex/ixw/internal/domain"

// A Tally says what has become of the rows of one table. Source is the sum of the other counts.
type Tally struct {
	Source int `json:"source"`
	// Stored rows are in the warehouse under their ids, as they were or else corrected.
	Stored    int `json:"stored"`
	Corrected int `json:"corrected"`
	Held      int `json:"held"`
	// Superseded rows repeat a result that is there under another id.
	Superseded int `json:"superseded"`
	Failed     int `json:"failed"`
	Rejected   int `json:"rejected"`
	Missing    int `json:"missing"`
}

// A Reconciliation sets the source's rows against what is read back from the warehouse.
type Reconciliation struct {
	Source string `json:"source"`
	// Attempts counts those that are stored, and Changed those among them that had anything new.
	Attempts int `json:"attempts"`
	Changed  int `json:"changed"`

	Benchmarks  Tally                `json:"benchmark_results"`
	Evals       Tally                `json:"eval_results"`
	Corrections map[Correction]int   `json:"corrections"`
	Unknown     []domain.UnknownName `json:"unknown"`
	// Logs and Samples count the files that were copied this time.
	Logs    int `json:"logs"`
	Samples int `json:"samples"`
	// Traces and GPUSeries likewise count what was copied of agentic traces and GPU readings.
	Traces    int `json:"traces"`
	GPUSeries int `json:"gpu_series"`

	// Problems are the rows and attempts that are not in the warehouse, and why.
	Problems []string `json:"problems"`
	// Warnings are the rows that lost a value on the way: to another row, to their run's day, or for being unreadable.
	Warnings []string `json:"warnings"`
	// Gone lists the published attempts that an earlier import brought and the source no longer has.
	Gone []string `json:"gone"`
	// OnlyHere lists the published results that the source lacks, of attempts that it has.
	OnlyHere []string `json:"only_here"`
	// LeftOut lists the attempts that are not published because the source lacks them.
	LeftOut []string `json:"left_out"`
}

// Complete reports whether nothing was lost.
func (r *Reconciliation) Complete() bool {
	return len(r.Problems)+r.Benchmarks.Missing+r.Evals.Missing == 0
}

// Agrees reports whether the warehouse also publishes the source's values, and no others.
func (r *Reconciliation) Agrees() bool {
	return r.Complete() && len(r.Warnings)+len(r.Gone)+len(r.OnlyHere) == 0
}

// Count enters a row. stored is the warehouse's result with its id, or nil, and outcome what the attempt's report says of it.
func (r *Reconciliation) Count(row Result, stored *domain.Result, outcome domain.Outcome) {
	t := r.tallyOf(row)
	switch {
	case outcome == domain.Failed:
		t.Failed++
	case outcome == domain.Rejected:
		t.Rejected++
	case stored == nil && outcome == domain.Superseded:
		t.Superseded++
	case stored == nil:
		return
	case stored.Held:
		t.Held++
	case row.Correction(stored.Config) != "":
		t.Corrected++
		r.Corrections[row.Correction(stored.Config)]++
	default:
		t.Stored++
	}
	t.Missing--
}

// Disregard takes the rows of an erased run out of the count.
func (r *Reconciliation) Disregard(rows []Result) {
	for _, row := range rows {
		r.tallyOf(row).Source--
		r.tallyOf(row).Missing--
	}
}

func (r *Reconciliation) tallyOf(row Result) *Tally {
	if row.IsEval {
		return &r.Evals
	}
	return &r.Benchmarks
}
