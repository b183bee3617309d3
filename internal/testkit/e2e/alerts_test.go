package e2e

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/jobs"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestAnAlertFromItsOpeningToItsRestoredCopy(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), slowed(1, 4, 8, 16)), run(f.Unofficial(9, "2026-09-02"), slowed(0.5, 4, 8, 16)),
		run(f.Official(2, "2026-09-02"), slowed(0.8, 4, 8, 16)), run(f.Official(3, "2026-09-03"), slowed(0.8, 4, 8, 16)))
	const key = "qwen3.5-fp8-h100-sglang"
	open := J{"state": "open", "kind": "regression", "run": J{"id": "2"}, "config_key": key}
	w.get("/api/v2/alerts").at("items").are(open)
	id := w.get("/api/v2/alerts").at("items 0 id").text()

	w.get("/api/v2/alerts?state=open&hardware=H100&model=qwen3.5&from=2026-09-02&to=2026-09-02&config_key=" + key).at("items").are(open)
	w.get("/api/v2/alerts?day=2026-09-02").at("items").are(open)
	w.graphQL(`{ alerts(filter: {day: "2026-09-02"}) { totalCount } }`, nil).at("alerts totalCount").is(1)
	for _, other := range []string{"day=2026-09-01", "day=2026-09-03", "state=resolved", "hardware=b200", "model=dsr1", "from=2026-09-03", "config_key=other", "kind=lost_curve"} {
		w.get("/api/v2/alerts?" + other).at("items").count(0)
	}
	contains(t, w.body("/alerts"), "Regression in "+key, id)
	contains(t, w.body("/metrics"), `ixw_alerts{state="open"} 1`, `ixw_alerts{state="resolved"} 0`)

	w.post(400, "alerts/"+id+"/acknowledge", J{"reason": " "})
	w.post(404, "alerts/1/acknowledge", J{"reason": "known"})
	w.post(200, "alerts/"+id+"/acknowledge", J{"reason": "known"}).is(J{"state": "acknowledged"})
	w.ixw("alerts", "acknowledge", id, "--reason", "a <b>safer</b> kernel", "--by", "ops")
	w.ixw("reprocess")
	known := J{"id": id, "state": "acknowledged", "acknowledgement": J{"by": "ops", "reason": "a <b>safer</b> kernel"}}
	w.parse(w.ixw("alerts", "--json")).are(known)
	var feed struct {
		Summaries []string `xml:"entry>summary"`
	}
	if err := xml.Unmarshal([]byte(w.body("/alerts.atom")), &feed); err != nil || len(feed.Summaries) != 1 {
		t.Fatalf("the feed has %q, and the error %v", feed.Summaries, err)
	}
	contains(t, feed.Summaries[0], "throughput fell", "a &lt;b&gt;safer")

	exported := filepath.Join(t.TempDir(), "runs")
	w.ixw("export", "--format", "runs", exported)
	restored := newWarehouse(t)
	restored.ingestPaths(exported)
	restored.get("/api/v2/alerts").at("items").are(known)

	w.post(200, "runs/2/withdraw", J{"reason": "a bad node"})
	w.ingest(run(f.Official(4, "2026-09-04"), slowed(1, 4, 8, 16)))
	recovered, withdrawn := J{"run_id": "3", "resolution": "recovered", "resolved_by_run_id": "4"}, J{"id": id, "resolution": "withdrawn"}
	w.get("/api/v2/alerts?state=resolved").at("items").are(recovered, withdrawn)
	w.get("/api/v2/alerts?cursor=" + w.get("/api/v2/alerts?limit=1").at("next_cursor").text()).at("items").are(withdrawn)
	w.graphQL(`{ alerts(filter: {state: [resolved], runId: [2]}) { nodes { id kind run { id } acknowledgement { by } } } }`, nil).at("alerts nodes").
		are(J{"id": id, "kind": "regression", "run": J{"id": "2"}, "acknowledgement": J{"by": "ops"}})
}

func TestAKnownAlertOutlastsTheReRunThatMendsIt(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), slowed(1, 4, 8, 16)), run(f.Official(2, "2026-09-02"), slowed(0.8, 4, 8, 16)))
	id := w.get("/api/v2/alerts").at("items 0 id").text()
	w.post(200, "alerts/"+id+"/acknowledge", J{"reason": "it runs again"})

	w.ingest(run(f.Official(2, "2026-09-02", J{"run_attempt": 2, "run_started_at": "2026-09-02T15:00:00Z"}), slowed(1, 4, 8, 16)))
	w.get("/api/v2/alerts/" + id).is(J{"state": "resolved", "resolution": "superseded"})
}

