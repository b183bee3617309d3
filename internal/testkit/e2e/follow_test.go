package e2e

import (
	"archive/tar"
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/domain/redact"
	"github.com/inferencex/ixw/internal/server/admission"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/warehouse/follow"
)

// A tap stands between a follower and its source. It notes the requests, and can answer some itself.
type tap struct {
	url string

	mu       sync.Mutex
	source   *warehouse
	requests []*http.Request
	answers  map[string]http.HandlerFunc // by path
}

func tapInto(source *warehouse) *tap {
	tp := &tap{source: source, answers: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		tp.mu.Lock()
		tp.requests = append(tp.requests, r.Clone(r.Context()))
		target, _ := url.Parse(tp.source.baseURL)
		answer := tp.answers[r.URL.Path]
		tp.mu.Unlock()
		if answer == nil {
			answer = httputil.NewSingleHostReverseProxy(target).ServeHTTP
		}
		answer(out, r)
	}))
	source.Cleanup(server.Close)
	tp.url = server.URL
	return tp
}

func (tp *tap) answer(path string, answer http.HandlerFunc) {
	tp.mu.Lock()
	defer tp.mu.Unlock()
	tp.answers["/api/v2/"+path] = answer
}

func (tp *tap) switchTo(source *warehouse) {
	tp.mu.Lock()
	defer tp.mu.Unlock()
	tp.source = source
}

// take returns the requests since the last call.
func (tp *tap) take() (requests []*http.Request) {
	tp.mu.Lock()
	defer tp.mu.Unlock()
	requests, tp.requests = tp.requests, nil
	return requests
}

func (tp *tap) hasSeen(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, r := range tp.take() {
		got = append(got, strings.TrimPrefix(r.URL.RequestURI(), "/api/v2/"))
		if r.Header.Get("Authorization") != "" || r.Method != http.MethodGet {
			t.Errorf("%s %s came with %v", r.Method, r.URL, r.Header)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the source was asked for %q, want %q", got, want)
	}
}

// catchUp is "ixw follow" in this process.
func (w *warehouse) catchUp(address string) (follow.Report, error) {
	w.Helper()
	source, err := follow.ParseSource(address)
	if err != nil {
		w.Fatal(err)
	}
	return follow.New(w.store, source).CatchUp(w.Context())
}

// mirrors follows a source, and demands its replies about published runs.
func (w *warehouse) mirrors(source *warehouse) {
	w.Helper()
	source.store.FinishWrites(w.Context())
	if report, err := w.catchUp(source.baseURL); err != nil || len(report.Failures)+len(report.Conflicts) > 0 {
		w.Fatalf("following gave %+v and the error %v", report, err)
	}
	routes := slices.DeleteFunc(historyRoutes(), func(route string) bool { return !strings.HasPrefix(route, "/api/v1/") })
	for _, official := range source.get("/api/v2/runs?status=official").at("items").items() {
		id := official.at("id").text()
		routes = append(routes, "/api/v2/runs/"+id)
		if comparison := "/api/v2/runs/" + id + "/comparison"; source.statusOf(comparison) == http.StatusOK { // A 404 suggests unofficial runs too.
			routes = append(routes, comparison)
		}
	}
	w.answersLike(source, append(routes, "/api/v2/catalog", "/api/v2/flags", "/api/v2/evals", "/api/v2/points?limit=1000", "/api/v2/runs?status=official")...)
}

func followRandomHistory(t *testing.T, seed uint64) {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 19))
	source, follower := newWarehouse(t), newWarehouse(t)
	folders := randomHistory(r)
	r.Shuffle(len(folders), func(i, j int) { folders[i], folders[j] = folders[j], folders[i] })
	for half := range slices.Chunk(folders, len(folders)/2+1) {
		source.ingest(half...)
		follower.mirrors(source)
	}
	source.operate(r)
	source.ixw("catalog", "add", "hardware", "x900", "--name", "X 900")
	follower.mirrors(source)
}

