package terminal

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// Runs lists runs, one to a line, and then pulls that have failed.
func Runs(runs []view.GatedRun, failing []store.Job) *Text {
	rows := [][]string{{"RUN", "ATTEMPT", "DATE", "STATUS", "CONCLUSION", "PR", "POINTS", "EVALS", "GATE", "NAME"}}
	for _, r := range runs {
		rows = append(rows, []string{r.ID, strconv.Itoa(r.Attempt), r.Date, string(r.Status), orDash(r.Conclusion), orDash(r.PR),
			strconv.Itoa(r.PointCount), strconv.Itoa(r.EvalCount), orDash(r.Gate), shortened(r.Name, 60)})
	}
	t := &Text{}
	t.Table("", rows)
	if len(failing) > 0 {
		t.Blank()
		t.Linef("The latest failed pulls from GitHub (all: ixw runs jobs)")
		t.out.WriteString(Jobs(failing).String())
	}
	return t
}

// Run shows one run in full. With allRows it lists every row that was not accepted.
func Run(r *view.RunDetail, allRows bool) *Text {
	t := &Text{}
	t.Linef("Run %s: %s", r.ID, shortened(r.Name, 200))
	facts := [][]string{{"Status", string(r.Status)}, {"Date", r.Date}, {"Read as", "attempt " + strconv.Itoa(r.Attempt)},
		{"Results", fmt.Sprintf("%s, %s", domain.Count(r.PointCount, "point"), domain.Count(r.EvalCount, "eval"))}}
	for _, fact := range [][]string{{"Gate", orDash(r.Gate)}, {"Branch", orDash(r.Branch)}, {"Commit", orDash(r.HeadSHA)}, {"Pull request", orDash(r.PR)},
		{"Published by run", orDash(r.MergeRunID)}, {"Publishes run", orDash(r.SourceRunID)}, {"Link", orDash(r.URL)}} {
		if fact[1] != "-" {
			facts = append(facts, fact)
		}
	}
	if r.LastError != nil {
		facts = append(facts, []string{"Last pull failed", *r.LastError})
	}
	if r.AppendOnly {
		facts = append(facts, []string{"Append-only", "it extends its curves"})
	}
	if r.EvalsOnly {
		facts = append(facts, []string{"Evals-only", "it publishes no points"})
	}
	t.Table("  ", facts)
	if r.MissingSource != nil {
		t.missingSource("  ", r.ID, *r.MissingSource)
	}
	if r.SourceDoubt != nil {
		t.sourceDoubt("  ", r.ID, *r.SourceDoubt)
	}

	for _, a := range r.Attempts {
		state := orDash(a.Conclusion)
		if a.Conclusion == nil {
			state = "not completed"
		}
		if a.Withdrawn {
			state += ", withdrawn"
		}
		t.Blank()
		t.Linef("Attempt %d (%s): %s", a.Attempt, state, Counts(a.Report.Counts))
		t.Problems("  ", r.ID, a.Report, allRows)
	}
	if r.Changelog != nil && len(r.Changelog.Entries) > 0 {
		t.Blank()
		t.Linef("Changelog")
		for _, e := range r.Changelog.Entries {
			t.Linef("  %s  %s", strings.Join(e.ConfigKeys, ", "), e.PRLink)
			for line := range strings.Lines(e.Description) {
				t.Linef("    %s", line)
			}
		}
	}
	t.stateChanges(r.StateChanges)
	return t
}

func (t *Text) stateChanges(changes []view.StateChange) {
	if len(changes) == 0 {
		return
	}
	var rows [][]string
	for _, c := range changes {
		what := c.Action
		switch {
		case c.MergeRunID != nil:
			what += " through run " + *c.MergeRunID
		case c.Date != nil:
			what += " as of " + c.Date.Format(time.DateOnly)
		case c.PointID != nil:
			what += " point " + *c.PointID
		case c.RowDigest != nil:
			what += " row " + *c.RowDigest
		case c.Attempt != nil:
			what += " attempt " + strconv.Itoa(*c.Attempt)
		}
		rows = append(rows, []string{c.At.Format(time.RFC3339), what, "by " + c.By, c.Reason})
	}
	t.Blank()
	t.Linef("State changes")
	t.Table("  ", rows)
}
