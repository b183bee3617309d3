package decode

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// MaxAttempt is far above GitHub's own limit on re-runs.
const MaxAttempt = 9999

// Record reads GitHub's workflow run object. homeRepo, as "owner/name", is the
// repository whose forks never publish by themselves.
func Record(data []byte, homeRepo string) (domain.Record, error) {
	// A title or branch is anyone's free text, and must not cost the run.
	f, err := parseFields(withoutNULs(asUTF8(data)))
	if err != nil {
		return domain.Record{}, err
	}
	name, _ := f.get("name").(string)
	branch, _ := f.get("head_branch").(string)
	r := domain.Record{
		RunID: f.runID("id"), Attempt: f.attempt("run_attempt"), Name: name,
		Workflow: f.text("path"), Event: f.lower("event"), Progress: f.lower("status"), Conclusion: f.lower("conclusion"),
		Branch: strings.TrimSpace(branch), HeadSHA: f.text("head_sha"), Fork: isFork(f, homeRepo),
		CreatedAt: f.moment("created_at"), StartedAt: f.moment("run_started_at"), UpdatedAt: f.moment("updated_at"),
	}
	r.URL, _, _ = strings.Cut(f.text("html_url"), "/attempts/")
	if r.Progress == "" && r.Conclusion != "" {
		r.Progress = "completed"
	}
	if pulls, _ := f.get("pull_requests").([]any); len(pulls) > 0 && r.Event == "pull_request" {
		pull, _ := pulls[0].(map[string]any)
		r.PR = (&fields{values: pull}).count("number", 0)
	}
	if r.CreatedAt.IsZero() {
		f.failf("created_at is missing")
	}
	return r, f.err
}

var escapedNUL = regexp.MustCompile(`\\\\|\\u0000`) // An escaped backslash matches too, so that what follows it does not.

func withoutNULs(data []byte) []byte {
	return escapedNUL.ReplaceAllFunc(data, func(escape []byte) []byte { return bytes.Replace(escape, []byte("0000"), []byte("FFFD"), 1) })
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
	return f.get("repository", "fork") == true || strings.EqualFold(name, path.Base(homeRepo)) || strings.EqualFold(name, path.Base(formerRepo))
}

func (f *fields) runID(key string) int64 {
	id, isWhole := asWhole(f.get(key), domain.MaxID)
	if !isWhole || id == 0 {
		f.failf("%s is %s, expected a run id", key, show(f.get(key)))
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

// readState reads the operators' changes that travel with an exported run.
func (a *Artifact) readState(data []byte) error {
	var state struct{ Changes []map[string]any }
	if err := parseJSON(data, &state); err != nil {
		return err
	}
	if state.Changes == nil {
		return errors.New("expected a list of changes")
	}
	var changes []domain.Change
	for i, object := range state.Changes {
		f := &fields{values: object}
		c := domain.Change{Action: f.lower("action"), RowDigest: f.text("row_digest"), Date: f.moment("date"),
			By: f.text("by"), Reason: strings.Join(f.texts("reason"), "\n"), At: f.moment("at")}
		if f.has("attempt") {
			c.Attempt = f.attempt("attempt")
		}
		if f.has("merge_run_id") {
			c.MergeRunID = f.runID("merge_run_id")
		}
		if c.Action != domain.Publish && c.Action != domain.Withdraw && c.Action != domain.Restore || c.At.IsZero() {
			f.failf("expected an action of publish, withdraw or restore, and its time in at")
		}
		if f.err != nil {
			return fmt.Errorf("change %d: %w", i+1, f.err) // Half a history could publish what was withdrawn.
		}
		changes = append(changes, c)
	}
	a.Changes = changes
	return nil
}