func TestAFollowerAnswersAsItsSourceDoes(t *testing.T) {
	t.Parallel()
	followRandomHistory(t, 1)
}

func TestImportsCorrectionsAndSecretsReachAFollowerAsTheSourceShowsThem(t *testing.T) {
	t.Parallel()
	const token = "hf_" + "abcdefghijklmnopqrstuvwxyz"
	source, follower := newWarehouse(t), newWarehouse(t)
	secretive := J{"image": "example/engine:25.1.0.3", "note": token, "workers": []J{{"host": "8.8.4.4"}}}
	source.ingest(run(f.Official(1, "2026-06-01", J{"actor": J{"login": "somebody"}}), f.Sweep(J{"hw": "h200"}, 4)),
		run(f.Official(2, "2026-09-01"), f.Sweep(secretive, 4, 8)), run(f.Unofficial(3, "2026-09-02"), f.Sweep(nil, 4)))
	follower.mirrors(source)
	source.getStatus(http.StatusNotFound, "/api/v2/offers/3")
	_, first := source.request(http.MethodGet, "/api/v2/offers/1")
	_, second := source.request(http.MethodGet, "/api/v2/offers/2")
	showsNone(t, string(first)+string(second), token, "8.8.4.4", "somebody")
	contains(t, string(second), redact.Mark)

	// The import leaves out run 1, which the follower has as published.
	source.importExits(0, incumbentWith(t, with(run(f.Official(4, "2026-07-01"), f.Sweep(J{"hw": "b200"}, 4, 8)), Files{f.Evals: []J{f.Eval()}})))
	source.ixw("runs", "withdraw", "4", "--point", "1", "--reason", "noise")
	source.ixw("runs", "withdraw", "2", "--point", source.points("run_id=2").at("0 id").text(), "--reason", "noise")
	source.ixw("runs", "set-digest", "2", "example/engine:25.1.0.3", digestA)
	follower.mirrors(source)
	follower.points("").are(J{"conc": 8, "image": J{"digest": digestA}}, J{"id": "2"})
	follower.getStatus(http.StatusNotFound, "/api/v2/runs/3")

	source.ingest(run(f.Official(2, "2026-09-01"), f.Sweep(f.With(secretive, J{"tput_per_gpu": 7}), 4, 8)))
	source.ingest(with(Files{"run.json": f.Official(5, "2026-09-03")}, tracedJob("job", f.With(disaggAgentic, J{"conc": 7}))))
	follower.mirrors(source)
	follower.points("run_id=5").at("0 metrics").is(J{"p90_e2e_norm_intvty": 50})
	third := newWarehouse(t)
	third.mirrors(follower.rebuilt(0))
	third.answersLike(source, latest)
}

func TestAFollowerResumesAndTellsItsSourceNothing(t *testing.T) {
	t.Parallel()
	source, w := newWarehouse(t), newWarehouse(t)
	source.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)), run(f.Official(2, "2026-09-02"), f.Sweep(nil, 4, 8)))
	w.ingest(run(f.Unofficial(77, "2026-09-03"), f.Sweep(nil, 4)))
	w.env = append(w.env, "IXW_READ_TOKEN="+readToken, "IXW_ADMIN_TOKEN="+adminToken)
	tp := tapInto(source)

	tp.answer("offers/2", func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusBadGateway) })
	_, complaint := w.exits(1, "follow", tp.url)
	contains(t, complaint, "copying run 2", "502")
	tp.hasSeen(t, "offers", "offers/1", "offers/2")
	tp.answer("offers/2", nil)
	contains(t, w.ixw("follow", tp.url+"/"), "Copied 1 run")
	tp.hasSeen(t, "offers", "offers/2")
	contains(t, w.ixw("follow", tp.url+"/api/v2"), "Up to date")
	tp.hasSeen(t, "offers")
	contains(t, w.ixw("compare", "77"), "run 2")

	s := w.startServer("--follow", tp.url, "--follow-every", "100ms")
	w.eventually("the server asks whether anything has changed", func() bool {
		return slices.ContainsFunc(tp.take(), func(r *http.Request) bool { return r.Header.Get("If-None-Match") != "" })
	})
	source.ixw("runs", "withdraw", "2", "--reason", "wrong clocks")
	w.eventually("the withdrawal arrives", func() bool { return len(w.get(latest).items()) == 1 })
	showsNone(t, s.log(), "WARN", "ERROR")
}

