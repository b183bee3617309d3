//go:build faults

package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/internal/demo"
	"github.com/inferencex/ixw/internal/domain"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// oddValues are tried as every parameter. The first two are those that Postgres refuses as text.
var oddValues = []string{"\x00", "\xff\xfe", "", " ", "0", "-1", "1", "1.5", "1e999", "1e-320", "NaN", "-Inf", "2147483648", "9007199254740991",
	"9223372036854775807", "99999999999999999999", "true", "null", "0000-00-00", "0000-01-01", "0001-01-01", "9999-12-31", "2026-02-30",
	"9999-12-31T23:59:59-23:59", "'", `\`, "%", "%zz", "(", "{", "../..", "<b>", "a\r\nb", ",", "1,,1", "1,2147483648", "0x0", ":", "é💥",
	"MQ", "W10", "e30", "WyJcdTAwMDAiXQ", strings.Repeat("x", 9000), strings.Repeat("1,", 2000) + "1", strings.Repeat("f", 64)}

// A survey sends generated requests to every route, and fails on any that the server blames on itself or refuses without a word.
type survey struct {
	*warehouse
	random      *rand.Rand
	good        [][2]string // names and values that get a request past its checks
	goodInPaths []string    // the same for a parameter in the path
	sent        int
	failed      map[string]bool // the paths of routes that have been reported
}

// mixes is how many requests a route gets that change several parameters.
const mixes = 100

func TestNoParameterCausesAServerError(t *testing.T) {
	t.Parallel()
	newSurvey(t).run()
}

func newSurvey(t *testing.T) *survey {
	w := newWarehouse(t)
	w.listen(api.Options{AdminToken: adminToken, WebhookSecret: adminToken})
	w.ingestPaths(scenario("image-bump"))
	today := time.Now().UTC().Format(time.DateOnly)
	extremes := f.Sweep(J{"median_intvty": 1e-30, "median_ttft": 1e30, "median_tpot": 0, "median_e2el": -1}, 1, 100_000_000)
	w.ingest(f.With(run(f.Official(1, today), extremes), sampledEval(32), tracedJob("job", f.With(disaggAgentic, J{"conc": 7})), Files{
		"bmk_job/a.json":                  f.Row(J{"median_intvty": 50}),
		"server_logs_job/server.log":      "ready\n",
		"gpu_metrics_job/gpu_metrics.csv": "timestamp, index, power.draw [W]\n2026/06/10 20:34:26.165, 0, 75 W\n",
	}))
	w.ingest(Files{"run.json": f.Official(3, "2026-08-01"), f.Evals: []J{f.Eval(J{"em_strict": 0.5})}})
	alert := w.get("/api/v2/alerts").at("items 0 id").text()
	point := w.points("run_id=1&conc=4").at("0 id").text()
	eval := w.get("/api/v2/evals?run_id=" + demo.ImageBump).at("items 0 id").text()
	s := &survey{warehouse: w, random: rand.New(rand.NewPCG(9, 4)), failed: map[string]bool{}}
	s.goodInPaths = []string{demo.ImageBump, "qwen3.5-fp8-h100-sglang-mtp", "1", point, alert, "licences.txt", "base.css"}
	s.good = [][2]string{
		{"config_key", "qwen3.5-fp8-h100-sglang-mtp"}, {"model", "qwen3.5"}, {"isl", "8192"}, {"osl", "1024"}, {"at", "50"}, {"sequence", "8k/1k"},
		{"runId", demo.ImageBump}, {"source", "dynamo|decode|w"}, {"series", "power"}, {"id", point}, {"id", w.idOf("run_id=1&conc=7")}, {"ids", point},
		{"eval_result_id", eval},
		{"q", "ready"}, {"reason", "a test"}, {"date", today}, {"run_id", demo.ImageBump}, {"task", "gsm8k"}, {"from", "2026-09-01"}, {"to", "2026-09-30"},
		{"rawModel", "qwen3.5"}, {"xMetric", "median_intvty"}, {"yMetric", "tput_per_gpu"}, {"xDirection", "max"}, {"yDirection", "max"},
		{"framework", "sglang"}, {"hardware", "h100"}, {"precision", "fp8"}, {"spec_method", "none"}, {"conc", "32"}, {"runId", "1"}, {"run_id", "1"},
	}
	return s
}

func (s *survey) run() {
	routes := s.routes()
	for _, r := range routes {
		base, status := s.reach(&r)
		if status >= http.StatusBadRequest {
			s.Errorf("%s %s: no request got past its checks, the last with status %d. Add what it needs in newSurvey", r.method, r.path, status)
		}
		s.varyQuery(r, base)
		s.varyTheRest(r, base)
	}
	s.Logf("%d requests to %d routes", s.sent, len(routes))
	if len(routes) < 50 {
		s.Errorf("only %d routes were found", len(routes))
	}
}

// reach tries good paths and bodies until the route answers, and leaves those in r.
func (s *survey) reach(r *surveyedRoute) (query url.Values, status int) {
	bodies := [][]byte{nil}
	if r.method == http.MethodPost {
		for _, body := range s.goodBodies() {
			bodies = append(bodies, f.Bytes(body))
		}
	}
	for _, r.inPath = range s.goodInPaths {
		for _, r.body = range bodies {
			query, status = s.goodQuery(*r)
			if status < http.StatusBadRequest {
				return query, status
			}
		}
	}
	return query, status
}

func (s *survey) goodBodies() []any {
	return []any{run(f.Unofficial(2, "2026-09-11"), f.Sweep(J{"spec_decoding": "mtp"}, 4, 8)).Zip(s), deliveryOf(f.Unofficial(2, "2026-09-11")), J{"query": "{__typename}"},
		J{"sources": []string{"power_validation_job.json"}}, J{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}}
}

func deliveryOf(record any) J {
	return J{"action": "completed", "repository": J{"full_name": domain.DefaultRepo}, "workflow_run": record}
}

// goodQuery adds good parameters until the route answers.
func (s *survey) goodQuery(r surveyedRoute) (query url.Values, status int) {
	query = url.Values{}
	if !strings.HasPrefix(r.path, "/api/") {
		query.Set("unofficialRun", demo.ImageBump) // A page answers without one, but shows less.
	}
	status, _ = s.try(r, r.goodPath(), query, nil)
	for _, good := range s.good {
		if _, takes := r.choices[good[0]]; status >= http.StatusBadRequest && (takes || !r.described) {
			query.Set(good[0], good[1])
			status, _ = s.try(r, r.goodPath(), query, nil)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(query)) { // Some routes refuse what they do not know.
		var refusal struct{ Param string }
		if _, answer := s.try(r, r.goodPath(), query, nil); status == http.StatusBadRequest && json.Unmarshal([]byte(answer), &refusal) == nil && refusal.Param == name {
			query.Del(name)
		}
	}
	status, _ = s.try(r, r.goodPath(), query, nil)
	return query, status
}

func (s *survey) varyQuery(r surveyedRoute, base url.Values) {
	var heeded []string
	accepted := map[string][]string{}
	usualStatus, usual := s.try(r, r.goodPath(), base, nil)
	for _, name := range slices.Sorted(maps.Keys(r.choices)) {
		for i, value := range slices.Concat(oddValues, r.choices[name]) {
			query := maps.Clone(base)
			query.Set(name, strings.Trim(value, `"`))
			status, body := s.try(r, r.goodPath(), query, nil)
			if (r.described || r.choices[name] != nil || status != usualStatus || body != usual) && !slices.Contains(heeded, name) {
				heeded = append(heeded, name)
			}
			if i >= len(oddValues)/6 && !slices.Contains(heeded, name) {
				break // It is another route's.
			}
			if status < http.StatusBadRequest {
				accepted[name] = append(accepted[name], query.Get(name))
			}
		}
	}
	for i := 0; i < mixes && len(heeded) > 1; i++ {
		query := maps.Clone(base)
		for range 4 {
			if name := heeded[s.random.IntN(len(heeded))]; accepted[name] != nil {
				query.Set(name, accepted[name][s.random.IntN(len(accepted[name]))])
			}
		}
		s.try(r, r.goodPath(), query, nil)
	}
}

