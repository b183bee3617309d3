package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

func (w *warehouse) post(want int, path string, content any) value {
	w.Helper()
	var body []byte
	contentType := "application/json"
	if content != nil {
		body = f.Bytes(content)
	}
	if _, isZip := content.([]byte); isZip {
		contentType = "application/zip"
	}
	r, answer := w.send(http.MethodPost, "/api/v2/"+path, body, "Authorization", "Bearer "+adminToken, "Content-Type", contentType)
	if r.status != want {
		w.Fatalf("POST %s: status %d, want %d: %s", path, r.status, want, answer)
	}
	return w.parse(string(answer))
}

func TestAnOperatorCanUploadPublishWithdrawAndRestore(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	folder := run(f.Unofficial(1, "2026-09-01"), f.Sweep(nil, 4, 8), []J{f.Row(J{"conc": "x"})})
	w.post(200, "runs", folder.Zip(t)).at("items").are(J{"run_id": "1", "status": "unofficial", "accepted": 2, "rejected": 1})
	contains(t, w.post(400, "runs", []byte("not a zip")).at("detail").text(), "zip")
	w.post(200, "runs?run_id=2&date=2026-08-01&publish=true", Files{"agg_bmk.json": f.Sweep(nil, 64)}.Zip(t))
	w.get(latest).each("conc").are(64)

	w.post(200, "runs/1/publish", J{"date": "2026-09-02", "by": "release bot"}).is(J{"status": "official", "state_changes": []J{{"by": "release bot"}}})
	id := w.points("conc=8").at("0 id").text()
	w.post(200, "runs/1/withdraw", J{"point_id": id, "reason": "noisy"})
	w.get(latest).each("conc").are(4)
	w.post(200, "runs/1/withdraw?reason=wrong", nil).is(J{"status": "withdrawn"})
	w.get(latest).each("conc").are(64)
	w.post(200, "runs/1/restore", nil).is(J{"status": "official"})

	for path, body := range map[string]any{"runs/1/withdraw": nil, "runs/1/restore": J{"attmept": 1}, "runs/1/publish": J{"attempt": 1}, "runs/1/publish?date=soon": nil} {
		w.post(400, path, body)
	}
	w.post(404, "runs/9/restore", nil)
}

func TestAnOperatorsPullIsQueuedAndItsFailureIsVisible(t *testing.T) {
	w, github := connected(t)
	github.Add(run(f.Unofficial(1, "2026-09-01"), f.Sweep(nil, 4)))
	w.post(202, "runs/1/ingest", nil) // This server has no token, so the jobs wait for one that has.
	w.post(202, "runs/2/ingest", nil)
	w.get("/api/v2/jobs").at("items").are(J{"run_id": "2", "state": "queued"}, J{"run_id": "1", "state": "queued"})

	w.serve()
	w.awaitRun(1, 1)
	w.eventually("only the failed job is left", func() bool {
		left := w.get("/api/v2/jobs").at("items").items()
		return len(left) == 1 && left[0].at("state").data == "failed"
	})
	contains(t, w.get("/api/v2/jobs?run_id=2").at("items 0 last_error").text(), "404 Not Found")
	contains(t, w.ixw("runs"), "404 Not Found")
}

func TestAFailedJobIsRetriedWithBackOff(t *testing.T) {
	w, github := connected(t)
	github.Add(run(f.Unofficial(1, "2026-09-01"), f.Sweep(nil, 4)))
	github.SetHook(func(rw http.ResponseWriter, _ *http.Request) bool {
		githubtest.Refuse(rw, 403, "Not accessible")
		return true
	})
	w.post(202, "runs/1/ingest", nil)
	w.serve()
	w.eventually("the job waits for its next try", func() bool {
		job := w.get("/api/v2/jobs").at("items 0")
		return job.at("state").data == "retrying" && job.at("next_try_at").data != nil && job.at("tries").data != 0.0
	})
	github.SetHook(nil)
	w.awaitRun(1, 1)
}

const webhookSecret = "It's a Secret to Everybody"

func (w *warehouse) deliver(want int, event, secret string, payload any) value {
	w.Helper()
	body, header := f.Bytes(payload), []string{"X-GitHub-Event", event, "Content-Type", "application/json"}
	if secret != "unsigned" {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write(body)
		header = append(header, "X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	}
	r, answer := w.send(http.MethodPost, "/api/v2/webhooks/github", body, header...)
	if r.status != want {
		w.Fatalf("a %s delivery: status %d, want %d: %s", event, r.status, want, answer)
	}
	return w.parse(string(answer))
}

func TestOnlySignedDeliveriesOfNewsQueueAPull(t *testing.T) {
	w, github := connected(t)
	record := func(number int) J {
		return f.Unofficial(1, "2026-09-01", J{"run_attempt": number, "run_started_at": fmt.Sprintf("2026-09-0%dT12:00:00Z", number), "updated_at": fmt.Sprintf("2026-09-0%dT13:00:00Z", number)})
	}
	delivery := func(run J, change J) J {
		return f.With(J{"action": "completed", "workflow_run": run, "repository": J{"full_name": "SemiAnalysisAI/InferenceX"}}, change)
	}
	github.Add(run(record(1), f.Sweep(nil, 4)))
	w.deliver(401, "workflow_run", "", delivery(record(1), nil)) // This server has no secret.

	w.env = append(w.env, "IXW_WEBHOOK_SECRET="+webhookSecret)
	w.serve()
	w.deliver(401, "workflow_run", "unsigned", delivery(record(1), nil))
	w.deliver(401, "workflow_run", "wrong", delivery(record(1), nil))
	w.deliver(200, "ping", webhookSecret, J{"zen": "x"})
	w.deliver(400, "workflow_run", webhookSecret, "Hello, World!")
	w.deliver(200, "workflow_run", webhookSecret, delivery(record(1), J{"repository": J{"full_name": "someone/InferenceX"}}))
	w.deliver(200, "workflow_run", webhookSecret, delivery(record(1), J{"action": "requested"}))
	w.deliver(200, "workflow_run", webhookSecret, delivery(f.With(record(1), J{"path": ".github/workflows/tests.yml"}), nil))
	w.get("/api/v2/jobs").at("items").count(0)

	w.deliver(202, "workflow_run", webhookSecret, delivery(record(1), nil)).is(J{"queued": true})
	w.awaitRun(1, 1)
	github.Add(run(record(2), f.Sweep(nil, 8)))
	w.deliver(202, "workflow_run", webhookSecret, delivery(f.With(record(2), J{"event": "push", "head_branch": "main"}), nil))
	w.awaitRun(1, 2)
	w.eventually("the queue is empty", func() bool { return len(w.get("/api/v2/jobs").at("items").items()) == 0 })

	asked := github.Requests("")
	for _, late := range []int{2, 1} {
		w.deliver(202, "workflow_run", webhookSecret, delivery(record(late), nil)).is(J{"queued": false})
	}
	w.get("/api/v2/runs/1").is(J{"attempt": 2, "status": "unofficial"}) // GitHub's word counts, not the delivery's.
	if github.Requests("") != asked {
		t.Error("a repeated delivery reached GitHub")
	}
}
