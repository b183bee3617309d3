package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
)

// retention is how long GitHub keeps a public repository's artifacts.
const retention = 90 * day

// A pull is one try at one run.
type pull struct {
	*Source
	api     *github.Client
	runID   int64
	options domain.PullOptions
	outcome *warehouse.Outcome

	attempts []*pulledAttempt  // ascending
	listed   []github.Artifact // oldest first

	// What the pull has cost so far.
	downloadedBytes, keptBytes int64
	rows                       int

	seen     domain.Sighting // zero unless the run has completed
	outlived bool
	source   domain.Reuse
	// recheckWithin, if above 0, asks for another pull, for something that may yet arrive.
	recheckWithin time.Duration
}

// A pulledAttempt is an attempt's record, and the uploads that belong to it.
type pulledAttempt struct {
	github.Run
	uploads     []*upload // one for each name
	extra       []domain.Artifact
	storedNames []string // of the artifacts that the warehouse has for it
	relink      string   // why this pull gives it another source
}

func (a *pulledAttempt) endedAt() time.Time { return cmp.Or(a.UpdatedAt, a.BeganAt()) }

func (p *pull) warnf(format string, args ...any) {
	p.outcome.Warnings = append(p.outcome.Warnings, fmt.Sprintf("run %d: ", p.runID)+fmt.Sprintf(format, args...))
}

func (p *pull) latest() *pulledAttempt { return p.attempts[len(p.attempts)-1] }

func (p *pull) run(ctx context.Context) error {
	for _, step := range []func(context.Context) error{p.list, p.fetchResults, p.fetchConfigs, p.findSource, p.ingest} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	p.resolveDigests(ctx)
	return p.noteAttachments(ctx)
}

// list reads the records first. If the last says "completed", the artifacts listed after it are all there are.
func (p *pull) list(ctx context.Context) error {
	latest, err := p.api.Run(ctx, p.runID, 0)
	if err != nil {
		return err
	}
	if err := p.noteHome(ctx, latest.Repo); err != nil {
		return err
	}
	if latest.Completed() {
		p.seen = domain.Sighting{RunID: p.runID, Attempt: latest.Attempt, UpdatedAt: latest.UpdatedAt}
	}
	if !latest.IsBenchmark() {
		return fmt.Errorf("%w: %q", domain.ErrNotABenchmark, latest.Workflow)
	}
	if p.attempts, err = p.attemptsUpTo(ctx, latest); err != nil {
		return err
	}
	if latest.Conclusion == "skipped" && latest.Attempt == 1 {
		return nil
	}
	artifacts, err := p.api.Artifacts(ctx, p.runID)
	if err != nil {
		return err
	}
	if latest.Completed() && slices.ContainsFunc(artifacts, func(a github.Artifact) bool { return a.CreatedAt.After(latest.UpdatedAt) }) {
		// A re-run may have begun between the two requests.
		if again, err := p.api.Run(ctx, p.runID, 0); err != nil || again.Attempt != latest.Attempt {
			return cmp.Or(err, errors.New("a new attempt began during the pull"))
		}
	}
	p.outlived = latest.Completed() && len(artifacts) == 0 && time.Since(latest.CreatedAt) > retention
	p.assign(artifacts)
	return nil
}

// attemptsUpTo returns all attempts of a run, asking only for those that are not stored as completed.
func (p *pull) attemptsUpTo(ctx context.Context, latest github.Run) ([]*pulledAttempt, error) {
	stored, err := p.storedAttempts(ctx, latest.RunID)
	if err != nil {
		return nil, err
	}
	var attempts []*pulledAttempt
	for number := 1; number <= latest.Attempt; number++ {
		attempt, known := &pulledAttempt{Run: latest}, domain.Record{}
		if i := slices.IndexFunc(stored, func(a *store.StoredAttempt) bool { return a.Record.Attempt == number }); i >= 0 {
			known = stored[i].Record
			for _, a := range stored[i].Artifacts {
				attempt.storedNames = append(attempt.storedNames, a.Name)
			}
		}
		if number < latest.Attempt && known.Completed() && !known.StandIn {
			attempt.Run = github.Run{Record: known}
		} else if number < latest.Attempt {
			if attempt.Run, err = p.api.Run(ctx, latest.RunID, number); github.IsGone(err) {
				continue // Its artifacts go to a neighbour.
			} else if err != nil {
				return nil, err
			}
		}
		// GitHub forgets a run's pull request when that moves on.
		attempt.CreatedAt, attempt.PR, attempt.Partial = latest.CreatedAt, cmp.Or(attempt.PR, known.PR), !attempt.Completed()
		if attempt.Record == known {
			attempt.JSON = nil // Only the parts that nothing reads can differ.
		}
		attempts = append(attempts, attempt)
	}
	return attempts, nil
}

