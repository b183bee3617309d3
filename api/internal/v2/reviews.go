package v2

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/comment"
	"github.com/inferencex/ixw/internal/review/signoff"
	"github.com/inferencex/ixw/internal/review/unstored"
	"github.com/inferencex/ixw/internal/server/replies"
)

// registerReviews adds the routes that a pull request's bot calls.
func (o Options) registerReviews(cached, uncached huma.API) {
	registerWorded(cached, huma.Operation{Method: http.MethodGet, Path: "/runs/{id}/comparison", OperationID: "compare-run",
		Summary: "Compare a run with what was published when it was created"}, o.PublicURL, compareRun, comment.Markdown, (*review.Comparison).Measured)
	registerWorded(cached, huma.Operation{Method: http.MethodGet, Path: "/baselines", OperationID: "get-baseline",
		Summary: "A config key's newest official points and evals"}, o.PublicURL, getBaseline, comment.Baseline, review.MeasuredIn)
	o.takingResults(uncached, huma.Operation{Path: "/comparisons", OperationID: "compare-results",
		Summary: "Compare the results in the body with what is published, and store nothing"}, func(operation huma.Operation) {
		registerWorded(uncached, operation, o.PublicURL, o.compareResults, comment.Markdown, (*review.Comparison).Measured)
	})
	// Not cached, since a comment on GitHub changes the answer and no version of the data.
	register(uncached, huma.Operation{Method: http.MethodGet, Path: "/runs/{id}/checks", OperationID: "check-run",
		Summary: "A run's sign-off checks", Errors: []int{http.StatusBadRequest, http.StatusNotFound}}, o.checkRun)
}

type comparisonInput struct {
	RunPath
	Attempt int `query:"attempt" minimum:"1" maximum:"9999" doc:"Default: the attempt that the run is read as"`
	BaselineOptions
	Wording
}

func compareRun(ctx context.Context, in *comparisonInput) (*review.Comparison, error) {
	request, err := in.request()
	if err != nil {
		return nil, err
	}
	if request.RunID, err = parseRunID("id", in.ID); err != nil {
		return nil, err
	}
	request.Attempt = in.Attempt
	request.Brief = in.isStreamed()
	return review.CompareRun(ctx, replies.Snapshot(ctx), request)
}

type resultsInput struct {
	LabelOptions
	BaselineOptions
	Wording
}

func (Options) compareResults(ctx context.Context, in *resultsInput) (*review.Comparison, error) {
	request, err := in.request()
	if err != nil {
		return nil, err
	}
	request.Brief = in.isStreamed()
	results, err := in.readBody(ctx)
	if err != nil {
		return nil, err
	}
	return unstored.Compare(ctx, replies.Snapshot(ctx), results, request)
}

func (o Options) checkRun(ctx context.Context, in *RunPath) (*signoff.SignOff, error) {
	id, err := parseRunID("id", in.ID)
	if err != nil {
		return nil, err
	}
	return signoff.CheckRun(ctx, o.Cache, o.GitHub, id)
}

type baselineInput struct {
	ConfigKey string `query:"config_key" required:"true" minLength:"1"`
	Date      string `query:"date" doc:"As published at the end of this day, as YYYY-MM-DD. Default: now"`
	Wording
}

func getBaseline(ctx context.Context, in *baselineInput) (*published.KeyBaseline, error) {
	day, err := query.Day("date", in.Date)
	if err == nil {
		err = needText("config_key", in.ConfigKey)
	}
	if err != nil {
		return nil, err
	}
	return published.Baseline(ctx, replies.Snapshot(ctx), strings.TrimSpace(in.ConfigKey), day)
}
