package e2e

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/inferencex/ixw/ingest"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

const (
	topologyColumns = "is_multinode,prefill_tp,prefill_ep,prefill_pp,prefill_dcp_size,prefill_pcp_size,prefill_dp_attention,prefill_num_workers,num_prefill_gpu," +
		"decode_tp,decode_ep,decode_pp,decode_dcp_size,decode_pcp_size,decode_dp_attention,decode_num_workers,num_decode_gpu"
	curveColumns      = "id,date,config_key,model,hardware,framework,precision,spec_method,disagg,offload_mode,benchmark_type,isl,osl,conc,gpus"
	provenanceColumns = "run_id,run_attempt,run_status,run_url,head_sha,branch,pr,merge_run_id,runner,config_key_source,config_key_candidates," +
		"held,withdrawn,source_attempt,source_file,source_row"
)

// withRandomHistory returns a warehouse that holds the runs of randomHistory.
func withRandomHistory(t *testing.T, r *rand.Rand) *warehouse {
	t.Helper()
	w := newWarehouse(t)
	var paths []string
	for _, folder := range randomHistory(r) {
		paths = append(paths, folder.Write(t))
	}
	if err := ingest.Paths(t.Context(), w.store, paths, ingest.Options{}); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *warehouse) exported(path string) string {
	w.Helper()
	r, body := w.request(http.MethodGet, "/api/v2/"+path)
	if r.status != http.StatusOK {
		w.Fatalf("GET %s: status %d: %s", path, r.status, body)
	}
	return string(body)
}

func (w *warehouse) exportedRows(path string) value {
	w.Helper()
	return w.parse("[" + strings.ReplaceAll(strings.TrimSpace(w.exported(path+"&format=ndjson")), "\n", ",") + "]")
}

// flatFields returns the fields of an item of /api/v2/points or evals under the names that files and SQL views give them.
func flatFields(item value, own ...string) J {
	flat := f.With(item.at("topology").data.(J))
	for _, name := range append(own, strings.Fields("id config_key model hardware framework precision spec_method disagg benchmark_type isl osl conc gpus held withdrawn")...) {
		flat[name] = item.at(name).data
	}
	for name, path := range map[string]string{"date": "run date", "run_id": "run id", "run_attempt": "run attempt", "run_status": "run status", "run_url": "run url",
		"head_sha": "run head_sha", "source_attempt": "source attempt", "source_file": "source file", "source_row": "source row"} {
		flat[name] = item.at(path).data
	}
	return flat
}

func flatPoint(p value) J {
	flat := flatFields(p, "offload_mode", "dataset", "current", "runner", "config_key_source", "recipe_fingerprint")
	flat["image"], flat["image_digest"], flat["tput_per_gpu"] = nil, nil, p.at("metrics tput_per_gpu").data
	if p.at("image").data != nil {
		flat["image"], flat["image_digest"] = p.at("image ref").data, p.at("image digest").data
	}
	return flat
}

func TestAnExportHasTheRowsOfItsList(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		w := withRandomHistory(t, rand.New(rand.NewPCG(seed, 2026)))
		for _, query := range []string{"", "status=any", "current=true", "current=false&status=any", "run_id=2", "hardware=h100&conc=8&from=2026-09-02", "flagged=true", "model=none"} {
			var want []any
			for _, p := range w.points("limit=1000&" + query).items() {
				want = append(want, flatPoint(p))
			}
			w.exportedRows("points?limit=1&" + query).are(want...)
		}
		var want []any
		for _, e := range w.get("/api/v2/evals?status=any&task=gsm8k").at("items").items() {
			want = append(want, f.With(flatFields(e, "task", "metric", "score", "se", "threshold", "gate", "marginal"), J{"em_strict": e.at("metrics em_strict").data}))
		}
		if w.exportedRows("evals?status=any&task=gsm8k").are(want...); len(want) == 0 {
			t.Fatal("the history has no evals, so it shows nothing")
		}
	}
}

