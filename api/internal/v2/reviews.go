package v2

import (
	"context"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inferencex/ixw/internal/published"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/store"
)

// registerReviews adds the routes that a pull request's bot calls.
func (o Options) registerReviews(cached, _ huma.API) {
	get(cached, "/runs/{id}/comparison", "compare-run", "Compare a run with what was published when it was created", compareRun)
	get(cached, "/baselines", "get-baseline", "A config key's newest official points and evals", getBaseline)
}

type comparisonInput struct {
	RunPath
	Attempt int `query:"attempt" minimum:"1" maximum:"9999" doc:"Default: the attempt that the run is read as"`
	BaselineOptions
	Format string `query:"format" enum:"json"`
}

func compareRun(ctx context.Context, s *store.Snapshot, in *comparisonInput) (*review.Comparison, error) {
	request, err := in.request()
	if err != nil {
		return nil, err
	}
	if request.RunID, err = parseRunID("id", in.ID); err != nil {
		return nil, err
	}
	request.Attempt = in.Attempt
	return review.CompareRun(ctx, s, request)
}

type baselineInput struct {
	ConfigKey string `query:"config_key" required:"true" minLength:"1"`
	Date      string `query:"date" doc:"As published at the end of this day, as YYYY-MM-DD. Default: now"`
}

func getBaseline(ctx context.Context, s *store.Snapshot, in *baselineInput) (*published.KeyBaseline, error) {
	day, err := parseDay("date", in.Date)
	if err == nil {
		err = needText("config_key", in.ConfigKey)
	}
	if err != nil {
		return nil, err
	}
	return published.Baseline(ctx, s, strings.TrimSpace(in.ConfigKey), day)
}
