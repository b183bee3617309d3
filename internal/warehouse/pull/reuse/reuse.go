// Package reuse finds the sweep that a merge run publishes, when the run does
// not say so itself. It retraces the producer's own steps from the merged pull
// request, as things stood when the merge run started.
package reuse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
)

// A NoSource says why a merge run's source was not found.
type NoSource struct {
	Reason string
	// Asked is whether anything shows that a reuse was meant at all.
	Asked bool
}

func (n *NoSource) Error() string { return n.Reason }

// A Finder looks for sources.
type Finder struct {
	GitHub *github.Client
	// Attempts returns a run's records, ascending, or none if the run is unknown.
	Attempts func(ctx context.Context, runID int64) ([]domain.Record, error)
}

// A Choice is a merge run's source, and what that rests on.
type Choice struct {
	Source domain.Reuse
	// Provisional marks what follows from the pull request's commands, before the producer has reported.
	Provisional bool
	// Doubt tells of a later command that was passed over.
	Doubt string
}

// Choose returns the attempt that merge publishes. With a *NoSource, the rest of the Choice still holds.
func (f Finder) Choose(ctx context.Context, merge domain.Record) (Choice, error) {
	pulls, err := f.GitHub.PullRequestsOf(ctx, merge.HeadSHA)
	if err != nil && !github.IsGone(err) {
		return Choice{}, err
	}
	pulls = slices.DeleteFunc(pulls, func(pr *gogithub.PullRequest) bool { return pr.GetMergedAt().IsZero() })
	if len(pulls) != 1 {
		return Choice{}, &NoSource{Reason: fmt.Sprintf("its commit belongs to %d merged pull requests, not to one", len(pulls))}
	}
	pr := pulls[0]
	comments, err := f.GitHub.Comments(ctx, pr.GetNumber())
	if err != nil {
		return Choice{}, err
	}
	if report := reportIn(comments, merge.RunID); report.RunID != 0 {
		return f.Follow(ctx, merge, pr.GetNumber(), report)
	}

	counts, passedOver, err := lastCommand(ctx, f.GitHub, comments, merge.BeganAt())
	if err != nil {
		return Choice{}, err
	}
	choice := Choice{Provisional: true}
	choice.Source, err = f.obey(ctx, merge, pr, counts)
	if passedOver == nil || err == nil && (passedOver.runID == choice.Source.RunID || passedOver.text == counts.text) {
		return choice, err
	}
	choice.Doubt = fmt.Sprintf("a later command was passed over: %s by %.60s on pull request %d, of whom GitHub did not say whether they may write",
		passedOver.text, passedOver.login, pr.GetNumber())
	return choice, err
}

// Follow returns the attempt that a report on a pull request names, or a *NoSource.
func (f Finder) Follow(ctx context.Context, merge domain.Record, pr int, report Report) (Choice, error) {
	source, err := f.namedSweep(ctx, report.RunID, merge.BeganAt())
	return Choice{Source: linkTo(source, pr)}, err
}

func (f Finder) obey(ctx context.Context, merge domain.Record, pr *gogithub.PullRequest, c *command) (domain.Reuse, error) {
	var source domain.Record
	var err error
	switch label := forbiddingLabel(pr); {
	case c == nil:
		err = &NoSource{Reason: fmt.Sprintf("no collaborator asked for a reuse on pull request %d before the merge", pr.GetNumber())}
	case label != "":
		err = noSourcef("the label %s of pull request %d forbids a reuse", label, pr.GetNumber())
	case c.runID != 0:
		source, err = f.namedSweep(ctx, c.runID, merge.BeganAt())
	default:
		source, err = f.newestSweep(ctx, pr, merge.BeganAt())
	}
	return linkTo(source, pr.GetNumber()), err
}

func linkTo(source domain.Record, pr int) domain.Reuse {
	return domain.Reuse{RunID: source.RunID, Attempt: source.Attempt, PR: pr, HeadSHA: source.HeadSHA, URL: source.URL}
}