func TestAllFormatsHoldTheSameCells(t *testing.T) {
	t.Parallel()
	w, rows := newWarehouse(t), []J{f.Row(J{"conc": 2000, "image": nil, "router": "=1+1", "drift": -0.5, "source_row": 7})}
	for conc := range 1200 { // more than one batch
		rows = append(rows, f.Row(J{"conc": conc + 1, "tput_per_gpu": 700 + float64(conc)/3}))
	}
	w.ingest(with(run(f.Official(1, "2026-09-01"), rows), Files{f.Evals: []J{f.Eval(J{"score": 0.5})}}))

	lines := w.exportedRows("points?").items()
	records, err := csv.NewReader(strings.NewReader(w.exported("points?format=csv"))).ReadAll()
	if err != nil || len(records) != len(rows)+1 || len(lines) != len(rows) {
		t.Fatalf("%d records and %d lines of %d rows: %v", len(records), len(lines), len(rows), err)
	}
	header, file := records[0], parquet.NewReader(strings.NewReader(w.exported("points?format=parquet")))
	for i, line := range lines {
		typed := make([]parquet.Row, 1)
		if n, err := file.ReadRows(typed); n != 1 {
			t.Fatalf("Parquet row %d: %v", i, err)
		}
		for j, name := range header {
			want, inParquet := line.at(name).text(), typed[0][j].String()
			switch cell := typed[0][j]; {
			case cell.IsNull():
				inParquet = "<nil>"
			case name == "date":
				inParquet = time.Unix(int64(cell.Int32())*86400, 0).UTC().Format(time.DateOnly)
			case cell.Kind() == parquet.Double:
				inParquet = fmt.Sprint(cell.Double())
			}
			inCSV := strings.NewReplacer("<nil>", "", "=1+1", "'=1+1").Replace(want)
			if records[i+1][j] != inCSV || inParquet != want || file.Schema().Fields()[j].Name() != name {
				t.Fatalf("row %d, %s: %q in NDJSON, %q in CSV, %q in Parquet", i, name, want, records[i+1][j], inParquet)
			}
		}
	}
	lines[1200].is(J{"image": nil, "router_name": "=1+1", "drift": -0.5, "source_row": 1, "metric_source_row": 7})
	lines[0].is(J{"drift": nil, "router_name": nil})
	w.exportedRows("evals?").are(J{"score": 0.9697, "metric_score": 0.5})
}

func TestExportsKeepTheirColumns(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	for list, want := range map[string][]string{
		"points": {curveColumns, "dataset,flags,current", topologyColumns, "image,image_digest,image_digest_source,recipe_fingerprint", provenanceColumns},
		"evals":  {curveColumns, "task,metric,score,se,threshold,gate,marginal", topologyColumns, provenanceColumns},
	} {
		if got := w.exported(list + "?format=csv"); got != strings.Join(want, ",")+"\n" {
			t.Errorf("the columns of %s are\n%s", list, got)
		}
		if rows := parquet.NewReader(strings.NewReader(w.exported(list + "?format=parquet"))).NumRows(); rows != 0 {
			t.Errorf("an empty warehouse has %d %s", rows, list)
		}
	}
}

func TestTheCommandWritesWhatTheRouteSends(t *testing.T) {
	t.Parallel()
	w, path := newWarehouse(t), filepath.Join(t.TempDir(), "evals.jsonl")
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)), with(run(f.Official(2, "2026-09-02"), f.Sweep(nil, 4, 8)), Files{f.Evals: []J{f.Eval()}}))
	want := w.exported("points?format=csv&current=true&spec_method=none")

	r, body := w.request(http.MethodGet, "/api/v2/points?format=csv&current=true", "Accept-Encoding", "gzip")
	contains(t, r.Get("Content-Type")+r.Get("Content-Disposition"), "text/csv", `filename="points.csv"`)
	if string(decoded(t, "gzip", body)) != want || strings.Count(want, "\n") != 3 {
		t.Errorf("the compressed reply differs from\n%s", want)
	}
	for _, w.env = range [][]string{w.env, {"IXW_SERVER=" + w.baseURL}} {
		if got := w.ixw("export", "--current", "--spec-method", "none"); got != want {
			t.Errorf("with %s the command wrote\n%s", w.env, got)
		}
		w.ixw("export", "evals", "-o", path)
		if file, err := os.ReadFile(path); err != nil || string(file) != w.exported("evals?format=ndjson") {
			t.Errorf("with %s the file differs from the route's: %v", w.env, err)
		}
	}
}

func TestABadExportIsRefusedAndAFailedOneCannotPassForWhole(t *testing.T) {
	t.Parallel()
	w, path := newWarehouse(t), filepath.Join(Files{"old.csv": "old"}.Write(t), "old.csv")
	for query, part := range map[string]string{"points?format=csv&maker=x": "maker", "points?format=csv&from=May": "from", "evals?format=parquet&conc=x": "conc", "points?format=xls": "format"} {
		contains(t, w.getStatus(http.StatusBadRequest, "/api/v2/"+query).at("detail").text(), part)
	}
	for _, args := range []string{"--from May", "evals --current", "out.csv", "--format xls", "--format runs", "--format runs dir --model dsr1"} {
		w.exits(2, append([]string{"export"}, strings.Fields(args)...)...)
	}

	var rows []J
	for conc := range 600 {
		rows = append(rows, f.Row(J{"conc": conc + 1}))
	}
	w.ingest(run(f.Official(1, "2026-09-01"), rows))
	if _, err := w.connect().Exec(t.Context(), `UPDATE points SET flags = '"unreadable"' WHERE conc = 600`); err != nil {
		t.Fatal(err)
	}
	w.getStatus(http.StatusInternalServerError, "/api/v2/points?format=csv&conc=600")
	for _, w.env = range [][]string{w.env, {"IXW_SERVER=" + w.baseURL}} {
		w.exits(1, "export", "-o", path)
		left, _ := os.ReadDir(filepath.Dir(path))
		if file, _ := os.ReadFile(path); string(file) != "old" || len(left) != 1 {
			t.Errorf("with %s a failed export left %v and %.20q", w.env, left, file)
		}
	}
}
