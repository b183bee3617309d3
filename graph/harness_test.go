package graph_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

type J = fixture.J

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// A site is the whole server over one database.
type site struct {
	store   *store.Store
	handler http.Handler
}

func open(t testing.TB, url string) site {
	t.Helper()
	s := site{store: pgtest.Open(t, url)}
	var err error
	if s.handler, err = api.New(t.Context(), s.store, api.Options{}); err != nil {
		t.Fatal(err)
	}
	return s
}

func newSite(t *testing.T, paths ...string) site {
	t.Helper()
	s := open(t, pgtest.URL(t))
	s.ingest(t, ingest.Options{}, paths...)
	return s
}

var scenarios = fixture.InRepo("internal/demo/scenarios")

var demoDatabase = pgtest.Template{Fill: func(ctx context.Context, s *store.Store) (failures error) {
	err := ingest.Paths(ctx, s, []string{scenarios}, ingest.Options{Report: func(o ingest.Outcome) { failures = errors.Join(failures, o.Err) }})
	return errors.Join(err, failures)
}}

// demoSite has all the scenarios.
func demoSite(t *testing.T) site {
	t.Helper()
	return open(t, demoDatabase.URL(t))
}

func (s site) ingest(t *testing.T, options ingest.Options, paths ...string) {
	t.Helper()
	options.Report = func(o ingest.Outcome) {
		if o.Err != nil {
			t.Errorf("ingesting %s: %v", o.Path, o.Err)
		}
	}
	if err := ingest.Paths(t.Context(), s.store, paths, options); err != nil {
		t.Fatal(err)
	}
	s.store.AwaitWatchers(t.Context())
}

func runFolder(t *testing.T, record J, rows ...[]J) string {
	return fixture.Files{"run.json": record, fixture.Benchmarks: slices.Concat(rows...)}.Write(t)
}

func (s site) send(t testing.TB, method, path string, body []byte) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	s.handler.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), method, path, bytes.NewReader(body)))
	return recorder
}

func parse(t testing.TB, text []byte) (reply any) {
	t.Helper()
	if err := json.Unmarshal(text, &reply); err != nil {
		t.Fatalf("%v in %.300s", err, text)
	}
	return reply
}

func (s site) post(t testing.TB, query string, variables J) (status int, reply any) {
	t.Helper()
	r := s.send(t, http.MethodPost, "/graphql", fixture.Bytes(J{"query": query, "variables": variables}))
	return r.Code, parse(t, r.Body.Bytes())
}

// ask returns the data of a query that must have no errors.
func (s site) ask(t testing.TB, query string, args ...any) any {
	t.Helper()
	if len(args) > 0 {
		query = fmt.Sprintf(query, args...)
	}
	status, reply := s.post(t, query, nil)
	if status != http.StatusOK || at(reply, "errors") != nil {
		t.Fatalf("%.300s\nstatus %d: %v", query, status, at(reply, "errors"))
	}
	return at(reply, "data")
}

func (s site) rest(t *testing.T, path string) any {
	t.Helper()
	r := s.send(t, http.MethodGet, "/api/v2/"+path, nil)
	if r.Code != http.StatusOK {
		t.Fatalf("GET %s: %d %s", path, r.Code, r.Body)
	}
	return parse(t, r.Body.Bytes())
}

func readText(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// questions returns the query files, in the order of their numbers.
func questions(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob("queries/*.graphql")
	if err != nil || len(paths) != 23 {
		t.Fatalf("found %d queries, want 23: %v", len(paths), err)
	}
	return paths
}

// at follows keys and indexes, separated by dots. A * goes into every item, and gives one flat list.
func at(value any, path string) any {
	if path == "" {
		return value
	}
	step, rest, _ := strings.Cut(path, ".")
	if object, isObject := value.(J); isObject {
		return at(object[step], rest)
	}
	items := list(value)
	if i, err := strconv.Atoi(step); err == nil && i < len(items) {
		return at(items[i], rest)
	} else if step != "*" {
		return nil
	}
	all := []any{}
	for _, item := range items {
		if found := at(item, rest); strings.Contains(rest, "*") {
			all = append(all, list(found)...)
		} else {
			all = append(all, found)
		}
	}
	return all
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}

// inAnyOrder is a list that agree matches as a set.
type inAnyOrder []any

// agree demands what want names: objects may have more fields, and numbers may differ by rounding.
func agree(t *testing.T, got, want any) {
	t.Helper()
	if complaint := differ("", got, want); complaint != "" {
		t.Error(complaint)
	}
}

func differ(path string, got, want any) string {
	same := got == nil && want == nil
	switch want := want.(type) {
	case J:
		object, isObject := got.(J)
		for key, value := range want {
			if complaint := differ(path+"."+key, object[key], value); complaint != "" {
				return complaint
			}
		}
		same = isObject
	case []any:
		same = len(list(got)) == len(want)
		for i := 0; same && i < len(want); i++ {
			if complaint := differ(fmt.Sprint(path, ".", i), list(got)[i], want[i]); complaint != "" {
				return complaint
			}
		}
	case inAnyOrder:
		left := slices.Clone(list(got))
		for _, item := range want {
			i := slices.IndexFunc(left, func(candidate any) bool { return differ("", candidate, item) == "" })
			if i < 0 {
				return fmt.Sprintf("%s lacks %v; it has %.1500s", path, item, fmt.Sprint(left))
			}
			left = slices.Delete(left, i, i+1)
		}
		same = len(left) == 0
	case int:
		same = got == float64(want)
	case float64:
		number, isNumber := got.(float64)
		same = isNumber && math.Abs(number-want) <= 1e-9*max(1, math.Abs(want))
	case string, bool:
		same = got == want
	}
	if same {
		return ""
	}
	return fmt.Sprintf("%s = %.700s, want %.700s", path, fmt.Sprint(got), fmt.Sprint(want))
}

type enumValue string

func literal(value any) string {
	switch value := value.(type) {
	case enumValue:
		return string(value)
	case []any:
		return "[" + strings.Join(each(value, literal), ", ") + "]"
	case J:
		return "{" + strings.Join(each(slices.Sorted(maps.Keys(value)), func(key string) string { return key + ": " + literal(value[key]) }), ", ") + "}"
	}
	text, _ := json.Marshal(value)
	return string(text)
}
