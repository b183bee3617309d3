package v1

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs/demand"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

// fetchFirst has unknown runs fetched before the reply's snapshot is taken. With no fetcher it does nothing.
func fetchFirst(fetcher *demand.Fetcher) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		if fetcher == nil {
			return next
		}
		return refusing(func(c echo.Context) error {
			list, _ := parseRunList(c.QueryParam("runId")) // The route reports a bad one.
			var ids []int64
			for _, text := range list {
				id, _, err := domain.ParseRunReference(text)
				if err != nil {
					break // The route stops at this one too.
				}
				ids = append(ids, id)
			}
			if err := fetcher.Ensure(c.Request().Context(), ids); err != nil {
				return refuseFetch(c, err)
			}
			return next(c)
		})
	}
}

// refuseFetch returns the refusal for a failed fetch, or err if the fault is ours.
func refuseFetch(c echo.Context, err error) error {
	refused := fetchRefusal(err)
	if refused == nil {
		return err
	}
	replies.SetRetryAfter(c.Response().Header(), err)
	return refused
}

// fetchRefusal words a failed fetch as the dashboard expects, or returns nil if the fault is ours.
func fetchRefusal(err error) *refusal {
	failed, found := errors.AsType[*demand.RunError](err)
	if !found {
		if errors.Is(err, demand.ErrTooMany) {
			return badRequest("runId: " + err.Error())
		}
		return nil
	}
	id := view.ID(failed.RunID)
	failure := demand.FailureOf(err)
	refused := &refusal{status: failure.Status(), RunID: id, Message: err.Error()}
	switch failure {
	case demand.Ours:
		return nil
	case demand.NoSuchRun:
		return runNotFound(id)
	case demand.NotABenchmark:
		return noResults(id)
	case demand.StorageFull:
		refused.Code = "STORAGE_LIMIT"
	case demand.TooLarge:
		refused.Code = "RUN_TOO_LARGE"
	case demand.StillFetching:
		refused.Code, refused.Message = "RUN_BEING_FETCHED", "Run "+id+" is still being fetched; retry shortly"
	case demand.RateLimited:
		refused.Message = "GitHub API rate limit exceeded; retry later"
	case demand.GitHubFailed:
		refused.Code, refused.Message = "GITHUB_UNAVAILABLE", "GitHub is unavailable: "+err.Error()
		return cmp.Or(githubsOwn(id, err), refused)
	}
	return refused
}

// githubsOwn passes on the status with which GitHub refused a run or a download, as the dashboard expects. Else it returns nil.
func githubsOwn(id string, err error) *refusal {
	upstream, found := errors.AsType[*domain.UpstreamError](err)
	switch {
	case !found || upstream.Status < http.StatusBadRequest:
		return nil
	case upstream.Step == domain.StepRun:
		return &refusal{status: upstream.Status, Message: fmt.Sprintf("GitHub API error for runId %s: %s", id, http.StatusText(upstream.Status))}
	case upstream.Step == domain.StepDownload:
		return &refusal{status: upstream.Status, Message: "Artifact download failed: " + http.StatusText(upstream.Status)}
	}
	return nil
}

func runNotFound(id string) *refusal {
	return &refusal{status: http.StatusNotFound, Code: "RUN_NOT_FOUND", RunID: id, Message: "Workflow run " + id + " was not found"}
}

func noResults(id string) *refusal {
	return &refusal{status: http.StatusNotFound, Code: "NO_RESULTS", RunID: id, Message: "Run " + id + " produced no benchmark or evaluation results"}
}

// explainEmpty says why a stored run has nothing to show.
func explainEmpty(ctx context.Context, s *store.Snapshot, id string, run *domain.Run) error {
	attempts, err := s.Attempts(ctx, run.RunID)
	if err != nil {
		return err
	}
	pull, err := s.PullState(ctx, run.RunID)
	expired := pull.Outlived
	for _, attempt := range attempts {
		expired = expired || attempt.Report.Expired()
	}
	switch {
	case err != nil:
		return err
	case expired:
		return &refusal{status: http.StatusGone, Code: "ARTIFACTS_EXPIRED", RunID: id, Message: "The result artifacts of run " + id + " have expired"}
	case run.Completed():
		return noResults(id)
	}
	return &refusal{status: http.StatusNotFound, Code: "RUN_IN_PROGRESS", RunID: id, Message: "Run " + id + " has not uploaded results yet"}
}
