package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

const (
	ownKey   = "hunter2-secret"
	ownQuery = "hardware=h100&framework=sglang&precision=fp8&tp=8&isl=8192&osl=1024"
)

var ownFlags = strings.Fields("--" + strings.ReplaceAll(ownQuery, "&", " --"))

// ownSweep is vLLM's output on the curve of f.Sweep, with a folder for each repeat.
func ownSweep(factors ...float64) Files {
	files := Files{"notes.txt": ownKey}
	for i, factor := range factors {
		for _, conc := range []int{4, 8, 16} {
			total := 8 * 4000 * float64(conc) / float64(conc+20) * factor
			files[fmt.Sprintf("repeat %d/c%d.json", i, conc)] = f.VLLM(conc, total, J{"api_key": ownKey})
		}
	}
	return files
}

func withOwnFlags(args ...string) []string { return slices.Concat(args, ownFlags) }

func TestALoadClientsOutputIsJudgedAlikeByEveryWayIn(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8, 16)))
	own := ownSweep(0.795, 0.8, 0.805)
	dir := own.Write(t)
	check := func(c value) {
		t.Helper()
		c.is(J{"gate": "fail"})
		c.at("curves 0 lines 0 typical_pct").near(-20, 1e-6)
		c.at("curves 0 lines 0 points").each("metrics repeat_count new").are(3, 3, 3)
	}

	_, complaint := w.exits(1, "compare", dir)
	contains(t, complaint, "give --hardware, --framework, --precision, --tp, --isl, --osl")
	_, complaint = w.exits(1, "ingest", dir, "--hardware", "h100", "--tp", "8")
	contains(t, complaint, "give --framework, --precision, --isl, --osl")

	check(w.parse(w.ixw(withOwnFlags("compare", dir, "--json")...)))
	remote := &warehouse{T: t, env: []string{"IXW_SERVER=" + w.baseURL}}
	check(w.parse(remote.ixw(withOwnFlags("compare", dir, "--json")...)))
	_, posted := w.send(http.MethodPost, "/api/v2/comparisons?"+ownQuery, own.Zip(t))
	check(w.parse(string(posted)))
	_, posted = w.send(http.MethodPost, "/api/v2/comparisons?set=epp=8", f.Bytes(f.VLLM(4, 100)))
	contains(t, string(posted), `"status":400`, "is no field of a result")

	w.send(http.MethodPost, "/api/v2/runs?run_id=7&"+ownQuery, own.Zip(t), "Authorization", "Bearer "+adminToken)
	check(w.compare(7))
	loose, _ := filepath.Glob(filepath.Join(dir, "repeat 0", "*.json"))
	w.ingestExits(0, withOwnFlags(loose...)...).are(J{"accepted": 3})

	w.ixw("reprocess")
	check(w.compare(7))
	exported := filepath.Join(t.TempDir(), "runs")
	w.ixw("export", "--format", "runs", exported)
	check(w.parse(w.ixw("compare", filepath.Join(exported, "7-1"), "--json")))
	err := filepath.WalkDir(exported, func(path string, _ os.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), ownKey) {
			t.Errorf("%s holds the key", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestTwoPathsAreComparedWithNoDatabaseOrServer(t *testing.T) {
	t.Parallel()
	w := &warehouse{T: t, env: []string{"DATABASE_URL=never read", "IXW_SERVER=never read"}}
	old := ownSweep(0.998, 1, 1.002).Write(t)
	compare := func(exit int, latest Files, more ...string) string {
		t.Helper()
		stdout, stderr := w.exits(exit, withOwnFlags(slices.Concat([]string{"compare", latest.Write(t), "--baseline-path", old}, more)...)...)
		return stdout + stderr
	}

	slower := w.parse(compare(0, ownSweep(0.968, 0.97, 0.972), "--json", "--model", "our-own-model"))
	slower.at("curves 0").is(J{"verdict": "regressed", "baseline": J{"path": old}, "lines": []any{J{"band_source": "repeats", "band_repeats": 3}}})
	slower.at("reasons").each("code").are("throughput_regressed")
	contains(t, compare(0, ownSweep(0.97)), "Gate: pass", "Too few repeats to learn the noise of 1 line")
	contains(t, compare(3, ownSweep(0.88, 0.94, 1), "--fail-on", "warn"), "inconclusive", "too few to decide")
	contains(t, compare(1, ownSweep(1), "--baseline-set", "hardware=h200"), "share no curve")

	both := Files{f.Evals: []J{f.Eval()}, f.Benchmarks: f.Sweep(J{"image": "<b>bold</b>"}, 4, 8, 16)}.Write(t)
	page, _ := w.exits(0, "compare", both, "--baseline-path", both, "--format", "html")
	contains(t, page, "<style>", "<svg", "Unchanged", "gsm8k", "&lt;b&gt;bold")
	if outside := regexp.MustCompile(`(href|src|action)="[^#]`).FindString(page); outside != "" {
		t.Errorf("the file refers to another: %s", outside)
	}
}

func TestThePageOnOwnResultsWorksAsPrinted(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	if err := os.Symlink(f.InRepo("docs"), filepath.Join(r.dir, "docs")); err != nil {
		t.Fatal(err)
	}
	r.follow("docs/own-results.md")
}

// chipAt is a line whose throughput per GPU is the given one at 50 tokens/s per user.
func chipAt(hardware string, throughput float64) []J {
	return []J{f.Row(J{"hw": hardware, "conc": 4, "tput_per_gpu": throughput / 2, "median_intvty": 100}),
		f.Row(J{"hw": hardware, "conc": 16, "tput_per_gpu": throughput, "median_intvty": 50})}
}

func TestARunOfAnyHardwareIsRankedAmongThePublished(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	own := chipAt("newchip", 2000)
	w.ingest(run(f.Official(1, "2026-09-01"), chipAt("h100", 1000)), run(f.Official(2, "2026-09-02"), chipAt("b200", 4000)),
		run(f.Unofficial(3, "2026-09-03"), own))
	check := func(standings value) {
		t.Helper()
		frontiers := standings.at("items 0 frontiers")
		frontiers.each("hardware").are("b200", "newchip", "h100")
		frontiers.at("1").is(J{"own": true, "at": J{"rank": 2, "y": 2000}})
		frontiers.at("1 at cost usd_per_million_total_tokens").near(3.6/(2000*3600)*1e6, 1e-9)
	}
	const priced = "?prices=newchip=3.60"
	path := Files{f.Benchmarks: own}.Write(t)
	remote := &warehouse{T: t, env: []string{"IXW_SERVER=" + w.baseURL}}

	check(w.get("/api/v2/runs/3/standing" + priced))
	_, posted := w.send(http.MethodPost, "/api/v2/standings"+priced, f.Bytes(own))
	check(w.parse(string(posted)))
	check(w.parse(w.ixw("stand", path, "--prices", "newchip=3.60", "--json")))
	const sentence = "newchip ranks 2 of 3 by throughput at 50 tok/s/user, for $0.500 a million tokens"
	contains(t, remote.ixw("stand", "3", "--prices", "newchip=3.60"), sentence)
	contains(t, remote.ixw("stand", path, "--prices", "newchip=3.60", "--format", "html"), sentence, "<svg", "the catalog lacks the hardware")
	_, page := w.request(http.MethodGet, "/runs/3/standing"+priced)
	contains(t, string(page), sentence, "<svg")

	// A published run does not compete with itself.
	w.get("/api/v2/runs/1/standing").at("items 0 frontiers").each("own").are(false, true)
	w.get("/api/v2/runs/3/standing?date=2026-09-01").at("items 0 frontiers").each("hardware").are("newchip", "h100")
	contains(t, w.get("/api/v2/runs/3/standing?at=500").at("items 0 summary").text(), "does not reach 500 tok/s/user")
	_, posted = w.send(http.MethodPost, "/api/v2/standings?model=our-own-model&"+ownQuery, f.Bytes(f.VLLM(4, 9000)))
	contains(t, string(posted), "ranks 1 of 1", "nothing else is published")
	w.getStatus(400, "/api/v2/runs/3/standing?prices=newchap=1")
	w.getStatus(404, "/api/v2/runs/4/standing")
}
