package v2

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"slices"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/query/export"
	"github.com/inferencex/ixw/internal/store"
)

var exportableLists = map[string]reflect.Type{"points": reflect.TypeFor[pointsInput](), "evals": reflect.TypeFor[evalsInput]()}

// An Export is a checked request for a whole list as a file.
type Export struct {
	List   string // points or evals
	Format export.Format
	// Write returns the number of rows.
	Write func(context.Context, *store.Snapshot, io.Writer) (int, error)
}

// ParseExport reads a list's query as its route does. Any fault in it is a domain.ErrInvalid.
func ParseExport(ctx context.Context, list, rawQuery string) (*Export, error) {
	file, reply := &Export{List: list}, httptest.NewRecorder()
	request := &http.Request{Method: http.MethodGet, URL: &url.URL{Path: "/" + list, RawQuery: rawQuery}, Header: http.Header{}, Body: http.NoBody}
	if queryReader().ServeHTTP(reply, request.WithContext(context.WithValue(ctx, exportKey{}, file))); file.Write != nil {
		return file, nil
	}
	var problem huma.ErrorModel
	if err := json.Unmarshal(reply.Body.Bytes(), &problem); err != nil {
		return nil, fmt.Errorf("there is no list of %s", list)
	}
	return nil, domain.Invalidf("%s", problem.Detail)
}

type exportKey struct{}

// queryReader serves no client. huma reads and checks a query only as part of a request.
var queryReader = sync.OnceValue(func() http.Handler {
	mux, config := http.NewServeMux(), huma.DefaultConfig("", "")
	config.CreateHooks, config.Transformers = nil, []huma.Transformer{explainBadParameters}
	api := humago.New(mux, config)
	readQuery(api, "points", export.Points, func(in *pointsInput) (string, func(*catalog.Catalog) (store.PointFilter, error)) {
		return in.Format, in.filter
	})
	readQuery(api, "evals", export.Evals, func(in *evalsInput) (string, func(*catalog.Catalog) (store.EvalFilter, error)) {
		return in.Format, in.filter
	})
	return mux
})

func readQuery[In, Filter any](api huma.API, list string, write func(context.Context, *store.Snapshot, Filter, export.Format, io.Writer) (int, error),
	parts func(*In) (format string, filter func(*catalog.Catalog) (Filter, error))) {
	register(api, huma.Operation{Method: http.MethodGet, Path: "/" + list, OperationID: list}, func(ctx context.Context, in *In) (bool, error) {
		format, resolve := parts(in)
		if _, err := resolve(catalog.Builtin()); err != nil { // A bad value shows before any database is opened.
			return false, err
		}
		file, _ := ctx.Value(exportKey{}).(*Export)
		file.Format = export.Format(format)
		file.Write = func(ctx context.Context, s *store.Snapshot, out io.Writer) (int, error) {
			filter, err := withCatalog(ctx, s, resolve)
			if err != nil {
				return 0, err
			}
			return write(ctx, s, filter, file.Format, out)
		}
		return true, nil
	})
}

// A Filter is a parameter that narrows a list.
type Filter struct {
	Name, Doc string
	Choices   string // separated by commas, or empty
}

// FiltersOf returns the filters of points or of evals.
func FiltersOf(list string) (filters []Filter) {
	for _, f := range reflect.VisibleFields(exportableLists[list]) {
		if name := f.Tag.Get("query"); name != "" && !slices.Contains([]string{"format", "limit", "cursor"}, name) {
			filters = append(filters, Filter{name, f.Tag.Get("doc"), f.Tag.Get("enum")})
		}
	}
	return filters
}
