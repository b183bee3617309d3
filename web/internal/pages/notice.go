package pages

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs/demand"
	"github.com/inferencex/ixw/internal/server"
)

// Seconds after which a page reloads.
const reloadFetching, reloadRunning = 2, 60

// A notice says why there is nothing, or not everything, to show, and what to do.
type notice struct {
	Tone, Title, Text string
	Advice            string
	Command           string
	Links             []link

	// These are the page's, when the notice is all that it has.
	status, reload int
}

type link struct{ Text, URL string }

func (n *notice) page() *page {
	return &page{template: "notice", status: n.status, Title: n.Title, Reload: n.reload, Body: n}
}

func nothingPublished(what string) *notice {
	return &notice{Tone: "info", Title: "No " + what + " are published yet", Text: "This page shows official runs, and none of them has any.",
		Advice: "Add runs from a folder, or with a GitHub token fetch them all:", Command: "ixw ingest FOLDER\nixw sync", Links: []link{{"Recent runs", "/"}}}
}

func problemPage(ctx context.Context, q query, err error) *page {
	n := &notice{Tone: "warn", Text: sentence(err.Error()), Advice: "Correct the address, or search above for a run, config key or image."}
	switch {
	case errors.Is(err, domain.ErrInvalid):
		n.status, n.Title = http.StatusBadRequest, "This address cannot be read"
	case errors.Is(err, domain.ErrNotFound):
		n.status, n.Title = http.StatusNotFound, "Not found"
	default:
		status, message := server.Failure(ctx, err)
		n = &notice{status: status, Tone: "bad", Title: "The page could not be built", Text: sentence(message),
			Advice: "Reload in a moment. The server's log has the cause."}
	}
	if plain := (query{path: q.path}).withAll(q, runParameter).String(); plain != q.String() {
		n.Links = append(n.Links, link{"This page without its options", plain})
	}
	n.Links = append(n.Links, link{"Recent runs", "/"})
	return n.page()
}

// absence explains a run that is not stored. notFound is the store's account of it.
func (r *request) absence(ctx context.Context, id int64, notFound error) (*notice, error) {
	pull, err := r.snapshot.PullState(ctx, id)
	n := &notice{status: http.StatusNotFound, Tone: "warn",
		Links: []link{{"The run on GitHub", fmt.Sprintf("https://github.com/%s/actions/runs/%d", r.Repo, id)}, {"Recent runs", "/"}}}
	merge, _ := r.snapshot.Run(ctx, id) // Its error is notFound, unless only the run's sweep is missing.
	failure := r.unfetched[id]
	cause := demand.FailureOf(failure)
	if cause != demand.Ours && merge == nil {
		n.status = cause.Status()
	}
	missing := id
	if merge != nil {
		missing = merge.Reuses.RunID
	}
	switch {
	case errors.Is(r.snapshot.RefuseErased(ctx, missing), domain.ErrErased):
		n.Title, n.Text = fmt.Sprintf("Run %d was erased", missing), sentence(notFound.Error())
	case merge != nil:
		n.Title, n.Text = fmt.Sprintf("The sweep behind run %d is missing", id), sentence(notFound.Error())
		n.Advice, n.Command = "An operator can add it:", fmt.Sprint("ixw ingest --run ", merge.Reuses.RunID)
		n.Links[1] = link{"The sweep", runChoice{id: merge.Reuses.RunID}.at(inferencePath).String()}
	case cause == demand.StillFetching, errors.Is(failure, context.DeadlineExceeded),
		failure == nil && pull.Wanted() && pull.LastError == "":
		n.status, n.reload, n.Tone = http.StatusAccepted, reloadFetching, "info"
		n.Title, n.Text = fmt.Sprintf("Run %d is being fetched", id), "Its results are on their way from GitHub. A large sweep can take a minute."
		n.Advice = "This page reloads by itself."
	case cause == demand.NoSuchRun:
		n.Title, n.Text = fmt.Sprintf("Run %d is unknown", id), fmt.Sprintf("%s GitHub has no such run in %s either.", sentence(notFound.Error()), r.Repo)
		n.Advice = "Check the id: it is the number after /actions/runs/ in the run's address, and not that of a job or pull request."
	case cause == demand.NotABenchmark:
		n.Title, n.Text = fmt.Sprintf("Run %d is not a benchmark", id), "Its workflow measures nothing."
		n.Advice = "Take the id of the sweep among the pull request's checks."
	case cause == demand.TooLarge, cause == demand.StorageFull:
		n.Title, n.Text = fmt.Sprintf("Run %d cannot be fetched from here", id), sentence(failure.Error())
		n.Advice, n.Command = "An operator can add it:", fmt.Sprint("ixw ingest --run ", id)
	case cause == demand.RateLimited, cause == demand.GitHubFailed:
		n.reload = reloadRunning
		n.Title, n.Text = fmt.Sprintf("Run %d could not be fetched yet", id), sentence(failure.Error())
		n.Advice = "This page tries again in a minute."
	case failure != nil:
		return nil, failure
	default:
		n.Title, n.Text = fmt.Sprintf("Run %d is unknown", id), sentence(notFound.Error())
		n.Advice, n.Command = "Check the id. If it is right, an operator with a GitHub token can add the run:", fmt.Sprint("ixw ingest --run ", id)
	}
	return n, err
}

// condition explains a stored run that has no results, or not all of them. For any other it returns nil.
func (r *request) condition(ctx context.Context, run *domain.Run, attempt *domain.Attempt, empty bool) (*notice, error) {
	pull, err := r.snapshot.PullState(ctx, run.RunID)
	expired := attempt.Report.Expired()
	n := &notice{Tone: "warn", Advice: "Run the sweep again, and open the link of the new run."}
	switch {
	case !attempt.Completed() && empty:
		n.Tone, n.reload, n.Title = "info", reloadRunning, "This run is in progress"
		n.Text, n.Advice = "No job has uploaded results yet.", "This page reloads every minute."
	case !attempt.Completed():
		n.Tone, n.Title = "info", "This run is in progress"
		n.Text, n.Advice = "These are the results so far. Points that look lost may still arrive.", "Reload for more, and decide once it has completed."
	case expired && !empty:
		n.Title, n.Text = "Some results of this run have expired", "GitHub deleted them before they were fetched. The ingest report names them."
	case empty && (expired || pull.Outlived):
		n.Title, n.Text = "The results of this run have expired", "GitHub keeps artifacts for a limited time, and deleted these before they were fetched."
		n.Advice, n.Command = "Run the sweep again or, if somebody has a copy of its artifacts, add that:", "ixw ingest FOLDER"
	case attempt.Conclusion == "cancelled" && empty:
		n.Title, n.Text = "This run was cancelled", "It stopped before any job had uploaded results."
		n.Advice = "A newer commit may have replaced it. Look for a later run, or run the sweep again."
	case attempt.Conclusion == "cancelled":
		n.Title, n.Text = "This run was cancelled", "These are the results that it had uploaded by then."
	case empty:
		n.Title, n.Text = "This run has no results", "It has completed with no benchmark or eval row that can be used."
		n.Advice = "The ingest report lists any rows that failed or were rejected, and the jobs' logs say why."
	default:
		return nil, err
	}
	if attempt.URL != "" {
		n.Links = append(n.Links, link{"The run on GitHub", attempt.URL})
	}
	if run.PR != 0 {
		n.Links = append(n.Links, link{fmt.Sprintf("All runs of pull request #%d", run.PR), query{path: "/"}.with("q", fmt.Sprint("#", run.PR)).String()})
	}
	return n, err
}