func forbiddingLabel(pr *gogithub.PullRequest) string {
	for _, label := range pr.Labels {
		if name := label.GetName(); name == "evals-only" || name == "agentx-fast" {
			return name
		}
	}
	return ""
}

func noSourcef(format string, args ...any) error {
	return &NoSource{fmt.Sprintf(format, args...), true}
}

// attemptAt returns a run's last attempt to have begun by then, or the zero Record.
func (f Finder) attemptAt(ctx context.Context, runID int64, at time.Time) (last domain.Record, err error) {
	attempts, err := f.Attempts(ctx, runID)
	for _, attempt := range attempts {
		if !attempt.BeganAt().After(at) {
			last = attempt
		}
	}
	return last, err
}

// namedSweep does not ask whose commit the run tested: the producer also
// reuses another pull request's sweep, and a manual run for an outside contributor.
func (f Finder) namedSweep(ctx context.Context, runID int64, start time.Time) (domain.Record, error) {
	source, err := f.attemptAt(ctx, runID, start)
	isSweep := source.WorkflowFile() == domain.SweepWorkflow && source.Event == "pull_request" || source.WorkflowFile() == domain.ManualWorkflow
	switch {
	case err != nil:
	case source.RunID == 0:
		err = noSourcef("the named run %d is unknown, or began after the merge", runID)
	case !isSweep:
		err = noSourcef("the named run %d is neither a pull request's sweep nor a manual test", runID)
	case !source.Completed() || !slices.Contains([]string{"success", "failure", "cancelled"}, source.Conclusion):
		err = noSourcef("the named run %d did not run to an end (%s)", runID, cmp.Or(source.Conclusion, source.Progress))
	}
	return source, err
}

func (f Finder) newestSweep(ctx context.Context, pr *gogithub.PullRequest, start time.Time) (domain.Record, error) {
	commits, err := f.GitHub.Commits(ctx, pr.GetNumber())
	if err != nil {
		return domain.Record{}, err
	}
	sweeps, err := f.GitHub.PullRequestSweeps(ctx, pr.GetHead().GetRef())
	if err != nil {
		return domain.Record{}, err
	}
	var successes []domain.Record
	for _, sweep := range sweeps {
		if sweep.CreatedAt.After(start) || !slices.ContainsFunc(commits, func(c *gogithub.RepositoryCommit) bool { return c.GetSHA() == sweep.HeadSHA }) {
			continue
		}
		source := sweep.Record
		if source.StartedAt.After(start) { // It has been re-run since.
			if source, err = f.attemptAt(ctx, sweep.RunID, start); err != nil {
				return source, err
			}
		}
		if source.Conclusion == "success" {
			successes = append(successes, source)
		}
	}
	// One that changed after the merge began was probably still running then, so it is the last resort.
	slices.SortFunc(successes, func(a, b domain.Record) int {
		return cmp.Or(domain.CompareBool(a.UpdatedAt.After(start), b.UpdatedAt.After(start)), b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(b.RunID, a.RunID))
	})
	for _, source := range successes {
		artifacts, err := f.GitHub.Artifacts(ctx, source.RunID)
		if err != nil || slices.ContainsFunc(artifacts, func(a github.Artifact) bool { return hadResults(a, start) }) {
			return source, err
		}
	}
	return domain.Record{}, noSourcef("pull request %d had no successful sweep with results", pr.GetNumber())
}

// hadResults reports whether an artifact is one of results, and was there to be downloaded at a time.
func hadResults(a github.Artifact, at time.Time) bool {
	isResults := a.Name == "results_bmk" || a.Name == "eval_results_all" || strings.HasPrefix(a.Name, "bmk_agentic_")
	return isResults && !a.CreatedAt.After(at) && (!a.Expired || a.ExpiresAt.After(at) && a.ExpiresAt.Before(time.Now()))
}