func TestARunThatTheSourceHasLostIsWithdrawnUntilItReturns(t *testing.T) {
	t.Parallel()
	source, w := newWarehouse(t), newWarehouse(t)
	source.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	tp := tapInto(source)
	for _, state := range []*warehouse{source, newWarehouse(t), source} {
		tp.switchTo(state)
		if _, err := w.catchUp(tp.url); err != nil {
			t.Fatal(err)
		}
		w.answersLike(state, latest)
		w.points("status=any").count(1)
	}
	w.answersLike(source, "/api/v2/runs/1")
}

func sending(contentType string, body []byte) http.HandlerFunc {
	return func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", contentType)
		_, _ = out.Write(body)
	}
}

func tarOf(files Files) []byte {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for name, content := range files {
		data := f.Bytes(content)
		_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(data))})
		_, _ = archive.Write(data)
	}
	_ = archive.Close()
	return packed.Bytes()
}

func TestABadSourceChangesNothingThatItShouldNot(t *testing.T) {
	t.Parallel()
	source, w := newWarehouse(t), newWarehouse(t)
	source.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)), run(f.Official(2, "2026-09-02"), f.Sweep(J{"hw": "h200"}, 4)))
	w.ingestExits(0, "--run-id", "9", Files{f.Benchmarks: f.Sweep(J{"hw": "b200"}, 4)}.Write(t))
	tp := tapInto(source)

	var huge bytes.Buffer
	_ = tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "1/results_bmk/agg.json", Size: 1 << 40})
	record, state := f.Official(1, "2026-09-01"), J{"changes": []J{}}
	namingOwn := J{"changes": []J{{"action": "publish", "merge_run_id": 9, "at": "2026-09-01"}}}
	for want, packed := range map[string][]byte{
		"256 MiB":                  huge.Bytes(),
		"no attempt":               tarOf(nil),
		"unexpected EOF":           tarOf(Files{"1/run.json": record})[:600],
		"ATTEMPT/ARTIFACT/PATH":    tarOf(Files{"run.json": record}),
		"that of run 9":            tarOf(Files{"1/run.json": f.Official(9, "2026-09-01"), "1/state.json": state}),
		"no usable state.json":     tarOf(Files{"1/run.json": record, "1/state.json": J{"changes": []J{{"action": "shred"}}}}),
		"under the number 9":       tarOf(Files{"1/run.json": record, "1/state.json": namingOwn}),
		"results under the number": tarOf(Files{"1/run.json": record, "1/state.json": state, "1/" + f.Reuse: J{"source_run_id": 9, "source_run_attempt": 1}}),
	} {
		tp.answer("offers/1", sending(follow.TarType, packed))
		report, err := w.catchUp(tp.url)
		contains(t, fmt.Sprint(report.Failures, err), "run 1 was not copied", want)
	}
	for want, answer := range map[string]http.HandlerFunc{
		"8 MiB":            sending("application/json", bytes.Repeat([]byte(" "), 9<<20)),
		"a list of runs":   sending("application/json", []byte("{}")),
		"entry 1":          sending("application/json", []byte(`{"runs": [{"run_id": "-1", "revision": "1"}]}`)),
		"catalog entry 1":  sending("application/json", []byte(`{"runs": [], "catalog": [{}]}`)),
		"not as ixw does":  sending("text/html", []byte("<p>Hello")),
		"redirects to":     http.RedirectHandler(source.baseURL+"/api/v2/offers", http.StatusFound).ServeHTTP,
		"its own read tok": func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusUnauthorized) },
	} {
		tp.answer("offers", answer)
		_, err := w.catchUp(tp.url)
		contains(t, fmt.Sprint(err), want)
	}
	w.points("").are(J{"hardware": "h200"})

	// Only run 7 is the same run in both: a sweep that is published after it was pulled here.
	w.ingest(run(f.Unofficial(7, "2026-09-03"), f.Sweep(nil, 8)), run(f.Unofficial(8, "2026-09-03", J{"head_sha": "abcdef12"}), f.Sweep(nil, 8)))
	source.ingest(run(f.Unofficial(7, "2026-09-03"), f.Sweep(nil, 8)), run(f.Official(8, "2026-09-03"), f.Sweep(nil, 8)), run(f.Official(9, "2026-09-03"), f.Sweep(nil, 8)))
	source.ixw("runs", "publish", "7")
	_, complaint := w.exits(1, "follow", source.baseURL)
	contains(t, complaint, "run 8 was not copied", "run 9 was not copied", "other results")
	w.get("/api/v2/runs?status=official").at("items").each("id").are("7", "2", "1")
	w.points("run_id=9").are(J{"hardware": "b200", "run": J{"status": "unofficial"}})
}

