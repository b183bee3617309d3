package query

import (
	"time"

	"github.com/inferencex/ixw/internal/store"
)

type runSelection = store.RunSelection

// runRules are the parameters of runs. A row added here is on REST and on the command line.
var runRules = []rule[runSelection]{
	{Parameter{Name: "id"}, // Only GraphQL takes several, and one has its own route.
		set(func(s *runSelection) *[]int64 { return &s.IDs }, parseRunID)},
	{Parameter{Name: "status", Lists: Runs, Choices: []string{"official", "unofficial", "withdrawn"}, Doc: "Only runs of this status"},
		set(func(s *runSelection) *[]string { return &s.Statuses }, parseWord[string])},
	{Parameter{Name: "gate", Lists: Runs, Choices: []string{"pass", "warn", "pending", "fail"}, Doc: "Only runs with this gate"},
		set(func(s *runSelection) *[]string { return &s.Gates }, parseWord[string])},
	{Parameter{Name: "pr", Lists: Runs, Number: true, Hint: "N", Doc: "Only runs of this pull request"},
		set(func(s *runSelection) *[]int { return &s.PRs }, parseNumber)},
	{Parameter{Name: "branch", Lists: Runs, Doc: "Only runs of this branch"},
		set(func(s *runSelection) *[]string { return &s.Branches }, parseText)},
	{Parameter{Name: "head_sha", Lists: Runs, Doc: "Only runs of this commit, or its first digits"},
		setOne(func(s *runSelection) *string { return &s.HeadSHA }, parseWord[string])},
	{Parameter{Name: "config_key", Lists: Runs, Doc: "Only runs with a point or eval of this config key"},
		set(func(s *runSelection) *[]string { return &s.ConfigKeys }, parseText)},
	{Parameter{Name: "from", Lists: Runs, Hint: "DATE", Doc: firstDay},
		setOne(func(s *runSelection) *time.Time { return &s.From }, parseLimitDay)},
	{Parameter{Name: "to", Lists: Runs, Hint: "DATE", Doc: lastDay},
		setOne(func(s *runSelection) *time.Time { return &s.To }, parseLimitDay)},
}

// Runs resolves a filter of runs.
func (f Filter) Runs() (store.RunSelection, error) {
	var sel store.RunSelection
	err := apply(runRules, f, nil, &sel)
	return sel, err
}
