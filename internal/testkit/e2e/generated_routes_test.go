//go:build faults

package e2e

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/api"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// A surveyedRoute is one row of the router's table, with what is known of its parameters.
type surveyedRoute struct {
	method, path string
	// choices has each query parameter, with the values that its description lists.
	choices map[string][]string
	fields  []string // of a JSON body
	body    []byte   // one that it accepts
	inPath  string   // a value that it accepts in its path
	// described is false where the parameters were gathered from all of the handler's package.
	described bool
}

// parameterInSource finds the first text that a call is given beside a query, as in query.Get("date") or parseSwitch(query, "exact").
var parameterInSource = regexp.MustCompile(`(?:(?i:query|\bq)(?:\(\))?\.\w+\(|(?i:query|\bq), |QueryParam\(|(?i:param\w*) += )"(\w+)"`)

// routes returns the router's table, reads before writes.
func (s *survey) routes() (routes []surveyedRoute) {
	handler, err := api.New(s.Context(), s.store, api.Options{})
	if err != nil {
		s.Fatal(err)
	}
	paths := s.get("/api/openapi.json").data.(J)["paths"].(J)
	for _, row := range handler.(*echo.Echo).Routes() {
		if row.Method != http.MethodGet && row.Method != http.MethodPost {
			continue
		}
		r := surveyedRoute{method: row.Method, path: row.Path, choices: map[string][]string{}}
		item, _ := paths[pathParameter.ReplaceAllString(row.Path, "{$1}")].(J)
		operation, _ := item[strings.ToLower(row.Method)].(J)
		if r.described = operation != nil && strings.HasPrefix(r.path, "/api/v2/"); !r.described {
			r.gatherParameters(s.T, row.Name)
		}
		r.describe(operation)
		routes = append(routes, r)
	}
	slices.SortFunc(routes, func(a, b surveyedRoute) int { return cmp.Compare(a.method+a.path, b.method+b.path) })
	return routes
}

var pathParameter = regexp.MustCompile(`:(\w+)|\*`)

func (r *surveyedRoute) describe(operation J) {
	parameters, _ := operation["parameters"].([]any)
	for _, p := range parameters {
		if p := p.(J); p["in"] == "query" {
			name := p["name"].(string)
			schema, _ := p["schema"].(J)
			listed, _ := schema["enum"].([]any)
			r.choices[name] = nil
			for _, choice := range append(listed[:min(len(listed), 6)], schema["maximum"]) {
				if choice != nil {
					r.choices[name] = append(r.choices[name], string(f.Bytes(choice)))
				}
			}
			if operation["requestBody"] != nil {
				r.fields = append(r.fields, name)
			}
		}
	}
}

// gatherParameters reads the source of a handler's package, since pages have no description and /api/v1 ignores unknown parameters.
func (r *surveyedRoute) gatherParameters(t *testing.T, handler string) {
	dir, function := path.Split(strings.TrimPrefix(handler, "github.com/inferencex/ixw/"))
	name, _, _ := strings.Cut(function, ".")
	files, _ := filepath.Glob(f.InRepo(path.Join(dir, name, "*.go")))
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range parameterInSource.FindAllSubmatch(source, -1) {
			r.choices[string(match[1])] = nil
		}
	}
}

func (r surveyedRoute) goodPath() string {
	return r.pathWith(r.inPath)
}

func (r surveyedRoute) pathWith(value string) string {
	return pathParameter.ReplaceAllLiteralString(r.path, url.PathEscape(value))
}
