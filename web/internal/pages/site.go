// Package pages turns reviews and published results into HTML. It judges
// nothing itself: every verdict and figure comes from the calls that the API makes.
package pages

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/internal/server/admission"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/web/internal/assets"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

const (
	inferencePath  = "/inference"
	evaluationPath = "/evaluation"
	runRoute       = "/runs/:id"
	configRoute    = "/configs/*"
)

type site struct {
	server.Services
	templates templates
}

// A builder gathers what one page shows.
type builder func(context.Context, *request) (*page, error)

// Register adds the pages and their assets.
func Register(e *echo.Echo, services server.Services) (err error) {
	s := &site{Services: services}
	if s.templates, err = parseTemplates(services.Repo); err != nil {
		return err
	}
	e.Renderer = s.templates
	reads := []string{http.MethodGet, http.MethodHead}
	e.Match(reads, "/", s.serve(homePage))
	e.Match(reads, inferencePath, s.serve(inferencePage))
	e.Match(reads, evaluationPath, s.serve(evaluationPage))
	e.Match(reads, runnersPath, s.serve(runnersPage))
	e.Match(reads, runRoute, s.serve(runPage))
	e.Match(reads, standingRoute, s.serve(standingPage))
	e.Match(reads, pointRoute, s.serve(pointPage))
	e.Match(reads, configRoute, s.serve(historyPage))
	e.Match(reads, alertsPath, s.serve(alertsPage))
	e.Match(reads, feedPath, s.serve(alertsFeed))
	e.Match(reads, assets.Route, assets.Serve)
	e.HTTPErrorHandler = s.explainMissingPages(e.HTTPErrorHandler)
	return nil
}

// serve answers every request with a page, whatever goes wrong.
func (s *site) serve(build builder) echo.HandlerFunc {
	return func(c echo.Context) error {
		protect(c)
		r, err := s.newRequest(c)
		if err == nil {
			err = s.answer(c, r, build)
		}
		if err != nil && !c.Response().Committed {
			return s.sendProblem(c, err)
		}
		return err
	}
}

// answer has GitHub asked for what the page needs, and then builds it or takes it from the cache.
func (s *site) answer(c echo.Context, r *request, build builder) error {
	ctx := c.Request().Context()
	unfetched := s.fetch(ctx, r.runs)
	showsChecks := c.Path() == runRoute && s.GitHub != nil
	if len(unfetched) == 0 && !showsChecks {
		return s.Cache.Middleware(s.respond(build, nil, nil))(c)
	}
	// What GitHub says is no part of the data's version, so a page that shows it cannot be kept.
	var answers server.GitHub
	if showsChecks {
		var err error
		answers, err = s.askAbout(ctx, r.runs[0].id)
		if err != nil {
			return err
		}
	}
	return s.Cache.Answer(c, admission.Small, s.respond(build, unfetched, answers))
}

// askAbout fetches what the checks of a run want of GitHub, before the page's snapshot is taken.
func (s *site) askAbout(ctx context.Context, runID int64) (server.GitHub, error) {
	var runs []domain.Record
	err := s.Cache.Read(ctx, func(snapshot *store.Snapshot) error {
		run, err := snapshot.MeasuringRun(ctx, runID)
		if err == nil && !run.OfficialByItself() {
			runs = []domain.Record{run.Record}
		}
		return err
	})
	if err != nil && !errors.Is(err, domain.ErrNotFound) {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, checksPatience)
	defer cancel()
	return server.FetchPullRequests(ctx, s.GitHub, runs), nil
}

// respond builds a page in a snapshot. Of GitHub it has only what was learned before.
func (s *site) respond(build builder, unfetched map[int64]error, answers server.GitHub) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx := c.Request().Context()
		r, err := s.newRequest(c)
		if err != nil {
			return err
		}
		r.snapshot, r.unfetched, r.GitHub = replies.Snapshot(ctx), unfetched, answers
		p, err := r.buildPage(ctx, build)
		if errors.Is(err, domain.ErrInvalid) || errors.Is(err, domain.ErrNotFound) {
			p = problemPage(ctx, r.Query, err)
		} else if err != nil {
			return err
		}
		p.Demo = s.Demo
		return s.templates.send(c, r.Query, p)
	}
}

func (r *request) buildPage(ctx context.Context, build builder) (*page, error) {
	if err := r.spellNames(ctx); err != nil {
		return nil, err
	}
	p, err := build(ctx, r)
	if err != nil {
		return nil, err
	}
	p.Narrowing = r.narrowing
	return p, p.offers(r.Query.Get("format"))
}

// protect sets the headers of every page. The cache replaces Cache-Control on those that it keeps.
func protect(c echo.Context) {
	header := c.Response().Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}

func (s *site) sendProblem(c echo.Context, err error) error {
	protect(c)
	q := query{path: c.Request().URL.EscapedPath()}
	return s.templates.send(c, q, problemPage(c.Request().Context(), q, err))
}

// explainMissingPages gives a browser a page where no route matches. The APIs keep their own errors.
func (s *site) explainMissingPages(otherwise echo.HTTPErrorHandler) echo.HTTPErrorHandler {
	return func(err error, c echo.Context) {
		r := c.Request()
		if errors.Is(err, echo.ErrNotFound) && strings.Contains(r.Header.Get("Accept"), "text/html") && !strings.HasPrefix(r.URL.Path, "/api/") && !c.Response().Committed {
			err = s.sendProblem(c, domain.NotFoundf("there is no page at %q", r.URL.Path))
		}
		if err != nil {
			otherwise(err, c)
		}
	}
}