func TestOnlyAWholeEvalResolvesAFailedOne(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	scored := func(id int64, eval J) Files {
		return Files{"run.json": f.Official(id, fmt.Sprint("2026-09-0", id)), f.Evals: []J{f.Eval(eval)}}
	}
	w.ingest(scored(1, J{"em_strict": 0.5}), scored(2, J{"em_strict": 1, "n_eff": 10}), scored(3, J{"em_strict": 1, "n_eff": 0}), scored(4, nil))

	w.get("/api/v2/alerts").at("items").are(J{"run_id": "1", "resolution": "recovered", "resolved_by_run_id": "4"})
	w.compare(3).is(J{"gate": "warn", "reasons": []J{{"code": "eval_partial"}}})
	w.compare(4).at("evals").are(J{"baseline": 0.5})
}

func TestARealFailedEvalOpensAnAlert(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingestPaths(f.Shared(t, "data/runs/26918589379-1"))

	w.get("/api/v2/alerts").at("items").are(J{"state": "open", "kind": "failed_eval", "task": "gsm8k", "run_id": "26918589379"})
	contains(t, w.ixw("alerts"), "Failed eval in ", "gsm8k scores 0.87", "threshold of 0.94")
}

func TestTheWebhookGetsANewAlertAgainUntilItAccepts(t *testing.T) {
	t.Parallel()
	const secret = "a signing key"
	var tries atomic.Int32
	bodies := make(chan string, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		signature := hmac.New(sha256.New, []byte(secret))
		signature.Write(body)
		if r.Header.Get("X-Ixw-Signature-256") != fmt.Sprintf("sha256=%x", signature.Sum(nil)) || !strings.Contains(string(body), `"id":"`+r.Header.Get("X-Ixw-Delivery")+`"`) {
			t.Errorf("the headers %v do not fit %s", r.Header, body)
		}
		if tries.Add(1) == 1 {
			reply.WriteHeader(http.StatusServiceUnavailable)
		}
		bodies <- string(body)
	}))
	defer receiver.Close()

	failed := func(id int64, at time.Time, hardware string) Files {
		return Files{"run.json": f.Official(id, at.UTC().Format(time.RFC3339)), f.Evals: []J{f.Eval(J{"hw": hardware, "em_strict": 0.5})}}
	}
	w := newWarehouse(t)
	lately := time.Now().Add(-time.Hour)
	w.ingest(failed(1, lately.AddDate(0, 0, -3), "b200"), with(failed(2, lately, "h200"), Files{"state.json": J{"changes": []J{}}}), failed(3, lately, "h100"))
	w.get("/api/v2/alerts?state=open").at("items").count(3)

	webhook, err := jobs.NewWebhook(receiver.URL, secret, "https://ixw.example.com/")
	if err != nil {
		t.Fatal(err)
	}
	notifier, err := jobs.NewNotifier(w.store, webhook)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- notifier.Run(ctx) }()
	defer func() {
		stop()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	}()

	id := w.get("/api/v2/alerts?run_id=3").at("items 0 id").text()
	for range 2 {
		select {
		case body := <-bodies:
			w.parse(body).is(J{"id": id, "alert": J{"run_id": "3"}})
			contains(t, w.parse(body).at("text").text(), "Failed eval", "<https://ixw.example.com/evaluation?unofficialRun=3|Run 3>")
		case <-time.After(time.Minute):
			t.Fatal("no delivery came")
		}
	}
	if queued := w.number(w.connect(), `SELECT count(*) FROM river_job WHERE kind = 'alert'`); queued != 1 {
		t.Errorf("%d alerts were queued, want only the new one", queued)
	}

	w.importExits(0, incumbentWith(t, failed(4, lately.Add(-time.Hour), "mi300x")))
	w.get("/api/v2/alerts?run_id=4").at("items").are(J{"state": "open"})
	err = w.store.Read(ctx, func(s *store.Snapshot) error {
		due, err := s.AlertsToDeliver(ctx, time.Now().Add(-24*time.Hour))
		if len(due) > 0 {
			t.Errorf("after an import, the alerts %v are due", due)
		}
		return err
	})
	if queued := w.number(w.connect(), `SELECT count(*) FROM river_job WHERE kind = 'alert'`); err != nil || queued != 1 {
		t.Errorf("after an import, %d alerts were queued, with the error %v", queued, err)
	}
}
