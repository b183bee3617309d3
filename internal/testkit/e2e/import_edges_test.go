package e2e

import (
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestAnImportNamesTheRowsThatLoseAValue(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	evals := []J{f.Eval(J{"em_strict": 0.5}), f.Eval(), f.Eval()}
	source := incumbentWith(t, with(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)), Files{f.Evals: evals}))
	source.Exec(`UPDATE benchmark_results SET date = '2026-08-30' WHERE id = 2`)

	w.importExits(0, source).at("warnings").count(2) // The second eval only repeats the third.
	contains(t, w.ixw("import", source.URL), "benchmark_results 2 is dated 2026-08-30", "eval_results 1 is left out", "other values")
}

func TestAnImportKeepsWhatADataParallelDeploymentStates(t *testing.T) {
	t.Parallel()
	w, shape := newWarehouse(t), J{"tp": 1, "ep": 8, "dp": 8}
	source := incumbentWith(t, Files{"run.json": f.Official(1, "2026-09-01"),
		f.Benchmarks: []J{f.Row(f.Agentic, shape)}, f.Evals: []J{f.Eval(J{"dp": 8})}})

	w.importExits(0, source)
	w.points("").are(J{"gpus": 8})
	w.get("/api/v1/evaluations/compact").at("rows 0 6").is(J{"dp": 8})
}

func TestAnImportedDatasetIsTheSameAsTheOneWithItsOwner(t *testing.T) {
	t.Parallel()
	w, source := newWarehouse(t), incumbentWith(t, run(f.Official(1, "2026-09-01"), []J{f.Row(f.Agentic)}))
	source.Exec(`INSERT INTO run_datasets VALUES (1, 'traces')`)
	w.importExits(0, source)
	replaying := func(name string) []J { return []J{f.Row(f.Agentic, J{"dataset": J{"hf_dataset_name": name}})} }
	w.ingest(run(f.Unofficial(2, "2026-09-02"), replaying("owner/traces")), run(f.Unofficial(3, "2026-09-03"), replaying("owner/others")))

	w.compare(2).at("notes").count(0)
	w.compare(3).at("notes").are(J{"code": "dataset_differs"})
}
