package decode

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// MaxAttempt is far above GitHub's own limit on re-runs.
const MaxAttempt = 9999

var statuses = []string{"completed", "in_progress", "queued", "requested", "waiting", "pending", "action_required"}

// Record is RecordAt for a home repository of which only the name is known, as "owner/name".
func Record(data []byte, homeRepo string) (domain.Record, error) {
	return RecordAt(data, domain.Home{Name: homeRepo})
}

// RecordAt reads GitHub's workflow run object. Only the runs of home publish by themselves.
func RecordAt(data []byte, home domain.Home) (domain.Record, error) {
	f, err := parseFields(mendText(asUTF8(data)))
	if err != nil {
		return domain.Record{}, err
	}
	if delivered := f.object("workflow_run"); delivered != nil && !f.has("id") { // a webhook's or an Actions event's payload
		f = &fields{own: delivered}
	}
	if f.has("databaseid") || f.has("createdat") {
		return domain.Record{}, errors.New("this is the output of gh run view, which lacks the workflow's path and repository: use gh api repos/OWNER/REPO/actions/runs/ID")
	}
	r := domain.Record{
		RunID: f.runID("id"), Attempt: f.attempt("run_attempt"), Name: f.freeText("name"),
		Workflow: f.text("path"), Event: f.lower("event"), Progress: f.lower("status"), Conclusion: f.lower("conclusion"),
		Branch: f.freeText("head_branch"), HeadSHA: f.lower("head_sha"), Fork: isFork(f, home),
		CreatedAt: f.moment("created_at"), StartedAt: f.moment("run_started_at"), UpdatedAt: f.moment("updated_at"),
	}
	r.URL, _, _ = strings.Cut(f.text("html_url"), "/attempts/")
	if r.Progress == "" && r.Conclusion != "" {
		r.Progress = "completed"
	}
	if r.Conclusion != "" && !slices.Contains(statuses, r.Progress) { // A misspelt "completed" would leave the run pending for good.
		f.failf("status is %q, expected completed, since the run has a conclusion", r.Progress)
	}
	if r.Event == "pull_request" {
		r.PR = ownPullRequest(f, r)
	}
	if r.CreatedAt.IsZero() {
		f.failf("created_at is missing")
	}
	return r, f.err
}

// freeText reads a title or branch. Anyone chooses those, so a long one is cut instead of costing the run.
func (f *fields) freeText(key string) string {
	text := strings.TrimSpace(string(f.get(key).unquoted()))
	return strings.ToValidUTF8(text[:min(len(text), int(limits.Text.Max))], "")
}

var repoInURL = regexp.MustCompile(`([^/]+/[^/]+)/actions/runs/`)

// repository reads what an object says of one, which may be nothing.
func (f *fields) repository(path ...string) domain.Repository {
	id, _ := f.get(append(path, "id")...).whole(domain.MaxID)
	return domain.Repository{ID: id, Name: f.text(append(path, "full_name")...)}
}

func (f *fields) ownRepository() domain.Repository {
	repo := f.repository("repository")
	if match := repoInURL.FindStringSubmatch(f.text("html_url")); match != nil {
		repo.Name = cmp.Or(repo.Name, match[1])
	}
	return repo
}

// isFork covers a run in any other repository than home, and a pull request from one.
func isFork(f *fields, home domain.Home) bool {
	repo, head := f.ownRepository(), f.repository("head_repository")
	if repo == (domain.Repository{}) {
		return home.Excludes(head)
	}
	return home.Excludes(repo) || domain.Home{ID: repo.ID, Name: repo.Name}.Excludes(head)
}

// ownPullRequest picks among pull_requests, which lists all that are open with the run's
// branch or commit: also a fork's, and one from that branch into another than main.
func ownPullRequest(run *fields, r domain.Record) (number int) {
	repo, best := run.ownRepository(), -1
	for _, item := range run.get("pull_requests").items() {
		pr := run.own.parser.fields(item)
		base, branch := pr.repository("base", "repo"), pr.text("head", "ref")
		_, base.Name, _ = strings.Cut(pr.text("base", "repo", "url"), "/repos/")
		if (domain.Home{ID: repo.ID, Name: repo.Name}).Excludes(base) || branch != "" && branch != r.Branch {
			continue
		}
		fit := 0
		if pr.text("head", "sha") == r.HeadSHA {
			fit += 2
		}
		if pr.text("base", "ref") == "main" {
			fit++
		}
		if fit > best {
			number, best = pr.count("number", 0), fit
		}
	}
	return number
}

func (f *fields) runID(key string) int64 {
	id, isWhole := f.get(key).whole(domain.MaxID)
	if !isWhole || id == 0 {
		f.failf("%s is %s, expected a run id", key, f.get(key))
	}
	return id
}

func (f *fields) attempt(key string) int {
	n := f.count(key, 1)
	if n > MaxAttempt {
		f.failf("%s is %d, expected at most %d", key, n, MaxAttempt)
	}
	return max(n, 1)
}

func (f *fields) moment(key string) time.Time {
	text := f.text(key)
	if text == "" {
		return time.Time{}
	}
	t, err := domain.ParseMoment(text)
	if err != nil {
		f.failf("%s: %w", key, err)
	}
	return t
}

// RecordJSON spells a record as GitHub would, but for what runstate.Remarks holds.
func RecordJSON(r domain.Record) []byte {
	data, _ := json.MarshalIndent(struct { // Nothing here can fail.
		ID         int64     `json:"id"`
		Attempt    int       `json:"run_attempt"`
		Name       string    `json:"name"`
		Path       string    `json:"path,omitempty"`
		Event      string    `json:"event,omitempty"`
		Status     string    `json:"status,omitempty"`
		Conclusion string    `json:"conclusion,omitempty"`
		Branch     string    `json:"head_branch,omitempty"`
		HeadSHA    string    `json:"head_sha,omitempty"`
		URL        string    `json:"html_url,omitempty"`
		CreatedAt  time.Time `json:"created_at"`
		StartedAt  time.Time `json:"run_started_at,omitzero"`
		UpdatedAt  time.Time `json:"updated_at,omitzero"`
	}{r.RunID, r.Attempt, r.Name, r.Workflow, r.Event, r.Progress, r.Conclusion, r.Branch, r.HeadSHA, r.URL, r.CreatedAt, r.StartedAt, r.UpdatedAt}, "", "  ")
	return append(data, '\n')
}
