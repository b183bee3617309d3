package pages

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/web/internal/assets"
)

// A page is a template and what it shows.
type page struct {
	template string
	status   int // 0 for 200
	// redirect, if set, is where the browser goes instead.
	redirect string
	// table and json, if set, are the page's data. Most pages link to the API for JSON.
	table func() *table
	json  any
	// atom, if set, is a feed that is sent in place of a page.
	atom string

	Title string
	// Reload is the number of seconds after which the browser asks again, or 0.
	Reload    int
	Body      any
	Query     query
	Narrowing narrowing
	// Demo says that the warehouse holds the example runs.
	Demo bool
}

// A file in templates/ defines the "body" of one page, from those in templates/parts/.
//
//go:embed templates
var templateFiles embed.FS

type templates map[string]*template.Template

func parseTemplates(repo string) (templates, error) {
	names, err := fs.Glob(templateFiles, "templates/*.html")
	if err != nil {
		return nil, err
	}
	parsed := templates{}
	for _, name := range names {
		t, err := template.New("").Funcs(templateFunctions(repo)).ParseFS(templateFiles, "templates/parts/*.html", name)
		if err != nil {
			return nil, fmt.Errorf("reading the pages' templates: %w", err)
		}
		parsed[strings.TrimSuffix(path.Base(name), ".html")] = t
	}
	return parsed, nil
}

// send renders the whole page first, so that a failure never leaves half of one.
func (t templates) send(c echo.Context, q query, p *page) error {
	if p.redirect != "" {
		return c.Redirect(http.StatusSeeOther, p.redirect)
	}
	if p.atom != "" {
		return c.Blob(http.StatusOK, "application/atom+xml; charset=utf-8", []byte(p.atom))
	}
	if q.Get("format") != "" && p.status == 0 {
		return sendFile(c, q.Get("format"), p)
	}
	p.Query = q
	var out bytes.Buffer
	if err := t[p.template].ExecuteTemplate(&out, "layout", p); err != nil {
		return fmt.Errorf("rendering the page %s: %w", p.template, err)
	}
	return c.HTMLBlob(cmp.Or(p.status, http.StatusOK), out.Bytes())
}

func templateFunctions(repo string) template.FuncMap {
	return template.FuncMap{
		"asset":     assets.URL,
		"count":     domain.Count,
		"percent":   review.Percent,
		"score":     metric.Score,
		"threshold": analysis.ThresholdText,
		"badge":     badgeOf,
		"unpinned":  unpinned,
		"imageName": imageName,
		"isTrue":    valueOf[bool],
		"text":      valueOf[string],
		"isPattern": func(key string) bool { return strings.Contains(key, "*") },
		"configURL": configURL,
		"pointURL":  pointURL,
		"pullURL":   func(number int) string { return pullURL(repo, number) },
		"commitURL": func(sha string) string { return "https://github.com/" + repo + "/commit/" + url.PathEscape(sha) },
		"short":     func(sha string) string { return fmt.Sprintf("%.7s", sha) },
		"minute":    func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") },
	}
}

func pullURL(repo string, number int) string {
	return fmt.Sprintf("https://github.com/%s/pull/%d", repo, number)
}

func configURL(key string) string { return "/configs/" + url.PathEscape(key) }
