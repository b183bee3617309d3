package e2e

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/internal/jobs/demand"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestAnAgentHasAnUnknownRunFetched(t *testing.T) {
	w, github := onDemand(t, demand.Limits{})
	github.Add(run(f.Unofficial(1, "2026-09-01"), f.Sweep(nil, 4, 8)))
	a := w.agent()
	a.ask("compare_run", J{"run": 1}).at("lines 0 points").count(2)
	contains(t, a.refusal("check_run", J{"run": 2}), "could not be fetched from GitHub")
}

const findRunsCall = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "find_runs"}}`

func TestMCPHasTheServersLimitsAndAccessRules(t *testing.T) {
	t.Parallel()
	w := privateWarehouse(t)
	post := func(want int, body, part string) {
		t.Helper()
		r, reply := w.send(http.MethodPost, "/mcp", []byte(body), "Authorization", "Bearer "+readToken,
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
		if r.status != want || !strings.Contains(string(reply), part) {
			t.Errorf("%.100s: status %d, want %d and %q in %.300s", body, r.status, want, part, reply)
		}
	}
	post(http.StatusOK, findRunsCall, "Found 1 run.")
	post(http.StatusBadRequest, " ["+findRunsCall+"]", "a request of its own")

	_, stderr := w.client().exits(1, "mcp")
	contains(t, stderr, "set IXW_READ_TOKEN")
	a := w.client("IXW_READ_TOKEN=" + readToken).agentOnStdio()
	contains(t, a.refusal("graphql", J{"query": strings.Repeat("#", 200<<10)}), "TOO_LARGE")
	contains(t, a.refusal("graphql", J{"query": strings.Repeat("#", 2<<20)}), "IXW_SERVER: ", "Next: ")
	a.ask("find_runs", nil).at("runs").count(1)

	w.listen(api.Options{RequestsPerMinute: 2})
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, w.baseURL+"/mcp", io.MultiReader(strings.NewReader(strings.Repeat(" ", 2<<20)+findRunsCall)))
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusRequestEntityTooLarge {
		t.Fatalf("a long body of unknown length: %v, %v", response, err)
	}
	post(http.StatusOK, findRunsCall, "Found 1 run.")
	post(http.StatusTooManyRequests, findRunsCall, "the limit is 2 a minute")
}

// The request names no version of the protocol, since the SDK itself ends no work for clients of the older ones.
func TestToolCallsWaitTheirTurnAndEndWhenTheirCallersLeave(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	conn := w.connect()
	w.execute(conn, `BEGIN; LOCK attachment_links`)
	waiting := func() (count int) {
		if err := conn.QueryRow(t.Context(), `SELECT count(*) FROM pg_locks WHERE relation = 'attachment_links'::regclass AND NOT granted
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`).Scan(&count); err != nil {
			t.Fatal(err)
		}
		return count
	}
	const call = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "search_log", "arguments": {"point": 1}}}`
	ctx, leave := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	defer callers.Wait()
	defer leave()
	for range 12 {
		callers.Go(func() {
			request, _ := http.NewRequestWithContext(ctx, http.MethodPost, w.baseURL+"/mcp", strings.NewReader(call))
			request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
			if response, err := rawClient.Do(request); err == nil {
				t.Errorf("a call ended with status %d: %v", response.StatusCode, response.Body.Close())
			}
		})
	}
	queued := regexp.MustCompile(`ixw_admission_waiting\{lane="\w+"\} [1-9]`)
	w.eventually("some calls read and others wait", func() bool { return waiting() > 0 && queued.MatchString(w.body("/metrics")) })
	leave()
	w.eventually("their work ends", func() bool { return !queued.MatchString(w.body("/metrics")) && waiting() == 0 })
	if refused := regexp.MustCompile(`ixw_admission_refused_total.*\} [1-9]`).FindString(w.body("/metrics")); refused != "" {
		t.Errorf("calls waited on after their callers had left: %s", refused)
	}
}
