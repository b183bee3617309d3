package decode

import (
	"cmp"
	"errors"
	"path"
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

// Record reads GitHub's workflow run object. homeRepo, as "owner/name", is the
// repository whose forks never publish by themselves.
func Record(data []byte, homeRepo string) (domain.Record, error) {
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
		Branch: f.freeText("head_branch"), HeadSHA: f.lower("head_sha"), Fork: isFork(f, homeRepo),
		CreatedAt: f.moment("created_at"), StartedAt: f.moment("run_started_at"), UpdatedAt: f.moment("updated_at"),
	}
	r.URL, _, _ = strings.Cut(f.text("html_url"), "/attempts/")
	if r.Progress == "" && r.Conclusion != "" {
		r.Progress = "completed"
	}
	if r.Conclusion != "" && !slices.Contains(statuses, r.Progress) { // A misspelt "completed" would leave the run pending for good.
		f.failf("status is %q, expected completed, since the run has a conclusion", r.Progress)
	}
	if pulls := f.get("pull_requests").items(); len(pulls) > 0 && r.Event == "pull_request" {
		r.PR = f.own.parser.fields(pulls[0]).count("number", 0)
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

// formerRepo is the home repository's name of 2025.
const formerRepo = "InferenceMAX/InferenceMAX"

var repoInURL = regexp.MustCompile(`([^/]+/[^/]+)/actions/runs/`)

// isFork covers both a pull request from a fork and a run inside a fork.
func isFork(f *fields, homeRepo string) bool {
	repo, head := f.text("repository", "full_name"), f.text("head_repository", "full_name")
	if match := repoInURL.FindStringSubmatch(f.text("html_url")); match != nil {
		repo = cmp.Or(repo, match[1])
	}
	if head != "" && !strings.EqualFold(head, cmp.Or(repo, homeRepo)) {
		return true
	}
	if repo == "" || homeRepo == "" || strings.EqualFold(repo, homeRepo) || strings.EqualFold(repo, formerRepo) {
		return false
	}
	// Another name may be the home repository before a renaming, unless it is marked or named as its copy.
	name := path.Base(repo)
	return flagWords[f.get("repository", "fork").word()] || strings.EqualFold(name, path.Base(homeRepo)) || strings.EqualFold(name, path.Base(formerRepo))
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
