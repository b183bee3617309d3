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

// RepoID is the repository's id, which a renaming keeps.
const RepoID = 4242

var pathByID = fmt.Sprint("/repositories/", RepoID)

// repository is what the stand-in holds.
type repository struct {
	name      string
	runs      map[int64]*run
	artifacts map[int64]*Artifact
	pulls     map[int64]PullRequest
	files     map[string]fixture.Files // by commit

	unindexed, unlistable []int64  // runs
	removed               []string // workflows
}

func newRepository() repository {
	return repository{name: domain.DefaultRepo, runs: map[int64]*run{}, artifacts: map[int64]*Artifact{},
		pulls: map[int64]PullRequest{}, files: map[string]fixture.Files{}}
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
	Status    string    `json:"status"`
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
	defaults := fixture.J{"updated_at": fields.StartedAt.Add(10 * time.Minute)}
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

// StoreUnzipped makes the uploads of a name one bare file, as upload-artifact can, and renames them.
func (s *Server) StoreUnzipped(name, newName string, content any) {
	s.EachArtifact(func(a *Artifact) {
		if a.Name == name {
			a.Name, a.zip = newName, fixture.Bytes(content)
			a.Size, a.Digest = len(a.zip), fmt.Sprintf("sha256:%x", sha256.Sum256(a.zip))
		}
	})
}

// Rename renames the repository. Its first name then leads on to its id.
func (s *Server) Rename(name string) { s.locked(func() { s.name = name }) }

func (s *Server) identity() fixture.J { return fixture.J{"id": RepoID, "full_name": s.name} }

// redirectIfRenamed sends a read on with 301, and a write with 307.
func (s *Server) redirectIfRenamed(w http.ResponseWriter, r *http.Request) bool {
	rest, byName := strings.CutPrefix(r.URL.RequestURI(), "/repos/"+domain.DefaultRepo)
	if !byName || s.name == domain.DefaultRepo {
		return false
	}
	status := http.StatusTemporaryRedirect
	if r.Method == http.MethodGet {
		status = http.StatusMovedPermanently
	}
	http.Redirect(w, r, pathByID+rest, status)
	return true
}

// getContents answers with a file, or with the list of a folder.
func (s *Server) getContents(_ http.Header, r *http.Request) any {
	files, asked := s.files[cmp.Or(r.FormValue("ref"), "main")], r.PathValue("path")
	if content, found := files[asked]; found && strings.Contains(r.Header.Get("Accept"), "raw") {
		return content
	}
	var entries []fixture.J
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if rest, inside := strings.CutPrefix(file, asked+"/"); inside {
			entry := fixture.J{"name": rest, "type": "file"}
			if folder, _, deeper := strings.Cut(rest, "/"); deeper {
				entry = fixture.J{"name": folder, "type": "dir"}
			}
			entries = append(entries, entry)
		}
	}
	if entries == nil {
		return http.StatusNotFound
	}
	return entries
}

func (s *Server) listAllArtifacts(header http.Header, r *http.Request) any {
	newestFirst := slices.SortedFunc(maps.Values(s.artifacts), func(a, b *Artifact) int { return cmp.Compare(b.ID, a.ID) })
	return fixture.J{"total_count": len(newestFirst), "artifacts": page(header, r, newestFirst)}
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
