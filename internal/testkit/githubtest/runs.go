package githubtest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/testkit/fixture"
)

// Unindex leaves exactly these runs out of filtered lists, which GitHub serves from a search index.
func (s *Server) Unindex(runIDs ...int64) { s.locked(func() { s.unindexed = runIDs }) }

// FailPagesWith answers 502 for each page of a list that would hold one of exactly these runs.
func (s *Server) FailPagesWith(runIDs ...int64) { s.locked(func() { s.unlistable = runIDs }) }

// RemoveWorkflow makes a workflow's file name unknown.
func (s *Server) RemoveWorkflow(file string) {
	s.locked(func() { s.removed = append(s.removed, file) })
}

func (s *Server) listRuns(header http.Header, r *http.Request) any {
	if slices.Contains(s.removed, r.PathValue("workflow")) {
		return http.StatusNotFound
	}
	found := s.runsMatching(r)
	slices.SortFunc(found, func(a, b *run) int {
		return cmp.Or(b.latest.CreatedAt.Compare(a.latest.CreatedAt), cmp.Compare(b.latest.ID, a.latest.ID))
	})
	records := []fixture.J{}
	for _, run := range page(header, r, found[:min(len(found), 1000)]) {
		if slices.Contains(s.unlistable, run.latest.ID) {
			return http.StatusBadGateway
		}
		records = append(records, s.record(run, run.latest.Attempt))
	}
	return fixture.J{"total_count": len(found), "workflow_runs": records}
}

func (s *Server) runsMatching(r *http.Request) (found []*run) {
	workflow, event, branch, status := r.PathValue("workflow"), r.FormValue("event"), r.FormValue("branch"), r.FormValue("status")
	first, last, ranged := strings.Cut(r.FormValue("created"), "..")
	from, _ := time.Parse(time.RFC3339, first)
	to, _ := time.Parse(time.RFC3339, last)
	filtered := ranged || event+branch+status != ""
	for _, run := range s.runs {
		f := run.latest
		inRange := !ranged || !f.CreatedAt.Before(from) && !f.CreatedAt.After(to)
		fits := strings.HasSuffix(f.Path, workflow) && strings.HasSuffix(f.Event, event) && strings.HasSuffix(f.Branch, branch) && strings.HasSuffix(f.Status, status)
		hidden := filtered && slices.Contains(s.unindexed, f.ID)
		if inRange && fits && !hidden {
			found = append(found, run)
		}
	}
	return found
}

func (s *Server) getRun(_ http.Header, r *http.Request) any {
	if run := s.runs[number(r, "id")]; run != nil {
		if attempt := cmp.Or(number(r, "attempt"), run.latest.Attempt); run.attempts[attempt] != nil {
			return s.record(run, attempt)
		}
	}
	return http.StatusNotFound
}

// record names the repository as it is called today.
func (s *Server) record(r *run, attempt int64) fixture.J {
	return fixture.With(fixture.J{"repository": s.identity()}, r.attempts[attempt])
}
