package signoff

import (
	"context"

	"github.com/inferencex/ixw/internal/decode/recipe"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
)

// Evidence is everything that the checks of one run depend on.
type Evidence struct {
	run     *domain.Run
	attempt *domain.Attempt
	points  []*domain.Point
	evals   []*domain.Eval
	// kept is what stays published beside an append-only run's own points.
	kept []*domain.Point

	names      *catalog.Catalog
	recipes    []recipe.Recipe // at the run's commit
	thresholds *domain.Thresholds
	published  []domain.Standing // other runs' curves of the same models

	// Both are nil unless GitHub was asked.
	pullRequest *domain.PullRequest
	githubErr   error
}

// Load gathers what the warehouse knows of a run, or for a merge run of its source.
func Load(ctx context.Context, s *store.Snapshot, runID int64) (*Evidence, error) {
	run, err := s.MeasuringRun(ctx, runID)
	if err != nil {
		return nil, s.ExplainAbsence(ctx, runID, err)
	}
	e := &Evidence{run: run}
	if e.attempt, err = s.Attempt(ctx, run.RunID, run.Attempt); err != nil {
		return nil, err
	}
	if e.points, e.evals, err = s.Results(ctx, run.RunID, run.Attempt); err != nil {
		return nil, err
	}
	if e.names, err = s.Catalog(ctx); err != nil {
		return nil, err
	}
	if e.thresholds, err = s.Thresholds(ctx, run); err != nil {
		return nil, err
	}
	masters, err := s.Masters(ctx, run)
	if err != nil {
		return nil, err
	}
	e.recipes = masters.Recipes
	return e, e.loadPublished(ctx, s)
}

func (e *Evidence) loadPublished(ctx context.Context, s *store.Snapshot) (err error) {
	if len(e.points) == 0 {
		return nil
	}
	own := domain.ByCurve(e.points)
	var models store.CurveSet
	for curve := range own {
		models.Models = append(models.Models, curve.Model)
	}
	// A sweep is signed off at its merge, which for an unofficial one is still to come.
	atMerge := store.Moment{Without: e.run.RunID}
	if e.run.Status == domain.Official {
		atMerge.Day = e.run.Midnight()
	}
	if e.published, err = s.Standings(ctx, models, atMerge); err != nil || !e.run.AppendOnly {
		return err
	}
	baselines, err := s.Stacks(ctx, models, store.Moment{Before: e.run})
	for curve, baseline := range baselines {
		if points := own[curve]; points != nil {
			e.kept = append(e.kept, append(domain.Stack{{Run: e.run, Points: points}}, baseline...).Points()[len(points):]...)
		} else {
			e.kept = append(e.kept, baseline.Points()...)
		}
	}
	return err
}

// AskGitHub adds what only GitHub knows. With nil, or if GitHub does not answer, the checks that need it say so.
func (e *Evidence) AskGitHub(ctx context.Context, github GitHub) {
	if github == nil || e.run.OfficialByItself() {
		return
	}
	pr, err := github.PullRequest(ctx, e.run.Record)
	if e.githubErr = err; err == nil {
		e.pullRequest = &pr
	}
}
