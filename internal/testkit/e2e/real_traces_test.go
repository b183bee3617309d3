package e2e

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func recordedReply(t *testing.T, path string) (reply any) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(text).Decode(&reply)
	}
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// unrecorded are the fields whose recorded values ixw does not give: ids, what is newer than the
// recording, the pool that its ingester found no log for, and the offloading that it drops from flat rows.
var unrecorded = []string{"id", "version", "kvCachePoolTokens", "kv_offloading", "kv_offload_backend"}

// firstDifference allows for the incumbent's reading of nanoseconds as doubles, and for added fields.
func firstDifference(field string, got, want any) string {
	switch want := want.(type) {
	case J:
		object, _ := got.(J)
		for name, value := range want {
			member, found := object[name]
			if !found {
				return name + " is missing"
			}
			if difference := firstDifference(name, member, value); difference != "" && !slices.Contains(unrecorded, name) {
				return name + " " + difference
			}
		}
		return ""
	case []any:
		list, isList := got.([]any)
		if !isList || len(list) != len(want) {
			return fmt.Sprintf("has %d items, want %d", len(list), len(want))
		}
		for i := range want {
			if difference := firstDifference(field, list[i], want[i]); difference != "" {
				return fmt.Sprint(i, " ", difference)
			}
		}
		return ""
	case float64:
		tolerance := map[string]float64{"credit": 256, "start": 256, "ack": 256, "end": 256, "t": 256e-9, "durationS": 256e-9}[field]
		if n, isNumber := got.(float64); isNumber && math.Abs(n-want) <= max(tolerance, 1e-12*math.Abs(want)) {
			return ""
		}
	}
	if got != want {
		return fmt.Sprintf("is %v, want %v", got, want)
	}
	return ""
}

func TestRealTracesGiveTheRecordedReplies(t *testing.T) {
	t.Parallel()
	dir := f.Shared(t, "data/traces")
	w := newWarehouse(t)
	runs, _ := filepath.Glob(filepath.Join(dir, "2026-*"))
	w.ingestPaths(runs...)
	idOf := func(run, conc string) string { return w.points("run_id=" + run + "&conc=" + conc).at("0 id").text() }

	recorded, _ := filepath.Glob(filepath.Join(dir, "replies", "*.json.gz"))
	w.asValue(recorded).count(22)
	for _, path := range recorded {
		parts := strings.SplitN(strings.TrimSuffix(filepath.Base(path), ".json.gz"), "-", 3)
		id, route, want := idOf(parts[0], parts[1]), parts[2], recordedReply(t, path)
		got := w.get("/api/v1/" + route + "?id=" + id + "&ids=" + id)
		if route != "request-timeline" && route != "trace-server-metrics" {
			got = got.at(id)
			for _, only := range want.(J) {
				want = only
			}
		}
		if route == "trace-server-metrics" && parts[1] == "56" {
			// The recording has cached over prompt tokens. ixw gives the row's own value, as it does everywhere else.
			want.(J)["meta"].(J)["server_gpu_cache_hit_rate"] = 0.017256850822441147
		}
		if difference := firstDifference("", got.data, want); difference != "" {
			t.Errorf("%s: %s", filepath.Base(path), difference)
		}
	}

	for point, replays := range map[[2]string]float64{{"900000007001", "1"}: 1, {"900000007001", "56"}: 50, {"900000007002", "16"}: 18,
		{"900000007003", "16"}: 17, {"900000007004", "1"}: 4} {
		last := 0.0
		for _, number := range w.get("/api/v1/request-timeline?id=" + idOf(point[0], point[1])).at("requests").each("ri").items() {
			last = max(last, number.data.(float64))
		}
		w.asValue(last + 1).is(replays)
	}
	w.get("/api/v1/trace-server-metrics?id=" + idOf("900000007001", "1")).is(J{"kvCachePoolTokens": 3640828})
	w.getStatus(404, "/api/v1/trace-server-metrics?id="+idOf("900000007004", "1"))
}
