package e2e

import (
	"net/http"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestRecipesComeStalestFirst(t *testing.T) {
	w, github := connected(t)
	w.get("/api/v2/recipes").is(J{"master_run": nil, "items": []J{}})
	contains(t, w.ixw("recipes"), "No official run has master files")

	on := func(hardware string) string { return strings.ReplaceAll(f.PlannedMaster, "h100", hardware) + "\n" }
	key := func(hardware string) string { return strings.ReplaceAll(f.PlannedKey, "h100", hardware) }
	sweep := func(record J, master, hardware string) Files {
		return Files{"run.json": record, "configs/nvidia-master.yaml": master, f.Benchmarks: f.PlannedRows(J{"hw": hardware}, 8, 16, 32)}
	}
	bumped := strings.Replace(on("h200"), ":v1", ":v2", 1) + strings.Replace(on("h100"), "lmsysorg", "docker.io#lmsysorg", 1) + on("b200")
	w.ingest(
		sweep(f.Official(1, "2026-09-01"), on("h200")+on("mi300x"), "h200"),
		with(sweep(f.Official(2, "2026-09-02"), bumped, "h100"), Files{f.Evals: []J{f.Eval(J{"em_strict": 0.5})}}),
		sweep(f.Unofficial(3, "2026-09-03"), on("b200"), "b200"),
		sweep(f.Official(4, "2026-09-04"), on("h200"), "h200"))
	w.ingestExits(1, sweep(f.Official(5, "2026-09-05"), "[ broken", "mi355x").Write(t))
	w.post(200, "runs/4/withdraw", J{"reason": "a bad node"})
	github.SetHook(func(reply http.ResponseWriter, _ *http.Request) bool {
		_, _ = reply.Write(f.Bytes([]J{{"tag_name": "v3", "published_at": "2026-08-01T10:00:00Z"}}))
		return true
	})
	if _, err := w.puller(github).NewestRelease(t.Context(), "sgl-project/sglang", nil); err != nil {
		t.Fatal(err)
	}
	w.store.AwaitWatchers(t.Context())

	never := J{"config_key": key("b200"), "hardware": "b200", "published_date": nil, "published_image": nil, "image_published": false}
	stale := J{"config_key": key("h200"), "image": "lmsysorg/sglang:v2", "published_image": "lmsysorg/sglang:v1", "published_date": "2026-09-01",
		"published_run_id": "1", "image_published": false, "open_alerts": []J{}, "newest_release": J{"engine": "sglang", "tag": "v3"}}
	fresh := J{"config_key": key("h100"), "published_date": "2026-09-02", "image_published": true, "open_alerts": []J{{"kind": "failed_eval"}}}
	w.get("/api/v2/recipes").is(J{"master_run": J{"id": "2"}, "next_cursor": nil, "items": []J{never, stale, fresh}})
	w.get("/api/v2/recipes?cursor="+w.get("/api/v2/recipes?limit=1").at("next_cursor").text()).at("items").are(stale, fresh)
	w.get("/api/v2/recipes?hardware=H200&model=qwen3.5&framework=sglang").at("items").are(stale)
	w.getStatus(400, "/api/v2/recipes?cursor=abcd")
	w.parse(w.ixw("recipes", "--json", "--limit", "2")).are(never, stale)
	contains(t, w.ixw("recipes"), "run 2, 2026-09-02", "never", "the same", "v3")
	w.graphQL(`{ recipes(filter: {hardware: ["h100", "b200"]}) { nodes { configKey publishedDate openAlerts { run { id } } newestRelease { tag } } } }`, nil).
		at("recipes nodes").are(J{"publishedDate": nil, "openAlerts": []J{}},
		J{"configKey": key("h100"), "publishedDate": "2026-09-02", "openAlerts": []J{{"run": J{"id": "2"}}}, "newestRelease": J{"tag": "v3"}})
}

func TestAPointThatFitsTwoRecipesIsPublishedForBoth(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	twins := f.PlannedMaster + "\n" + strings.Replace(f.PlannedMaster, f.PlannedKey, f.PlannedKey+"-twin", 1)
	w.ingest(Files{"run.json": f.Official(1, "2026-09-01"), "configs/nvidia-master.yaml": twins, f.Benchmarks: f.PlannedRows(nil, 8)})

	w.get("/api/v2/recipes").at("items").each("published_image").are("lmsysorg/sglang:v1", "lmsysorg/sglang:v1")
}

func TestRecipesNameTheMasterFileThatTheyLack(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingestExits(1, Files{"run.json": f.Official(1, "2026-09-01"), f.Benchmarks: f.PlannedRows(nil, 8),
		"configs/nvidia-master.yaml": f.PlannedMaster, "configs/amd-master.yaml": "[ broken", "configs/thresholds.yaml": "[ broken"}.Write(t))

	const warning = "the keys of configs/amd-master.yaml are missing"
	listing := w.get("/api/v2/recipes")
	listing.at("items").count(1)
	listing.at("warnings").count(1)
	contains(t, listing.at("warnings 0").text(), warning)
	contains(t, w.graphQL(`{ recipes { warnings } }`, nil).at("recipes warnings 0").text(), warning)
}

func TestABaselineNamesItsCheckpointAndNodes(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	rows := f.Sweep(J{"model": "Qwen/Qwen3.5-397B-A17B-FP8"}, 4, 8, 16)
	w.ingest(Files{"run.json": f.Official(1, "2026-09-01"), f.Benchmarks: rows,
		"bmk_q_conc4_h100-cw_01/agg.json": rows[0], "bmk_q_conc8_h100-cw_00/agg.json": rows[1]})

	const route = "/api/v2/baselines?config_key=" + f.PlannedKey
	w.get(route).at("lines").are(J{"checkpoint": "Qwen/Qwen3.5-397B-A17B-FP8", "clusters": []string{"h100-cw"}, "nodes": []string{"h100-cw_00", "h100-cw_01"}})
	contains(t, w.ixw("baseline", f.PlannedKey), "Checkpoint: Qwen/Qwen3.5-397B-A17B-FP8", "Nodes: h100-cw_00, h100-cw_01")
	contains(t, w.body(route+"&format=markdown"), "Checkpoint: `Qwen/Qwen3.5-397B-A17B-FP8`", "Nodes: `h100-cw_00, h100-cw_01`")
}
