package web_test

import (
	"fmt"
	"net/http/httptest"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/demo"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
	"github.com/inferencex/ixw/internal/warehouse"
)

type (
	J     = fixture.J
	Files = fixture.Files
)

// The scenarios.
const (
	bump       = "/inference?unofficialRun=" + demo.ImageBump
	bumpKey    = "qwen3.5-fp8-h100-sglang-mtp"
	smoke      = "34422693420"
	cancelled  = "34429017350"
	regression = "900000004002"
)

// The runs that the tests add. They are older than the scenarios, and of other models.
const (
	historyKey = "70b-fp8-h100-sglang"
	firstWeek  = 101 // and one run for each of weeklyLevels
	otherGPU   = 120
	bigBefore  = 201
	bigSweep   = 202
	running    = 301
	waiting    = 302
	empty      = 303
	untidy     = 304
	orphan     = 305
	agentic    = 306
	meansOnly  = 307
)

// weeklyLevels has a blip in its fourth week, and a step with a new image in its seventh.
var weeklyLevels = []float64{1, 1, 1, 0.7, 1, 1, 1.3, 1.3}

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// TestPages shares one browser and one database, since starting them takes longer than most subtests.
func TestPages(t *testing.T) {
	b, s := startBrowser(t), pgtest.Open(t, pgtest.URL(t))
	b.serve(s, api.Options{Demo: true, PublicURL: "https://ixw.example"})
	b.run("an empty warehouse says how to fill it", emptyWarehouse)

	if err := ingest.FS(t.Context(), s, demo.Runs(), "demo", ingest.Options{}); err != nil {
		t.Fatal(err)
	}
	b.serve(s, api.Options{Demo: true})
	b.run("on the demo, no page is a dead end", noDeadEnds)

	b.load(s, slices.Concat(weeklyRuns(), bigRuns(), oddRuns(), hostileRuns(), []Files{longTrace()})...)
	for _, c := range []domain.Change{{RunID: untidy, Reason: "measured on a throttled node"}, {RunID: hostileRun, Reason: hostile}} {
		c.Action, c.By, c.At = domain.Withdraw, "operator", time.Now()
		if _, _, err := warehouse.Change(t.Context(), s, c); err != nil {
			t.Fatal(err)
		}
	}
	b.serve(s, api.Options{Demo: true, PublicURL: "https://ixw.example"}) // A new server need not hear of the writes first.

	b.run("the demo leads to the image bump in one click", imageBump)
	b.run("each scenario opens with its verdict", scenarios)
	b.run("new and lost points are marked", newAndLostPoints)
	b.run("several runs share a chart", severalRuns)
	b.run("the reader chooses axes and baseline", axesAndBaseline)
	b.run("means stand in for missing medians", meansForMedians)
	b.run("a sweep of 250 curves is paged and filtered", bigSweepIsUsable)
	b.run("an agentic review leads to its points", agenticPoint)
	b.run("a long trace has a short page, and its log is searched without scripts", pointsLog)
	b.run("a fixed-length point has a page too", fixedLengthPoint)
	b.run("evals stand against baseline and threshold", evals)
	b.run("frontiers are those of any day", frontiers)
	b.run("frontiers are priced, and followed over time", costsAndTrends)
	b.run("no filter is dropped in silence", filtersOfTheAPI)
	b.run("published evals", publishedEvals)
	b.run("history marks steps, blips and images", history)
	b.run("the front page lists and finds runs", search)
	b.run("a run's details", runDetails)
	b.run("the comment is copied", copyComment)
	b.run("stored runs explain their state", storedStates)
	b.run("runs on GitHub explain their state", func(b *browser) { fetchedStates(b, s) })
	b.run("bad addresses are explained", badAddresses)
	b.run("a CSV has the API's numbers, and all pages", csvFiles)
	b.run("a run's text stays text", hostileText)
	b.run("keyboard and tooltips", keyboard)
	b.run("every view fits a phone, is legible in light and dark, and links to its data", everyViewIsUsable)
	b.run("without JavaScript", withoutScripts)
	b.run("real runs", realRuns)
}

// serve points the browser at a new server.
func (b *browser) serve(s *store.Store, options api.Options) {
	b.Helper()
	handler, err := api.New(b.Context(), s, options)
	if err != nil {
		b.Fatal(err)
	}
	server := httptest.NewServer(handler)
	b.Cleanup(server.Close)
	b.base = server.URL
}

