package pages

import (
	"bytes"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
	"golang.org/x/net/html"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/web/internal/assets"
	"github.com/inferencex/ixw/web/internal/chart"
)

// A document is a page with all that it needs, in one file.
type document struct {
	*page
	Evals []evalGroup[runEval]
}

// Style is made of our own files, so it is trusted.
func (document) Style() template.CSS {
	return template.CSS(assets.Text("base.css") + assets.Text("parts.css") + assets.Text("chart.css"))
}

// Script gives the charts their tooltips.
func (document) Script() template.JS { return template.JS(assets.Text("tooltips.js")) }

// Render writes a server.Document.
func (t templates) Render(w io.Writer, _ string, data any, _ echo.Context) error {
	d, err := documentOf(data)
	if err != nil {
		return err
	}
	var whole bytes.Buffer
	if err := t[d.template].ExecuteTemplate(&whole, "document", d); err != nil {
		return fmt.Errorf("rendering the page %s: %w", d.template, err)
	}
	root, err := html.Parse(&whole)
	if err != nil {
		return err
	}
	detach(root)
	return html.Render(w, root)
}

func documentOf(data any) (*document, error) {
	given, _ := data.(server.Document)
	switch answer := given.Answer.(type) {
	case *review.Comparison:
		return reviewDocument(answer, given.Path)
	case *published.Standings:
		return standingDocument(answer, given.Path), nil
	}
	return nil, fmt.Errorf("no page shows a %T", given.Answer)
}

// reviewDocument has the curves and the evals, and no second page.
func reviewDocument(c *review.Comparison, path string) (*document, error) {
	run := &reviewedRun{Comparison: c, Record: &domain.Run{}, Style: chart.Nth(0), Path: path, Against: describeChoice(c), isDocument: true}
	all := &reviews{Runs: []*reviewedRun{run}}
	p, err := all.curvesPage(query{}, len(c.Curves)+1)
	if err != nil {
		return nil, err
	}
	p.Title = capitalized(c.Gate) + ": " + run.ShortName()
	return &document{page: p, Evals: groupEvals(all.evals())}, nil
}

// describeChoice is describeBaseline for a comparison that may have come from a server.
func describeChoice(c *review.Comparison) string {
	return map[string]string{
		"at_creation": describeBaseline(review.Choice{}),
		"current":     "Compared with what was published when this file was written.",
		"run":         "Compared with a chosen run.",
		"date":        "Compared with what was published on a chosen day.",
		"image":       "Compared with the results of a chosen image.",
		"path":        "Compared with other results on disk.",
	}[c.BaselineChoice]
}

// detach takes out what would ask the server: forms, the choices of a view, and the addresses of other pages.
func detach(root *html.Node) {
	for _, n := range slices.Collect(root.Descendants()) {
		if n.Type != html.ElementNode {
			continue
		}
		if n.Data == "form" || slices.Contains(n.Attr, html.Attribute{Key: "class", Val: "options"}) {
			n.Parent.RemoveChild(n)
		}
		n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool {
			return a.Key == "href" && !strings.HasPrefix(a.Val, "#") && !strings.HasPrefix(a.Val, "https://")
		})
	}
}
