package pages

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs/demand"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/internal/store"
)

// runParameter is the spelling in our own links. The producer's and readers' vary.
const runParameter = "unofficialRun"

// A request is what a page is built from.
type request struct {
	server.Services
	Query query
	// configKey, pointID and runs are those that the address names.
	configKey string
	pointID   string
	runs      []runChoice
	// unfetched says why runs that are not stored could not be had from GitHub.
	unfetched map[int64]error
	snapshot  *store.Snapshot
	narrowing narrowing
}

// A runChoice is a run and one of its attempts, or 0 for the one that it is read as.
type runChoice struct {
	id      int64
	attempt int
}

func (s *site) newRequest(c echo.Context) (*request, error) {
	address := c.Request().URL
	values, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return nil, domain.Invalidf("the address is damaged: %v", err)
	}
	if whole, _ := url.QueryUnescape(address.RawQuery); !isText(whole) || !isText(address.Path) {
		return nil, domain.Invalidf("the address must be UTF-8 text with no NUL character")
	}
	r := &request{Services: s.Services, Query: query{path: address.EscapedPath(), values: values}}
	switch c.Path() {
	case configRoute:
		r.configKey = strings.TrimPrefix(address.Path, "/configs/")
	case pointRoute:
		r.pointID = c.Param("id")
	case runRoute, standingRoute:
		err = r.chooseRuns([]string{c.Param("id")})
	case inferencePath, evaluationPath:
		err = r.chooseRunsOfQuery()
	}
	return r, err
}

func isText(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

// chooseRunsOfQuery gathers the runs from every spelling of their parameter, and leaves one spelling for links.
func (r *request) chooseRunsOfQuery() error {
	var references []string
	values := r.Query.values
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if strings.EqualFold(name, runParameter) || strings.EqualFold(name, runParameter+"s") {
			list := strings.Join(values[name], ",")
			references = append(references, strings.FieldsFunc(list, func(c rune) bool { return c == ',' || unicode.IsSpace(c) })...)
			values.Del(name)
		}
	}
	values.Set(runParameter, strings.Join(references, ","))
	return r.chooseRuns(references)
}

func (r *request) chooseRuns(references []string) error {
	attempt, err := r.Query.number("attempt")
	if err != nil {
		return err
	}
	for _, reference := range references {
		id, attemptOfURL, err := domain.ParseRunReference(reference)
		if err != nil {
			return err
		}
		if choice := (runChoice{id, cmp.Or(attemptOfURL, attempt)}); !slices.Contains(r.runs, choice) {
			r.runs = append(r.runs, choice)
		}
		if len(r.runs) > demand.MaxRunsPerRequest {
			return domain.Invalidf("%s: a page shows at most %d runs", runParameter, demand.MaxRunsPerRequest)
		}
	}
	return nil
}

// at returns the address of inferencePath or evaluationPath for this run alone.
func (c runChoice) at(path string) query {
	return query{path: path}.with(runParameter, view.ID(c.id)).withNumber("attempt", c.attempt)
}

func (c runChoice) details() query {
	return query{path: "/runs/" + view.ID(c.id)}.withNumber("attempt", c.attempt)
}
