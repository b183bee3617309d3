package github

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
)

// ListCap is the most runs that a filtered list returns, however many match.
const ListCap = 1000

// A Run is one attempt's record, and the JSON that it was read from.
// go-github's own type lacks the workflow's path.
type Run struct {
	domain.Record
	Repo domain.Repository
	JSON []byte
}

// UnmarshalJSON takes the run's own repository as its home, since that is the
// one that was asked, whatever it is called by now.
func (r *Run) UnmarshalJSON(data []byte) (err error) {
	var run struct{ Repository domain.Repository }
	if err = json.Unmarshal(data, &run); err == nil {
		r.Repo, r.JSON = run.Repository, slices.Clone(data)
		r.Record, err = decode.Record(data, r.Repo.Name)
	}
	return err
}

// Run returns an attempt of a run, or with 0 its latest.
func (c *Client) Run(ctx context.Context, runID int64, attempt int) (run Run, err error) {
	path := fmt.Sprint("actions/runs/", runID)
	if attempt != 0 {
		path += fmt.Sprint("/attempts/", attempt)
	}
	_, err = c.get(ctx, request{step: domain.StepRun, path: path}, func(body []byte) error {
		if err := json.Unmarshal(body, &run); err != nil || run.RunID == runID && (attempt == 0 || run.Attempt == attempt) {
			return err
		}
		return fmt.Errorf("the reply is about run %d attempt %d", run.RunID, run.Attempt)
	})
	return run, err
}

// A ListedRun holds as much of a run's record as can be read, so that one odd run cannot hide a page of others.
type ListedRun struct{ domain.Record }

// UnmarshalJSON leaves a fault in the record for the run's own pull to report.
func (r *ListedRun) UnmarshalJSON(data []byte) error {
	var run Run
	_ = run.UnmarshalJSON(data)
	r.Record = run.Record
	return nil
}

// A RunPage is one page of a list of runs, newest first.
type RunPage struct {
	Total int         `json:"total_count"`
	Runs  []ListedRun `json:"workflow_runs"`
	// Unchanged means that the page still has the given ETag, and nothing else here is set.
	Unchanged bool   `json:"-"`
	ETag      string `json:"-"`
	More      bool   `json:"-"`
}

// PageSize is the most items that a page of a list holds.
const PageSize = 100

// A RunQuery selects runs of one workflow.
type RunQuery struct {
	Workflow string // its file name
	// First and Last are the seconds of creation, both included. Zero, they select all.
	First, Last   time.Time
	CompletedOnly bool
}

// Runs returns a page of a workflow's runs.
func (c *Client) Runs(ctx context.Context, q RunQuery, page int, etag string) (p RunPage, err error) {
	query := url.Values{"exclude_pull_requests": {"true"}} // Looking them up makes the route slow.
	if !q.First.IsZero() {
		query.Set("created", q.First.UTC().Format(time.RFC3339)+".."+q.Last.UTC().Format(time.RFC3339))
	}
	if q.CompletedOnly {
		query.Set("status", "completed")
	}
	got, err := c.get(ctx, request{step: domain.StepOther, path: pagePath("actions/workflows/"+q.Workflow+"/runs", query, page), etag: etag}, func(body []byte) error {
		p = RunPage{}
		return json.Unmarshal(body, &p)
	})
	p.Unchanged, p.ETag, p.More = got.status == http.StatusNotModified, got.header.Get("ETag"), got.nextPage != 0
	return p, err
}

// PullRequestSweeps returns the sweeps that pull requests from a branch have started.
func (c *Client) PullRequestSweeps(ctx context.Context, branch string) ([]ListedRun, error) {
	return allPages(ctx, c, domain.StepOther, "actions/workflows/"+domain.SweepWorkflow+"/runs",
		url.Values{"event": {"pull_request"}, "branch": {branch}}, func(p RunPage) []ListedRun { return p.Runs })
}

// An Artifact is one upload. go-github's own type lacks the digest.
type Artifact struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	Size      int64     `json:"size_in_bytes"`
	Expired   bool      `json:"expired"`
	Digest    string    `json:"digest"` // empty for old uploads
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Artifacts returns the uploads of all attempts of a run, in no order. GitHub
// promises none, so its pages can overlap: it lists again until none is missing.
func (c *Client) Artifacts(ctx context.Context, runID int64) ([]Artifact, error) {
	type page struct {
		Total     int `json:"total_count"`
		Artifacts []Artifact
	}
	path, byID, total := fmt.Sprintf("actions/runs/%d/artifacts", runID), map[int64]Artifact{}, 0
	for range c.policy.Tries {
		listed, err := allPages(ctx, c, domain.StepList, path, url.Values{}, func(p page) []Artifact { total = p.Total; return p.Artifacts })
		for _, a := range listed {
			byID[a.ID] = a
		}
		if err != nil || len(byID) >= total {
			return slices.Collect(maps.Values(byID)), err
		}
	}
	return nil, &domain.UpstreamError{Step: domain.StepList, Text: fmt.Sprintf("GET %s: only %d of %d artifacts were listed", path, len(byID), total)}
}

// NewestArtifacts returns one page of the uploads of all runs.
func (c *Client) NewestArtifacts(ctx context.Context) ([]Artifact, error) {
	page, err := getJSON[struct{ Artifacts []Artifact }](ctx, c, pagePath("actions/artifacts", url.Values{}, 1))
	return page.Artifacts, err
}

func pagePath(path string, query url.Values, page int) string {
	query.Set("per_page", strconv.Itoa(PageSize))
	query.Set("page", strconv.Itoa(page))
	return path + "?" + query.Encode()
}

func allPages[Page, Item any](ctx context.Context, c *Client, step, path string, query url.Values, itemsOf func(Page) []Item) ([]Item, error) {
	var items []Item
	for number := 1; ; number++ {
		got, err := c.get(ctx, request{step: step, path: pagePath(path, query, number)}, func(body []byte) error {
			var page Page
			if err := json.Unmarshal(body, &page); err != nil {
				return err
			}
			items = append(items, itemsOf(page)...)
			return nil
		})
		if err != nil || got.nextPage <= number {
			return items, err
		}
	}
}