// varyTheRest changes the path, the headers and the body.
func (s *survey) varyTheRest(r surveyedRoute, base url.Values) {
	for _, value := range oddValues {
		if r.path != r.goodPath() {
			s.try(r, r.pathWith(value), base, nil)
		}
		if !strings.ContainsAny(value, "\x00\r") && len(value) < 100 {
			s.try(r, r.goodPath(), base, nil, "Accept", value, "Accept-Encoding", value, "Accept-Language", value, "If-None-Match", value, "Range", "bytes="+value, "Cookie", value)
		}
		if r.method != http.MethodPost {
			continue
		}
		bodies := []any{value, "PK\x03\x04" + value, []J{f.Row(J{"hw": value})}, []J{f.Row(J{"conc": value})}, J{"query": value, "variables": value},
			deliveryOf(value), deliveryOf(f.Unofficial(2, "2026-09-11", J{"updated_at": value})), deliveryOf(f.Unofficial(2, "2026-09-11", J{"id": value})),
			Files{"run.json": f.Unofficial(2, "2026-09-01", J{"name": value, "head_sha": value}), "bmk_" + value + "/a.json": f.Row(J{"image": value})}.Zip(s)}
		for _, field := range r.fields {
			bodies = append(bodies, J{field: value})
		}
		for _, body := range bodies {
			s.try(r, r.goodPath(), base, f.Bytes(body))
		}
	}
}

func (s *survey) try(r surveyedRoute, path string, query url.Values, body []byte, header ...string) (status int, answer string) {
	s.sent++
	target := path + "?" + query.Encode()
	if body == nil {
		body = r.body
	}
	if r.path == "/mcp" && !slices.Contains(header, "Accept") {
		header = append(header, "Accept", "application/json, text/event-stream")
	}
	signature := hmac.New(sha256.New, []byte(adminToken))
	signature.Write(body)
	reply, content := s.send(r.method, target, body, append(header, "Authorization", "Bearer "+adminToken, "Content-Type", "application/json",
		"X-GitHub-Event", "workflow_run", "X-Hub-Signature-256", "sha256="+hex.EncodeToString(signature.Sum(nil)))...)
	unexplained := reply.status >= http.StatusBadRequest && len(content) == 0
	if (reply.status == http.StatusInternalServerError || unexplained) && !s.failed[r.path] {
		s.failed[r.path] = true
		s.Errorf("%s %.300s %.200q %q: status %d: %.200s", r.method, target, body, header, reply.status, content)
	}
	return reply.status, string(content)
}
