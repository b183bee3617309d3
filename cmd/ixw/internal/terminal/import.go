package terminal

import (
	"strconv"

	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/domain"
)

// Reconciliation sets an import's source against what the warehouse holds of it.
func Reconciliation(r *incumbent.Reconciliation) *Text {
	t := &Text{}
	t.Linef("Imported %s from %s: %d new or changed.", domain.Count(r.Attempts, "attempt"), r.Source, r.Changed)
	t.Blank()
	row := func(table string, n incumbent.Tally) []string {
		cells := []string{table}
		for _, count := range []int{n.Source, n.Stored, n.Corrected, n.Held, n.Superseded, n.Failed, n.Rejected, n.Missing} {
			cells = append(cells, strconv.Itoa(count))
		}
		return cells
	}
	t.Table("  ", [][]string{{"", "source", "stored", "corrected", "held", "superseded", "failed", "rejected", "missing"},
		row(incumbent.Benchmarks, r.Benchmarks), row(incumbent.Evals, r.Evals)})
	t.Blank()
	for _, c := range []struct {
		kind incumbent.Correction
		text string
	}{
		{incumbent.GPUCount, "the GPU count was not that of the deployment"},
		{incumbent.NotDisagg, "a single node was labelled disaggregated"},
		{incumbent.SinglePool, "one server across nodes had an empty decode pool"},
	} {
		if n := r.Corrections[c.kind]; n > 0 {
			t.Linef("Corrected %s: %s.", domain.Count(n, "row"), c.text)
		}
	}
	if r.Logs+r.Samples > 0 {
		t.Linef("Copied %s and the samples of %s.", domain.Count(r.Logs, "log"), domain.Count(r.Samples, "eval"))
	}
	if r.Traces+r.GPUSeries > 0 {
		t.Linef("Copied %s and %d series of GPU readings.", domain.Count(r.Traces, "trace"), r.GPUSeries)
	}
	t.Unknown("", r.Unknown)
	t.someOf("No longer in the source, and still published here (see 'ixw runs withdraw'):", r.Gone)
	t.someOf("Published here, and not in the source (see 'ixw runs withdraw --point'):", r.OnlyHere)
	t.someOf("Not in the source, and so not published here (see 'ixw runs show'):", r.LeftOut)
	t.someOf("Not as in the source:", r.Warnings)
	t.someOf("Not imported:", r.Problems)
	switch missing := r.Benchmarks.Missing + r.Evals.Missing; {
	case r.Agrees():
		t.Linef("Every row of the source is accounted for.")
	case r.Complete():
		t.Linef("The warehouse and the source differ, as listed above.")
	case missing > 0:
		t.Linef("The warehouse lacks %s: their run is listed above, or is not in workflow_runs.", domain.Count(missing, "row"))
	}
	return t
}

func (t *Text) someOf(heading string, lines []string) {
	const most = 20
	if len(lines) > 0 {
		t.Linef("%s", heading)
	}
	for _, line := range lines[:min(len(lines), most)] {
		t.Linef("  %s", line)
	}
	if len(lines) > most {
		t.Linef("  and %d more, which --json lists", len(lines)-most)
	}
}
