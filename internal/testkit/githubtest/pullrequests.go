package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/testkit/fixture"
)

// Login is the owner of Token, unless ActAsWorkflow was called.
const Login = "ixw-operator"

// Author opens every pull request.
const Author = "author"

const longestComment = 65_536

// A PullRequest is open unless it has a merge commit.
type PullRequest struct {
	Number      int64
	MergeCommit string
	Branch      string
	Commits     []string
	Labels      []string
	Comments    []fixture.J
}

// SetPullRequest adds or replaces a pull request.
func (s *Server) SetPullRequest(pr PullRequest) { s.locked(func() { s.pulls[pr.Number] = pr }) }

// ActAsWorkflow makes Token that of a workflow, whose owner GitHub does not tell.
func (s *Server) ActAsWorkflow() { s.locked(func() { s.login = "" }) }

// Comments returns the texts of a pull request's conversation.
func (s *Server) Comments(pr int64) (bodies []string) {
	s.locked(func() {
		for _, c := range s.pulls[pr].Comments {
			bodies = append(bodies, fmt.Sprint(c["body"]))
		}
	})
	return bodies
}

func (s *Server) pullRequestRoutes(mux *http.ServeMux, get getter) {
	get("/pulls", func(h http.Header, r *http.Request) any {
		var all []fixture.J
		for _, pr := range s.pulls {
			all = append(all, pr.object())
		}
		return page(h, r, all)
	})
	get("/commits/{sha}/pulls", s.listPullRequests)
	get("/pulls/{id}", func(_ http.Header, r *http.Request) any {
		if pr, found := s.pulls[number(r, "id")]; found {
			return pr.object()
		}
		return http.StatusNotFound
	})
	get("/pulls/{id}/commits", func(h http.Header, r *http.Request) any { return page(h, r, s.pulls[number(r, "id")].commits()) })
	get("/issues/{id}/comments", func(h http.Header, r *http.Request) any { return page(h, r, s.pulls[number(r, "id")].Comments) })
	mux.HandleFunc("GET /user", func(w http.ResponseWriter, r *http.Request) {
		if s.login == "" {
			Refuse(w, http.StatusForbidden, "Resource not accessible by integration")
			return
		}
		s.reply(w, r, fixture.J{"login": s.login})
	})
	write := func(method, path string, apply func(id int64, body string) any) {
		s.handle(mux, method, path, func(w http.ResponseWriter, r *http.Request) {
			var sent struct{ Body string }
			if json.NewDecoder(r.Body).Decode(&sent) != nil || sent.Body == "" || utf8.RuneCountInString(sent.Body) > longestComment {
				s.reply(w, r, http.StatusUnprocessableEntity)
				return
			}
			s.reply(w, r, apply(number(r, "id"), sent.Body))
		})
	}
	write(http.MethodPost, "/issues/{id}/comments", s.createComment)
	write(http.MethodPatch, "/issues/comments/{id}", s.editComment)
}

func (pr PullRequest) commits() (commits []fixture.J) {
	for _, sha := range pr.Commits {
		commits = append(commits, fixture.J{"sha": sha})
	}
	return commits
}

func (pr PullRequest) object() fixture.J {
	labels := []fixture.J{}
	for _, name := range pr.Labels {
		labels = append(labels, fixture.J{"name": name})
	}
	object := fixture.J{"number": pr.Number, "head": fixture.J{"ref": pr.Branch}, "labels": labels, "user": fixture.J{"login": Author}}
	if pr.MergeCommit != "" {
		object["merged_at"] = "2026-01-01T00:00:00Z"
	}
	return object
}

func (s *Server) listPullRequests(header http.Header, r *http.Request) any {
	var found []fixture.J
	for _, pr := range s.pulls {
		if sha := r.PathValue("sha"); pr.MergeCommit == sha || slices.Contains(pr.Commits, sha) {
			found = append(found, pr.object())
		}
	}
	return page(header, r, found)
}

func (s *Server) createComment(number int64, body string) any {
	pr, found := s.pulls[number]
	if !found {
		return http.StatusNotFound
	}
	s.commentID++
	created := fixture.J{"id": s.commentID, "body": body, "user": fixture.J{"login": cmp.Or(s.login, "github-actions[bot]")},
		"html_url": fmt.Sprintf("https://github.com/%s/pull/%d#issuecomment-%d", domain.DefaultRepo, number, s.commentID)}
	pr.Comments = append(slices.Clip(pr.Comments), created)
	s.pulls[number] = pr
	return created
}

func (s *Server) editComment(id int64, body string) any {
	for _, pr := range s.pulls {
		for _, c := range pr.Comments {
			if c["id"] == id {
				c["body"] = body
				return c
			}
		}
	}
	return http.StatusNotFound
}
