package graph_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func TestTheAcceptHeaderChoosesTheTypeAndTheFormOfARefusal(t *testing.T) {
	t.Parallel()
	const (
		plain   = "application/json"
		strict  = "application/graphql-response+json"
		good    = `{"query": "{ __typename }"}`
		invalid = `{"query": "{ noSuchField }"}`
	)
	s := newSite(t)
	for _, c := range []struct {
		accept, body, media string
		status              int
		hasData             bool
	}{
		{"", good, plain, http.StatusOK, true},
		{strict, good, strict, http.StatusOK, true},
		{"*/*", good, plain, http.StatusOK, true},
		{"text/html", good, plain, http.StatusOK, true},
		{strict + ", application/json;q=0.9", good, strict, http.StatusOK, true},
		{plain, invalid, plain, http.StatusUnprocessableEntity, true},
		{strict, invalid, strict, http.StatusBadRequest, false},
		{strict, "{", strict, http.StatusBadRequest, false},
		{strict, `{"query": "{ run(id: \"1\") { id } }"}`, strict, http.StatusOK, true},
	} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/graphql", strings.NewReader(c.body))
		request.Header.Set("Accept", c.accept)
		reply := httptest.NewRecorder()
		s.handler.ServeHTTP(reply, request)

		media, _, _ := strings.Cut(reply.Header().Get("Content-Type"), ";")
		_, hasData := parse(t, reply.Body.Bytes()).(map[string]any)["data"]
		if media != c.media || reply.Code != c.status || hasData != c.hasData {
			t.Errorf("%s accepting %q: %d %s %s", c.body, c.accept, reply.Code, media, reply.Body)
		}
		if vary := reply.Header().Values("Vary"); !slices.Contains(vary, "Accept") {
			t.Errorf("%s accepting %q varies by %q", c.body, c.accept, vary)
		}
	}
}
