package e2e

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/api"
)

func TestOpenAPIListsEveryRouteAndEveryModel(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	handler, err := api.New(t.Context(), w.store, api.Options{})
	if err != nil {
		t.Fatal(err)
	}
	registered, described := []string{"get /api/openapi.json"}, []string{"get /api/openapi.json"}
	registered = append(registered, "get /api/v1/collectivex/runs", "get /api/v1/collectivex/runs/{runId}") // The dashboard has them.
	for _, route := range handler.(*echo.Echo).Routes() {
		if strings.HasPrefix(route.Path, "/api/") && route.Method != http.MethodHead && route.Method != echo.RouteNotFound {
			registered = append(registered, strings.ToLower(route.Method)+" "+regexp.MustCompile(`:(\w+)`).ReplaceAllString(route.Path, "{$1}"))
		}
	}
	for path, item := range w.get("/api/openapi.json").at("paths").data.(J) {
		for method := range item.(J) {
			described = append(described, method+" "+path)
		}
	}
	slices.Sort(registered)
	slices.Sort(described)
	w.asValue(described).is(slices.Compact(registered))

	w.ixw("catalog", "add", "model", "newmodel", "--name", "New-Model")
	allowed := w.getStatus(400, "/api/v1/benchmarks?model=x").at("allowed")
	contains(t, allowed.text(), "New-Model", "DeepSeek-R1-0528")
	w.get("/api/openapi.json").at("paths /api/v1/benchmarks get parameters 0").is(J{"name": "model", "required": true, "schema": J{"enum": allowed.data}})
}
