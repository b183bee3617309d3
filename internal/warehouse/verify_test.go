package warehouse_test

import (
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
	"github.com/inferencex/ixw/internal/warehouse"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// runsWithABlip fills every derived table.
func runsWithABlip() f.Files {
	return f.Files{
		"1/run.json":                f.Official(1, "2026-09-01"),
		"1/" + f.Benchmarks:         []f.J{f.Row(f.J{"tput_per_gpu": 1000})},
		"2/run.json":                f.Official(2, "2026-09-02"),
		"2/" + f.Benchmarks:         []f.J{f.Row(f.J{"tput_per_gpu": 700})},
		"3/run.json":                f.Official(3, "2026-09-03"),
		"3/bmk_job/agg.json":        f.Row(f.J{"tput_per_gpu": 1000}),
		"3/configs/thresholds.yaml": "default: {gsm8k: 0.9}",
		"3/" + f.Evals:              []f.J{f.Eval()},
		"3/" + f.Stats:              f.J{"h100": f.J{"n_success": 4, "total": 5}},
	}
}

func findings(t *testing.T, s *store.Store) string {
	t.Helper()
	found, err := warehouse.Verify(t.Context(), s, func(int, int) {})
	if err != nil || len(found.Damaged) > 0 {
		t.Fatalf("error %v, damaged: %q", err, found.Damaged)
	}
	return strings.Join(found.Differing, "\n")
}

func TestVerifyFindsEachChangedTableAndReprocessMendsIt(t *testing.T) {
	url := pgtest.URL(t)
	s := pgtest.Open(t, url)
	if err := ingest.Paths(t.Context(), s, []string{runsWithABlip().Write(t)}, ingest.Options{}); err != nil {
		t.Fatal(err)
	}
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()

	for change, want := range map[string]string{
		`UPDATE points SET metric_values[1] = metric_values[1] * (1 + 1e-15) WHERE run_id = 1`: "differs in metric_values",
		`UPDATE points SET flags = flags || '{"kind": "dip"}' WHERE run_id = 2`:                "differs in flags",
		`UPDATE points SET curve_id = 1, hardware = 'b200' WHERE run_id = 1`:                   "differs in curve_id, hardware",
		`DELETE FROM evals`: "run 3: evals: 0 stored, and its input gives 1",
		`UPDATE runs SET dated_at = now() WHERE run_id = 1`:            "run 1: runs: run_id 1 differs in dated_at",
		`UPDATE attempts SET counts = '{}'`:                            "run 2: attempts: attempt 1 differs in counts",
		`UPDATE published_attempts SET until = now()`:                  "published_attempts: attempt 1 differs in until",
		`UPDATE published_curves SET day = day + 9 WHERE run_id = 1`:   "run 1: published_curves",
		`UPDATE published_points SET packed = substring(packed FOR 9)`: "differs in packed",
		`UPDATE published_lines SET concs = '{5}'`:                     "differs in concs",
		`UPDATE published_jobs SET day = day - 400`:                    "differs in day",
		`UPDATE published_thresholds SET dated_at = now()`:             "differs in dated_at",
		`DELETE FROM curve_keys`:                                       "run 1: curve_keys: 1 missing",
		`UPDATE published_jobs SET succeeded = 5`:                      "differs in succeeded",
	} {
		if _, err := conn.Exec(t.Context(), change); err != nil {
			t.Fatal(err)
		}
		if found := findings(t, s); !strings.Contains(found, want) {
			t.Errorf("after %s: found %q, want %q", change, found, want)
		}
		for runID := int64(1); runID <= 3; runID++ {
			if err := warehouse.Reprocess(t.Context(), s, runID); err != nil {
				t.Fatal(err)
			}
		}
		if found := findings(t, s); found != "" {
			t.Fatalf("after %s, Reprocess leaves: %s", change, found)
		}
	}
}
