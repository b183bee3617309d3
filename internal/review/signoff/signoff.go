// Package signoff answers the questions that a maintainer asks before merging a sweep.
//
// It works in three steps, so that no database snapshot stays open while GitHub
// is asked: Load, then Evidence.AskGitHub, then the pure Evidence.Judge.
package signoff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// The results of a check.
const (
	Fail       = "fail"
	Warn       = "warn"
	Pass       = "pass"
	NotChecked = "not_checked"
)

// A SignOff is all the checks of one run.
type SignOff struct {
	Run     view.RunRef `json:"run"`
	Verdict string      `json:"verdict" enum:"pass,warn,fail,not_checked" doc:"The worst result other than not_checked, unless there is no other"`
	Checks  []Check     `json:"checks"`
}

// A Check is one question and its answer.
type Check struct {
	Name   string `json:"name" enum:"sweep,coverage,evals,image,upstream_image,engine_first,changelog,reuse"`
	Result string `json:"result" enum:"pass,warn,fail,not_checked"`
	Reason string `json:"reason" doc:"What was found or, on not_checked, which evidence is missing"`
}

// A Reader lends a snapshot, as a store or the server's cache does.
type Reader interface {
	Read(context.Context, func(*store.Snapshot) error) error
}

// GitHub knows what the warehouse does not store of a pull request.
type GitHub interface {
	PullRequest(context.Context, domain.Record) (domain.PullRequest, error)
}

// CheckRun takes all three steps. github may be nil.
func CheckRun(ctx context.Context, s Reader, github GitHub, runID int64) (*SignOff, error) {
	var evidence *Evidence
	err := s.Read(ctx, func(snapshot *store.Snapshot) (err error) {
		evidence, err = Load(ctx, snapshot, runID)
		return err
	})
	if err != nil {
		return nil, err
	}
	evidence.AskGitHub(ctx, github)
	return evidence.Judge(), nil
}

// Judge runs the checks.
func (e *Evidence) Judge() *SignOff {
	s := &SignOff{Run: view.RunRefOf(e.run)}
	var all findings
	for _, check := range []struct {
		name  string
		judge func() finding
	}{
		{"sweep", e.checkSweep}, {"coverage", e.checkCoverage}, {"evals", e.checkEvals}, {"image", e.checkImage},
		{"upstream_image", e.checkUpstreamImage}, {"engine_first", e.checkEngineFirst}, {"changelog", e.checkChangelog}, {"reuse", e.checkReuse},
	} {
		f := check.judge()
		s.Checks, all = append(s.Checks, Check{check.name, f.result, f.reason}), append(all, f)
	}
	s.Verdict = all.worst(Fail, Warn, Pass, NotChecked)
	return s
}

type finding struct{ result, reason string }

func found(result, format string, args ...any) finding {
	return finding{result, fmt.Sprintf(format, args...)}
}

// findings are what stands in the way of one check's passing.
type findings []finding

// addFor adds a finding about some things, if there are any. format has one verb, for their list.
func (f *findings) addFor(things []string, result, format string) {
	if len(things) > 0 {
		*f = append(*f, found(result, format, listOf(things)))
	}
}

func (f findings) worst(order ...string) string {
	return slices.MinFunc(f, func(a, b finding) int { return slices.Index(order, a.result) - slices.Index(order, b.result) }).result
}

// or gives all the reasons under the worst result, or with no findings a pass. A check that is made in part does not pass.
func (f findings) or(format string, args ...any) finding {
	if len(f) == 0 {
		return found(Pass, format, args...)
	}
	reasons := make([]string, len(f))
	for i, one := range f {
		reasons[i] = one.reason
	}
	return finding{f.worst(Fail, Warn, NotChecked), strings.Join(reasons, " ")}
}

// listOf names the first few distinct things.
func listOf(things []string) string {
	const most = 5
	seen := map[string]bool{}
	distinct := slices.DeleteFunc(slices.Clone(things), func(thing string) bool {
		repeated := seen[thing]
		seen[thing] = true
		return repeated
	})
	if len(distinct) > most {
		return fmt.Sprintf("%s; and %d more", strings.Join(distinct[:most], "; "), len(distinct)-most)
	}
	return strings.Join(distinct, "; ")
}
