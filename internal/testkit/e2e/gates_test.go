package e2e

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/inferencex/ixw/ingest"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

// slowed returns a sweep at a share of the usual throughput.
func slowed(share float64, concs ...int) []J {
	rows := f.Sweep(nil, concs...)
	for _, row := range rows {
		row["tput_per_gpu"] = share * row["tput_per_gpu"].(float64)
	}
	return rows
}

func TestEveryListFiltersByTheStoredGate(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), slowed(1, 4, 8, 16)), run(f.Unofficial(2, "2026-09-02"), slowed(0.7, 4, 8, 16)))

	failing := J{"id": "2", "gate": "fail", "gate_counts": J{"fail": 1, "warn": 0}, "gate_reasons": []J{{"code": "throughput_fell"}}}
	w.get("/api/v2/runs?gate=fail").at("items").are(failing)
	w.get("/api/v2/runs/2").is(failing)
	w.get("/?gate=fail&q=ENGINE:v1&format=json").at("items").are(failing)
	w.parse(w.ixw("runs", "--gate", "fail", "--json")).are(failing)
	if page := w.body("/?gate=pass"); !strings.Contains(page, "Run 1") || strings.Contains(page, "Run 2") {
		t.Errorf("the page of passing runs is %s", page)
	}
	w.getStatus(400, "/api/v2/runs?gate=red")

	w.ixw("runs", "withdraw", "1", "--reason", "a wrong baseline")
	w.get("/api/v2/runs?gate=pass").at("items").each("id").are("2", "1")
	w.post(200, "runs/1/restore", nil)
	w.get("/api/v2/runs?gate=fail").at("items").are(failing)
	w.graphQL(`{ runs(filter: {gate: [fail]}) { nodes { id gate gateCounts { fail } gateReasons { code } } } }`, nil).at("runs nodes").
		are(J{"id": "2", "gate": "fail", "gateCounts": J{"fail": 1}, "gateReasons": []J{{"code": "throughput_fell"}}})
}

func TestAServerJudgesWhatAProgramBesideItIngests(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), slowed(1, 4, 8, 16)))

	folder := run(f.Unofficial(2, "2026-09-02"), slowed(0.7, 4, 8, 16)).Write(t)
	if err := ingest.Paths(t.Context(), pgtest.Open(t, w.databaseURL), []string{folder}, ingest.Options{}); err != nil {
		t.Fatal(err)
	}
	w.get("/api/v2/runs").at("items").each("gate").are("fail", "pass")

	// As an earlier method left them.
	w.execute(w.connect(), `UPDATE gates SET method = 0, gate = 'warn'`)
	w.get("/api/v2/runs?gate=warn").at("items").count(0)
	w.parse(w.ixw("runs", "--json")).each("gate").are("fail", "pass")
}

func TestLateEvidenceChangesAGateAndOutlastsItsFile(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	baseline := Files{"run.json": f.Official(1, "2026-09-01"), f.Evals: []J{mergedEval(32, 4)}}
	row := f.Row(J{"tp": 1})
	job := Files{"run.json": f.Unofficial(3, "2026-09-03"), f.Benchmarks: []J{row}, "bmk_job/agg.json": row}
	withoutSamples := sampledEval(32, 0, 1, 2, 3)
	for name := range withoutSamples {
		if strings.Contains(name, "samples_") {
			delete(withoutSamples, name)
		}
	}
	w.ingest(with(baseline, withoutSamples), job, with(sampledEval(32, 4, 5, 6, 7, 8, 9), Files{"run.json": f.Unofficial(2, "2026-09-02")}))
	contains(t, w.body("/"), "0.9400 and needs 0.94, significantly down")
	w.get("/api/v2/runs/3").is(J{"gate": "pass"})

	w.ingest(with(baseline, sampledEval(32, 0, 1, 2, 3)))
	w.ingest(with(job, Files{"gpu_metrics_job/gpu_metrics.csv": "timestamp, index, utilization.gpu [%]\nt, 0, 99 %\nt, 1, 98 %\nt, 2, 97 %\n"}))
	if _, err := w.store.ExpireAttachments(t.Context(), time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}

	for range 2 {
		w.get("/api/v2/runs/3").at("gate_reasons").are(J{"code": "gpu_count_contradicted"})
		contains(t, w.body("/"), "0.9400 and needs 0.94, with no significant change") // It lost 6 questions and gained 4.
		w.ixw("reprocess")
	}
}

func TestAListOfRunsNeitherReadsNorGrowsWithARunsResults(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	var healthy, jagged []J
	for i := range 1500 {
		healthy = append(healthy, f.Row(J{"conc": i + 1, "tput_per_gpu": 100 * math.Pow(float64(i+1), 0.7)}))
		if i%2 == 0 { // so that many points are lost, too
			jagged = append(jagged, jaggedRow(i))
		}
	}
	w.ingest(run(f.Official(1, "2026-09-01"), healthy), run(f.Unofficial(2, "2026-09-02"), jagged))

	// A list that read a point would now fail.
	w.execute(w.connect(), `ALTER TABLE points RENAME TO hidden_points`)
	for _, list := range []string{"/?format=json", "/?q=engine&format=json", "/?q=qwen3.5&format=json", "/?gate=warn&format=json", "/api/v2/runs"} {
		w.get(list).at("items 0").is(J{"id": "2", "gate": "warn"})
		if size := len(w.body(list)); size > 6000 {
			t.Errorf("%s has %d bytes for two runs", list, size)
		}
	}
	contains(t, w.body("/"), "Run 2")
	w.execute(w.connect(), `ALTER TABLE hidden_points RENAME TO points`)
}
