package e2e

import (
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func toVerify(t *testing.T) *warehouse {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(night(1, 1000), night(2, 700), Files{"run.json": f.Official(3, "2026-09-03"), "bmk_job/agg.json": f.Row(J{"tput_per_gpu": 1000}),
		"server_logs_job/server.log": "ready\n", "configs/thresholds.yaml": "default: {gsm8k: 0.9}", f.Evals: []J{f.Eval()}, f.Stats: J{"h100": J{"n_success": 4, "total": 5}}})
	w.blips().count(1)
	contains(t, w.ixw("verify"), "1 attachment and 3 runs", "Nothing is wrong")
	return w
}

func TestVerifyFindsChangedRowsAndReprocessMendsThem(t *testing.T) {
	w := toVerify(t)
	w.execute(w.connect(), `DELETE FROM evals`)
	found, _ := w.exits(1, "verify")
	contains(t, found, "run 3: evals: 0 stored, and its input gives 1", "ixw reprocess")
	w.ixw("reprocess")
	w.ixw("verify")
}

func TestVerifyNamesDamagedFiles(t *testing.T) {
	w := toVerify(t)
	const resultsOf = `(SELECT hashes[1] FROM artifacts WHERE name LIKE '%bmk%' AND run_id = `
	w.execute(w.connect(), `
		UPDATE blobs SET zstd = (SELECT zstd FROM blobs WHERE sha256 = `+resultsOf+`2)) WHERE sha256 = `+resultsOf+`1);
		DELETE FROM blobs WHERE sha256 = `+resultsOf+`2);
		UPDATE blobs SET zstd = substring(zstd FOR 20) WHERE sha256 = `+resultsOf+`3);
		UPDATE content_blocks SET zstd = (SELECT zstd FROM blobs WHERE sha256 = `+resultsOf+`1));
		UPDATE configs SET gpus = 4;
		UPDATE published_jobs SET run_id = 4;
		UPDATE published_thresholds SET run_id = 5;
		INSERT INTO published_attempts (run_id, attempt, since) VALUES (6, 1, now())`)

	found, _ := w.exits(1, "verify", "--json")
	contains(t, w.parse(found).at("damaged").text(),
		"run 1 attempt 1: results_bmk/agg_bmk.json does not match its hash", "run 2 attempt 1: results_bmk/agg_bmk.json is missing",
		"run 3 attempt 1: bmk_job/agg.json does not match its hash", "run 3 attempt 1: server_logs_job/server.log does not match its hash",
		"configs: row", "run 1 cannot be derived", "run 4 has derived rows and no input", "run 5 has derived", "run 6 has derived")
}
