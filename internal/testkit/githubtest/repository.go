package githubtest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/testkit/fixture"
)

// repository is what the stand-in holds.
type repository struct {
	runs      map[int64]*run
	artifacts map[int64]*Artifact
	pulls     map[int64]PullRequest
	files     map[string]fixture.Files // by commit
}

func newRepository() repository {
	return repository{map[int64]*run{}, map[int64]*Artifact{}, map[int64]PullRequest{}, map[string]fixture.Files{}}
}

type run struct {
	attempts  map[int64]fixture.J
	latest    runFields
	artifacts []*Artifact
}

type runFields struct {
	ID        int64     `json:"id"`
	Attempt   int64     `json:"run_attempt"`
	Path      string    `json:"path"`
	Event     string    `json:"event"`
	Branch    string    `json:"head_branch"`
	CreatedAt time.Time `json:"created_at"`
	StartedAt time.Time `json:"run_started_at"`
}

// An Artifact is one upload, as the API lists it.
type Artifact struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	Size      int       `json:"size_in_bytes"`
	Expired   bool      `json:"expired"`
	Digest    string    `json:"digest"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	// Downloads counts how often its zip has been sent whole.
	Downloads int `json:"-"`

	zip []byte
}

// Add adds or updates an attempt from a run folder, whose subfolders become
// uploads: those of jobs first, and merged files after them.
func (s *Server) Add(folder fixture.Files) {
	var record fixture.J
	var fields runFields
	data := fixture.Bytes(folder["run.json"])
	if err := cmp.Or(json.Unmarshal(data, &record), json.Unmarshal(data, &fields)); err != nil {
		s.t.Fatal(err)
	}
	defaults := fixture.J{"updated_at": fields.StartedAt.Add(10 * time.Minute), "repository": fixture.J{"full_name": domain.DefaultRepo}}
	uploads := map[string]fixture.Files{}
	for path, content := range folder {
		if name, file, found := strings.Cut(path, "/"); found {
			uploads[name] = fixture.With(fixture.J{file: content}, uploads[name])
		}
	}
	s.locked(func() {
		r := cmp.Or(s.runs[fields.ID], &run{attempts: map[int64]fixture.J{}})
		s.runs[fields.ID], r.latest, r.attempts[fields.Attempt] = r, fields, fixture.With(defaults, record)
		for _, name := range slices.Sorted(maps.Keys(uploads)) {
			zip := uploads[name].Zip(s.t)
			a := &Artifact{ID: int64(len(s.artifacts) + 1), Name: name, Size: len(zip), Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(zip)),
				CreatedAt: fields.StartedAt.Add(time.Minute), ExpiresAt: fields.StartedAt.AddDate(0, 0, 90), zip: zip}
			if strings.Contains(name, "results_") {
				a.CreatedAt = a.CreatedAt.Add(time.Minute)
			}
			s.artifacts[a.ID], r.artifacts = a, append(r.artifacts, a)
		}
	})
}

// EachArtifact lets a test read or change every upload.
func (s *Server) EachArtifact(visit func(*Artifact)) {
	s.locked(func() {
		for _, a := range s.artifacts {
			visit(a)
		}
	})
}

// Delete removes a run, as retention does.
func (s *Server) Delete(runID int64) { s.locked(func() { delete(s.runs, runID) }) }

// DropArtifacts removes a run's uploads so far, as "re-run all jobs" does.
func (s *Server) DropArtifacts(runID int64) { s.locked(func() { s.runs[runID].artifacts = nil }) }

// SetFiles gives a commit its files.
func (s *Server) SetFiles(sha string, files fixture.Files) { s.locked(func() { s.files[sha] = files }) }

func (s *Server) listRuns(header http.Header, r *http.Request) any {
	fits := func(want, have string) bool { return want == "" || strings.HasSuffix(have, want) }
	first, last, ranged := strings.Cut(r.FormValue("created"), "..")
	from, _ := time.Parse(time.RFC3339, first)
	to, _ := time.Parse(time.RFC3339, last)
	var found []*run
	for _, run := range s.runs {
		if f := run.latest; (!ranged || !f.CreatedAt.Before(from) && !f.CreatedAt.After(to)) &&
			fits(r.PathValue("workflow"), f.Path) && fits(r.FormValue("event"), f.Event) && fits(r.FormValue("branch"), f.Branch) {
			found = append(found, run)
		}
	}
	slices.SortFunc(found, func(a, b *run) int {
		return cmp.Or(b.latest.CreatedAt.Compare(a.latest.CreatedAt), cmp.Compare(b.latest.ID, a.latest.ID))
	})
	records := []fixture.J{}
	for _, run := range page(header, r, found[:min(len(found), 1000)]) {
		records = append(records, run.attempts[run.latest.Attempt])
	}
	return fixture.J{"total_count": len(found), "workflow_runs": records}
}

func (s *Server) getRun(_ http.Header, r *http.Request) any {
	if run := s.runs[number(r, "id")]; run != nil {
		if record := run.attempts[cmp.Or(number(r, "attempt"), run.latest.Attempt)]; record != nil {
			return record
		}
	}
	return http.StatusNotFound
}

func (s *Server) listArtifacts(header http.Header, r *http.Request) any {
	run := s.runs[number(r, "id")]
	if run == nil {
		return http.StatusNotFound
	}
	newestFirst := slices.Clone(run.artifacts)
	slices.Reverse(newestFirst)
	return fixture.J{"total_count": len(newestFirst), "artifacts": page(header, r, newestFirst)}
}
