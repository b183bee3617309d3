package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inferencex/ixw/ingest/internal/github"
	"github.com/inferencex/ixw/ingest/internal/reuse"
	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
)

// retention is how long GitHub keeps a public repository's artifacts.
const retention = 90 * 24 * time.Hour

// A pull is one try at one run.
type pull struct {
	*GitHub
	api     *github.Client
	runID   int64
	options PullOptions
	outcome *Outcome

	attempts  []*pulledAttempt // ascending
	keptBytes int64

	whole         domain.Sighting
	outlived      bool
	sourceID      int64
	sourceAttempt int
}

// A pulledAttempt is an attempt's record, and the uploads that belong to it.
type pulledAttempt struct {
	github.Run
	uploads []*upload // one for each name
	extra   []domain.Artifact
}

func (p *pull) latest() *pulledAttempt { return p.attempts[len(p.attempts)-1] }

func (p *pull) run(ctx context.Context) error {
	for _, step := range []func(context.Context) error{p.list, p.fetchResults, p.fetchConfigs, p.findSource, p.ingest} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	p.resolveDigests(ctx)
	return nil
}

// list reads the records first. If the last says "completed", the artifacts listed after it are all there are.
func (p *pull) list(ctx context.Context) error {
	latest, err := p.api.Run(ctx, p.runID, 0)
	if err != nil {
		return err
	}
	if !latest.IsBenchmark() {
		return fmt.Errorf("%w: %q", domain.ErrNotABenchmark, latest.Workflow)
	}
	records, err := p.records(ctx, latest)
	if err != nil {
		return err
	}
	p.attempts = nil
	for _, record := range records {
		p.attempts = append(p.attempts, &pulledAttempt{Run: record})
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

// records returns all attempts up to latest, asking only for those that are not stored as completed.
func (p *pull) records(ctx context.Context, latest github.Run) ([]github.Run, error) {
	stored, err := p.storedRecords(ctx, latest.RunID)
	if err != nil {
		return nil, err
	}
	var records []github.Run
	for number := 1; number <= latest.Attempt; number++ {
		var known domain.Record
		if i := slices.IndexFunc(stored, func(r domain.Record) bool { return r.Attempt == number && !r.StandIn }); i >= 0 {
			known = stored[i]
		}
		record := latest
		if number < latest.Attempt && known.Completed() {
			record = github.Run{Record: known}
		} else if number < latest.Attempt {
			if record, err = p.api.Run(ctx, latest.RunID, number); github.IsGone(err) {
				continue // Its artifacts go to a neighbour.
			} else if err != nil {
				return nil, err
			}
		}
		// GitHub forgets a run's pull request when that moves on.
		record.CreatedAt, record.PR, record.Partial = latest.CreatedAt, cmp.Or(record.PR, known.PR), !record.Completed()
		records = append(records, record)
	}
	return records, nil
}

func (p *pull) storedRecords(ctx context.Context, runID int64) (records []domain.Record, err error) {
	err = p.store.Read(ctx, func(s *store.Snapshot) error {
		attempts, err := s.StoredAttempts(ctx, runID)
		for _, a := range attempts {
			records = append(records, a.Record)
		}
		return err
	})
	return records, err
}

// assign gives each artifact to the last attempt that had begun when it was
// uploaded, since no artifact names its attempt. Of one name the newest counts.
func (p *pull) assign(artifacts []github.Artifact) {
	slices.SortFunc(artifacts, func(a, b github.Artifact) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	for _, a := range artifacts {
		if !mayHoldResults(a.Name) {
			continue
		}
		owner := p.attempts[0]
		for _, attempt := range p.attempts {
			if !attempt.StartedAt.After(a.CreatedAt) {
				owner = attempt
			}
		}
		owner.uploads = append(slices.DeleteFunc(owner.uploads, func(old *upload) bool { return old.Name == a.Name }), &upload{Artifact: a})
	}
}

// findSource looks for the sweep of a merge run that does not name one itself.
func (p *pull) findSource(ctx context.Context) error {
	merge, hasChangelog := p.latest(), false
	for _, a := range p.decodedArtifacts() {
		if a.HasResults && !decode.DescribesRun(a.Name) || a.Reuse.RunID != 0 {
			return nil
		}
		hasChangelog = hasChangelog || decode.IsChangelog(a.Name)
	}
	if !merge.IsPushToMain() || !merge.Completed() || !hasChangelog {
		return nil
	}
	// A link that has been found stays, since comments can be edited.
	var linked bool
	err := p.store.Read(ctx, func(s *store.Snapshot) error {
		run, err := s.Run(ctx, p.runID)
		linked = err == nil && run.Reuses.RunID != 0
		return err
	})
	if linked || err != nil && !errors.Is(err, domain.ErrNotFound) {
		return err
	}
	source, err := reuse.Finder{GitHub: p.api, Attempts: p.recordsOf}.Source(ctx, merge.Record)
	none, isNone := errors.AsType[*reuse.NoSource](err)
	switch {
	case err == nil:
		merge.extra = append(merge.extra, decode.ReuseArtifact(source, ""))
	case !isNone:
		return err
	case none.Asked || merge.Conclusion == "success": // Otherwise it is a sweep whose jobs all failed.
		merge.extra = append(merge.extra, decode.ReuseArtifact(domain.Reuse{}, none.Reason))
		p.outcome.NoSource = true
	}
	return nil
}

// recordsOf falls back on the warehouse for a run that GitHub has deleted.
func (p *pull) recordsOf(ctx context.Context, runID int64) ([]domain.Record, error) {
	latest, err := p.api.Run(ctx, runID, 0)
	if github.IsGone(err) {
		return p.storedRecords(ctx, runID)
	}
	if err != nil {
		return nil, err
	}
	runs, err := p.records(ctx, latest)
	records := make([]domain.Record, len(runs))
	for i, run := range runs {
		records[i] = run.Record
	}
	return records, err
}

func (p *pull) ingest(ctx context.Context) error {
	for _, attempt := range p.attempts {
		artifacts := attempt.artifacts()
		if attempt.JSON != nil {
			artifacts = append(artifacts, domain.Artifact{Name: decode.RunFile, Files: []domain.File{domain.NewFile("", attempt.JSON)}})
		}
		publish := p.options.Publish
		if attempt != p.latest() || attempt.Partial {
			publish = nil
		}
		if err := p.charge(ctx, int64(len(attempt.JSON))); err != nil {
			return err
		}
		ingested, err := warehouse.Ingest(ctx, p.store, warehouse.Prepare(attempt.Record, artifacts), publish)
		if err != nil {
			return err
		}
		for _, a := range ingested {
			// An artifact that has expired since a folder brought it is no loss.
			a.Ignored = slices.DeleteFunc(a.Ignored, func(problem domain.Problem) bool { return problem.Outcome == domain.Rejected })
			p.outcome.Attempts = append(p.outcome.Attempts, a)
		}
		p.sourceID, p.sourceAttempt = ingested[0].Run.Reuses.RunID, ingested[0].Run.Reuses.Attempt
	}
	if latest := p.latest(); latest.Completed() {
		p.whole = domain.Sighting{RunID: p.runID, Attempt: latest.Attempt, UpdatedAt: latest.UpdatedAt}
	}
	return nil
}

// artifacts returns one artifact for each name. The attempt's own upload beats a bundled copy.
func (a *pulledAttempt) artifacts() []domain.Artifact {
	var own, bundled []domain.Artifact
	for _, u := range a.uploads {
		for _, content := range u.contents {
			if u.Name == decode.ReuseBundle {
				bundled = append(bundled, content.Artifact)
			} else {
				own = append(own, content.Artifact)
			}
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(a.extra, own, bundled), func(artifact domain.Artifact) bool {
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