func (b *browser) load(s *store.Store, folders ...Files) {
	b.Helper()
	var paths []string
	for _, folder := range folders {
		paths = append(paths, folder.Write(b))
	}
	b.loadPaths(s, paths)
}

func (b *browser) loadPaths(s *store.Store, paths []string) {
	b.Helper()
	err := ingest.Paths(b.Context(), s, paths, ingest.Options{Report: func(o ingest.Outcome) {
		if o.Err != nil {
			b.Error(o.Err)
		}
	}})
	if err != nil {
		b.Fatal(err)
	}
}

// sweep is a healthy line of three points, whose speed is scaled by level.
func sweep(level float64, changes ...J) []J {
	rows := fixture.Sweep(fixture.With(J{"infmax_model_prefix": "llama70b"}, changes...), 4, 8, 16)
	for _, row := range rows {
		throughput := row["tput_per_gpu"].(float64) * level
		row["tput_per_gpu"], row["median_intvty"] = throughput, throughput/float64(row["conc"].(int))/2
	}
	return rows
}

func weeklyRuns() (runs []Files) {
	for week, level := range weeklyLevels {
		image := J{"image": "example/engine:v1"}
		if week >= 6 {
			image["image"] = "example/engine:v2"
		}
		day := time.Date(2026, time.January, 1+7*week, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		runs = append(runs, Files{"run.json": fixture.Official(int64(firstWeek+week), day), fixture.Benchmarks: sweep(level, image),
			fixture.Changelog: fixture.Entries(J{"config-keys": []string{historyKey}, "description": []string{"Weekly"},
				"pr-link": fmt.Sprint("https://github.com/SemiAnalysisAI/InferenceX/pull/", 500+week)})})
	}
	return append(runs, Files{"run.json": fixture.Official(otherGPU, "2026-03-01"), fixture.Benchmarks: sweep(1.5, J{"hw": "b200"})})
}

// bigRuns has 250 curves, of which the 138th falls by half and the 8th rises by a fifth.
func bigRuns() []Files {
	var before, after []J
	for i := range 250 {
		curve := J{"infmax_model_prefix": "gptoss", "hw": []string{"h100", "h200", "b200", "mi300x", "mi355x"}[i%5], "isl": 1000 + i/5}
		before, after = append(before, sweep(1, curve)...), append(after, sweep(1+map[int]float64{137: -0.5, 7: 0.2}[i], curve)...)
	}
	return []Files{{"run.json": fixture.Official(bigBefore, "2026-04-01"), fixture.Benchmarks: before},
		{"run.json": fixture.Unofficial(bigSweep, "2026-04-02"), fixture.Benchmarks: after}}
}

func oddRuns() []Files {
	inProgress := J{"status": "in_progress", "conclusion": nil}
	return []Files{
		{"run.json": fixture.Unofficial(running, "2026-05-01", inProgress), fixture.Benchmarks: sweep(1.3)[:2]},
		{"run.json": fixture.Unofficial(waiting, "2026-05-02", inProgress)},
		{"run.json": fixture.Unofficial(empty, "2026-05-03"), fixture.Benchmarks: []J{}},
		{"run.json": fixture.Official(untidy, "2026-05-04"),
			fixture.Benchmarks: append(sweep(1), fixture.Row(J{"hw": "abacus9"}), fixture.Row(J{"conc": "many"}))},
		{"run.json": fixture.Official(agentic, "2026-05-06"),
			fixture.Benchmarks: []J{fixture.Row(fixture.Agentic, J{"infmax_model_prefix": "llama70b", "hw": "h200"})}},
		{"run.json": fixture.Unofficial(meansOnly, "2026-05-07"),
			fixture.Benchmarks: []J{fixture.Row(fixture.Agentic, J{"infmax_model_prefix": "llama70b", "hw": "b200", "mean_itl": 0.01, "mean_ttft": 2})}},
		{"run.json": fixture.Official(orphan, "2026-05-05"), fixture.Reuse: J{"source_run_id": "999", "source_run_attempt": "1"}},
	}
}

func inference(id any) string { return fmt.Sprint("/inference?unofficialRun=", id) }

func evaluation(id any) string { return fmt.Sprint("/evaluation?unofficialRun=", id) }

func details(id any) string { return fmt.Sprint("/runs/", id) }

// everyView has each template at least once.
var everyView = []string{"/", "/runs/" + demo.ImageBump + "/standing", inference(demo.ImageBump + "," + smoke), inference(bigSweep), "/inference?model=llama70b",
	evaluation(regression), "/evaluation", "/runners", details(untidy), "/configs/" + historyKey}