func TestAPrivateSourceIsFollowedWithTheTokenInItsURL(t *testing.T) {
	t.Parallel()
	address, _ := url.Parse(privateWarehouse(t).baseURL)
	address.User = url.UserPassword("", readToken)
	w := newWarehouse(t)
	showsNone(t, w.ixw("follow", address.String()), "token")
	w.get(latest).count(2)
}

func TestAFollowerSendsNoAlertAndShowsWhenItStalls(t *testing.T) {
	t.Parallel()
	source, w := newWarehouse(t), newWarehouse(t)
	lately := time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)
	source.ingest(Files{"run.json": f.Official(1, lately), f.Evals: []J{f.Eval(J{"em_strict": 0.5})}})
	tp := tapInto(source)
	w.exits(1, "follow", tp.url+"/mistyped")
	contains(t, w.ixw("status"), "/mistyped, never caught up")
	w.ixw("follow", tp.url)

	w.get("/api/v2/alerts?state=open").at("items").count(1)
	for site, want := range map[*warehouse]int{source: 1, w: 0} {
		var due []int64
		err := site.store.Read(t.Context(), func(s *store.Snapshot) (err error) {
			due, err = s.AlertsToDeliver(t.Context(), time.Now().Add(-24*time.Hour))
			return err
		})
		if err != nil || len(due) != want {
			t.Errorf("the alerts %v are due, with the error %v; want %d", due, err, want)
		}
	}

	label := fmt.Sprintf("{source=%q} ", tp.url)
	w.parse(w.ixw("status", "--json")).at("followed").are(J{"source": tp.url, "error": nil})
	contains(t, w.body("/metrics"), "ixw_follow_failing"+label+"0")
	tp.answer("offers", http.NotFound)
	w.exits(1, "follow", tp.url)
	contains(t, w.ixw("status"), "last caught up", "failed: following "+tp.url, "404")
	contains(t, w.body("/metrics"), "ixw_follow_failing"+label+"1", "ixw_follow_lag_seconds"+label)
}

func TestAnOfferOfFewRowsAndLargeFilesIsNoSmallWork(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	padded := string(f.Bytes(f.Sweep(nil, 4))) + strings.Repeat(" ", 2<<20)
	w.ingest(Files{"run.json": f.Official(1, "2026-09-01"), f.Benchmarks: padded})

	size := admission.Small
	err := w.store.Read(t.Context(), func(s *store.Snapshot) error {
		s.Meter(func(results int) error {
			size = max(size, admission.SizeOfResults(results))
			return nil
		})
		_, err := follow.Pack(t.Context(), s, 1)
		return err
	})
	if err != nil || size != admission.Medium {
		t.Errorf("the size is %v, and the error %v", size, err)
	}
}
