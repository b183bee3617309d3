package mcp

import (
	"context"
	"fmt"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review/signoff"
	"github.com/inferencex/ixw/internal/store"
)

var checkRun = &tool{
	name: "check_run",
	description: "Run the sign-off checks that a maintainer makes before merging a sweep: its coverage, evals, image, changelog and reuse. " +
		"A check that lacks its evidence is not_checked, and says what is missing.",
	own:      []parameter{runParameter},
	required: []string{"run"},
	parts:    []string{"checks"},
	hint:     runHint,
	do: func(ctx context.Context, c call) (*answer, error) {
		id, _, err := c.fetchRun(ctx)
		if err != nil {
			return nil, err
		}
		checked, err := signoff.CheckRun(ctx, c.Cache, c.GitHub, id)
		if err != nil {
			return nil, err
		}
		unchecked := 0
		for _, check := range checked.Checks {
			if check.Result == signoff.NotChecked {
				unchecked++
			}
		}
		run := runEntry(checked.Run)
		a := c.answer("Sign-off: "+checked.Verdict, "verdict", checked.Verdict, "not_checked", unchecked, "run", run.facts)
		a.add(", with %d of %d checks not made.\n%s.", unchecked, len(checked.Checks), run.text)
		list(a, "checks", "Checks", checked.Checks, maxBytes, func(check signoff.Check) entry {
			return entry{text: fmt.Sprintf("%s: %s. %s", check.Name, check.Result, data(check.Reason)),
				facts: object{"name", check.Name, "result", check.Result, "reason", check.Reason}}
		})
		a.suggest("These checks do not judge speed. compare_run does.")
		return a, nil
	},
}

var findRuns = &tool{
	name:        "find_runs",
	description: "Find runs by pull request, branch, commit, config key, gate, status or day. Newest first, each with its gate and worst reason.",
	filters:     query.Runs,
	own:         pageParameters,
	hint:        "Correct that argument, or call with none for the newest runs.",
	do:          reader(readRuns).admitted,
}

func readRuns(ctx context.Context, s *store.Snapshot, c call) (*answer, error) {
	page, err := c.page()
	if err != nil {
		return nil, err
	}
	sel, err := c.filter.Runs()
	if err != nil {
		return nil, err
	}
	found, cursor, err := s.Runs(ctx, sel, page)
	if err != nil {
		return nil, err
	}
	runs, err := view.LoadGatedRuns(ctx, s, found)
	if err != nil {
		return nil, err
	}
	a := c.tally(len(runs), "run", cursor)
	listPage(a, "runs", "Newest first", runs, cursor, gatedRunEntry)
	if len(runs) > 0 {
		a.suggest("compare_run reviews any of them.")
		return a, nil
	}
	a.suggest("Only stored runs are listed. Drop a filter, or give compare_run the id of a run that has just started.")
	return a, c.checkNames(ctx, s)
}

// tally begins the answer that is one page of a list.
func (c call) tally(count int, noun, cursor string) *answer {
	summary := "Found " + domain.Count(count, noun) + "."
	if cursor != "" {
		summary = "Found " + domain.Count(count, noun) + ", and there are more."
	}
	return c.answer(summary, "summary", summary)
}

func gatedRunEntry(r view.GatedRun) entry {
	e := runEntry(r.RunRef)
	e.addPR(r.PR)
	if r.Branch != nil {
		e.add(", branch %s", data(*r.Branch))
	}
	name := clip(r.Name, 120)
	e.add(", %s, %s. Name: %s.", domain.Count(r.PointCount, "point"), domain.Count(r.EvalCount, "eval"), data(name))
	e.set("branch", r.Branch, "point_count", r.PointCount, "eval_count", r.EvalCount, "name", name, "source_run_id", r.SourceRunID, "gate", r.Gate)
	if r.SourceRunID != nil {
		e.add(" It publishes run %s.", *r.SourceRunID)
	}
	if r.Gate != nil {
		e.add("\n  Gate: %s.", *r.Gate)
	}
	if len(r.GateReasons) > 0 {
		e.add(" %s", data(r.GateReasons[0].Text))
		e.set("worst_reason", r.GateReasons[0].Text)
	}
	return e
}