func (p *pull) storedAttempts(ctx context.Context, runID int64) (attempts []*store.StoredAttempt, err error) {
	err = p.store.Read(ctx, func(s *store.Snapshot) error { attempts, err = s.StoredAttempts(ctx, runID); return err })
	return attempts, err
}

// assign gives each artifact of results to its attempt. Of one name the newest counts.
func (p *pull) assign(artifacts []github.Artifact) {
	slices.SortFunc(artifacts, func(a, b github.Artifact) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	p.listed = artifacts
	for _, a := range artifacts {
		u := newUpload(a)
		if !mayHoldResults(u.Name) {
			if decode.IsJSON(a.Name) && decode.Classify(u.Name) == decode.Unknown {
				p.warnf("ignored %.200q: no results file has such a name", a.Name)
			}
			continue
		}
		owner := p.ownerOf(a)
		owner.uploads = append(slices.DeleteFunc(owner.uploads, func(old *upload) bool { return old.Name == u.Name }), u)
	}
}

// ownerOf returns the last attempt that had begun when an artifact was uploaded, since no artifact names its attempt.
func (p *pull) ownerOf(a github.Artifact) *pulledAttempt {
	owner := p.attempts[0]
	for _, attempt := range p.attempts {
		if !attempt.StartedAt.After(a.CreatedAt) {
			owner = attempt
		}
	}
	return owner
}

func (p *pull) ingest(ctx context.Context) error {
	var recordBytes int
	for _, attempt := range p.attempts {
		recordBytes += len(attempt.JSON)
	}
	if err := p.charge(ctx, int64(recordBytes)); err != nil {
		return err
	}
	for _, attempt := range p.attempts {
		artifacts := attempt.artifacts()
		if attempt.JSON != nil {
			artifacts = append(artifacts, decode.Read(domain.Artifact{Name: decode.RunFile, Files: []domain.File{domain.NewFile("", attempt.JSON)}}))
		}
		publish := p.options.Publish
		if attempt != p.latest() || attempt.Partial {
			publish = nil
		}
		submission := warehouse.Prepare(attempt.Record, artifacts)
		submission.Relink = attempt.relink
		ingested, err := warehouse.Ingest(ctx, p.store, submission, publish)
		if err != nil {
			return err
		}
		for _, a := range ingested {
			// An artifact that has expired since a folder brought it is no loss.
			a.Ignored = slices.DeleteFunc(a.Ignored, func(problem domain.Problem) bool { return problem.Outcome == domain.Rejected })
			p.outcome.Attempts = append(p.outcome.Attempts, a)
		}
		p.source = ingested[0].Run.Reuses
	}
	return nil
}

// artifacts returns one artifact for each name. The attempt's own upload beats a bundled copy.
func (a *pulledAttempt) artifacts() []*decode.Artifact {
	var own, bundled []*decode.Artifact
	for _, u := range a.uploads {
		if u.Name == decode.ReuseBundle {
			bundled = append(bundled, u.contents...)
		} else {
			own = append(own, u.contents...)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(decode.ReadAll(a.extra), own, bundled), func(artifact *decode.Artifact) bool {
		repeated := seen[artifact.Name]
		seen[artifact.Name] = true
		return repeated
	})
}

func (p *pull) decodedArtifacts() (all []*decode.Artifact) {
	for _, attempt := range p.attempts {
		for _, u := range attempt.uploads {
			all = append(all, u.contents...)
		}
	}
	return all
}
