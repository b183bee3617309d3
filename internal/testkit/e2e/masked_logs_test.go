package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestALogIsMaskedAlikeInEveryRouteAndAcrossBlocks(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	token := "hf_" + strings.Repeat("Qz7", 11)
	const blockBytes = 256 << 10
	filler := strings.Repeat("é", (blockBytes-len(token))/2-10)
	raw := token + " " + filler + " " + token + " Ready at 203.0.113.9, ready at 10.0.0.1\n" // The second token lies in two blocks.
	masked := strings.NewReplacer(token, "***REDACTED***", "203.0.113.9", "***REDACTED***").Replace(raw)
	w.ingest(with(loggedJob(4, raw), Files{"run.json": f.Unofficial(1, "2026-09-01"), "server_logs_job4/a.log": "READY",
		"server_logs_job4/srt-single-node-logs.tar.gz": tarOfLog(t, "./worker.out", "idle")}))
	id := w.idOf("run_id=1")
	log, search := "/api/v1/server-log?id="+id, "/api/v1/server-log-search?id="+id

	found := w.get(search + "&q=+ready+")
	found.is(J{"query": "ready", "truncated": false, "incomplete": false, "matches": []J{
		{"fileName": "server.log", "match": "Ready", "after": " at ***REDACTED***, ready at 10.0.0.1\n"}, {"match": "ready"}, {"fileName": "a.log", "offset": 0}}})
	w.get(fmt.Sprintf("%s&limit=8&offset=%.0f", log, found.at("matches 0 offset").data)).is(J{"serverLog": "Ready at"})
	w.get(search + "&q=ready&limit=2").is(J{"truncated": true})
	for _, part := range []string{"hf_", "Qz7", "203.0"} {
		w.get(search + "&q=" + part).at("matches").count(0)
	}

	_, download := w.request(http.MethodGet, log+"&download=1")
	paged := ""
	for offset := any(0.0); offset != nil; {
		page := w.get(fmt.Sprintf("%s&offset=%.0f&limit=65530", log, offset))
		paged, offset = paged+page.at("serverLog").text(), page.at("nextOffset").data
	}
	for name, got := range map[string]string{"whole": w.get(log).at("serverLog").text(), "downloaded": string(download), "paged": paged} {
		if got != masked {
			t.Errorf("the log, %s, ends in %q", name, got[max(len(got)-100, 0):])
		}
	}

	w.get("/api/v1/server-log-files?id="+id).are("server.log", "a.log", "srt-single-node-logs/worker.out")
	w.getStatus(404, "/api/v1/server-log-files?id=9")
	w.get("/api/v1/server-log-search?id=9&q=x").is(J{"id": 9, "matches": []J{}})
	for query, message := range map[string]string{"&q=+": "q must contain 1-256 characters", "&q=a%00": "q must contain 1-256 characters",
		"&q=a&limit=101": "limit must be 1-100", "&q=a&limit=1e1": "limit must be 1-100"} {
		w.getStatus(400, search+query).is(J{"error": message})
	}
}

func TestTheNamesOfLogsAreMaskedAndStayApart(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(with(loggedJob(4, "main"), Files{"run.json": f.Unofficial(1, "2026-09-01"),
		"server_logs_job4/203.0.113.8_w.out": "first", "server_logs_job4/203.0.113.9_w.out": "second"}))
	id := w.idOf("run_id=1")
	const second = "***REDACTED***_w.out #2"
	w.get("/api/v1/server-log-files?id="+id).are("server.log", "***REDACTED***_w.out", second)
	w.get("/api/v1/server-log?id=" + id + "&file=" + url.QueryEscape(second)).is(J{"serverLog": "second"})
}

func TestWhatRowsSayInWordsIsMasked(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	const said = "no answer from 203.0.113.9"
	row := f.Row(J{"image": "docker://me:hunter2@registry.example#engine:1.2.3.4", "warnings": []string{said}, "power_invalid_reasons": []string{said}})
	w.ingest(with(run(f.Official(1, "2026-09-01"), []J{row}), Files{f.Evals: []J{f.Eval(J{"integration_error": J{"message": said}})}}))

	w.get(latest).are(J{"image": "docker://me:***REDACTED***@registry.example/engine:1.2.3.4"})
	for _, shown := range []string{w.get(latest).text(), w.compare(1).text(), w.get("/api/v2/runs/1").text(), w.ixw("export", "--format", "csv")} {
		if strings.Contains(shown, "hunter2") || strings.Contains(shown, "203.0.113.9") {
			t.Errorf("a secret is shown in %s", shown)
		}
	}
}

func TestARowsLabelsAndHostsAreMaskedInRepliesAndFlatExports(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), []J{f.Row(J{"router": J{"name": "https://me:hunter2@router", "version": "1.2.3.4"},
		"workers": []J{{"hosts": []string{"gpu1.net.oraclevcn.com"}}}})}))
	const masked = "https://me:***REDACTED***@router"
	w.get(latest).are(J{"metrics": J{"router_name": masked, "router_version": "1.2.3.4"}, "workers": []J{{"hosts": []string{"gpu1.***REDACTED***"}}}})
	contains(t, w.ixw("export", "--format", "csv"), masked)
}
