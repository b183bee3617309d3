package e2e

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
	writes "github.com/inferencex/ixw/internal/warehouse"
)

// BenchmarkGrowth takes a zip of a large sweep's size and one ten times that, and reports the ratios
// of the times to ingest it, to compare its last run and to verify it. 10 is in step.
func BenchmarkGrowth(b *testing.B) {
	row := func(i int) J {
		return f.Row(J{"isl": 1024 + i/50, "tp": 1 + i/10%5, "conc": 1 << (i % 10), "tput_per_gpu": 100 * (1 + i%10), "median_intvty": 100 - i%10})
	}
	rows := func(n int, each func(int) J) (all []J) {
		for i := range n {
			all = append(all, each(i))
		}
		return all
	}
	// Runs are ingested in the order of their ids, and dated by daysApart.
	history := func(n, daysApart int) Files {
		files := Files{}
		for i := range n {
			day := time.Date(2024, 1, 1+i*daysApart, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
			folder := fmt.Sprintf("%04d/", i)
			files[folder+"run.json"], files[folder+f.Benchmarks] = f.Official(int64(i+1), day), rows(50, row)
		}
		return files
	}
	record := f.Official(1, "2026-09-01")
	// twice gives a run a baseline of the same files.
	twice := func(content Files) Files {
		files := Files{"1/run.json": record, "2/run.json": f.Official(2, "2026-09-02")}
		for name, file := range content {
			files["1/"+name], files["2/"+name] = file, file
		}
		return files
	}
	varying := func(field, start string) func(int) Files {
		return func(n int) Files {
			return twice(Files{f.Benchmarks: rows(n, func(i int) J { return f.Row(J{field: fmt.Sprint(start, i)}) })})
		}
	}
	for _, shape := range []struct {
		name  string
		usual int
		files func(n int) Files
	}{
		{"rows", 2000, func(n int) Files { return run(record, rows(n, row)) }},
		{"one-line", 500, func(n int) Files { return run(record, f.Sweep(nil, concsUpTo(n)...)) }},
		{"jagged-line", 4500, func(n int) Files { return twice(Files{f.Benchmarks: rows(n, jaggedRow)}) }},
		{"line-with-losses", 4500, func(n int) Files {
			smooth := rows(n, func(i int) J { return f.With(jaggedRow(i), J{"tput_per_gpu": 100 * math.Pow(float64(i+1), 0.7)}) })
			fallen := slices.Clone(smooth)
			for i := range n / 3 {
				fallen[i] = f.With(smooth[i], J{"tput_per_gpu": smooth[i]["tput_per_gpu"].(float64) / 2})
			}
			return with(twice(Files{f.Benchmarks: smooth}), Files{"2/" + f.Benchmarks: fallen})
		}},
		{"one-job", 500, func(n int) Files {
			command := "vllm serve"
			for i := range n / 5 {
				command += fmt.Sprintf(" --flag%d %0200d", i, i)
			}
			return twice(Files{"bmk_job/agg.json": f.Sweep(nil, concsUpTo(n)...), "agentic_job/vllm_command.txt": command})
		}},
		{"curves", 2000, func(n int) Files {
			return twice(Files{f.Benchmarks: rows(n, func(i int) J { return f.Row(J{"isl": 1 + i}) })})
		}},
		{"images", 500, varying("image", "example/engine:v")},
		{"routers", 500, varying("router", "r")},
		{"models", 500, varying("infmax_model_prefix", "m")},
		{"appended-images", 500, func(n int) Files {
			return with(varying("image", "example/engine:v")(n), Files{"2/" + f.Changelog: f.AppendOnly})
		}},
		{"evals-of-one-curve", 500, func(n int) Files {
			return twice(Files{f.Evals: rows(n, func(i int) J { return f.Eval(J{"conc": 1 + i}) })})
		}},
		{"attempts", 5, func(n int) Files {
			files := Files{}
			for attempt := 1; attempt <= n; attempt++ {
				folder := fmt.Sprintf("%04d/", attempt)
				files[folder+"run.json"] = f.With(record, J{"run_attempt": attempt, "run_started_at": time.Date(2026, 9, 2, attempt, 0, 0, 0, time.UTC)})
				files[folder+f.Benchmarks] = rows(200, func(i int) J { return f.With(row(i), J{"median_ttft": attempt}) })
			}
			return files
		}},
		{"oldest-first", 100, func(n int) Files { return history(n, 1) }},
		{"newest-first", 100, func(n int) Files { return history(n, -1) }},
		{"jobs", 1000, func(n int) Files {
			files := run(record, rows(n, row))
			for i := range n {
				files[fmt.Sprintf("bmk_%d/agg.json", i)] = row(i)
			}
			return files
		}},
		{"evals", 200, func(n int) Files {
			return with(run(record, rows(10*n, row)), Files{f.Evals: rows(n, func(i int) J { return f.Eval(J{"isl": 1024 + i/5, "tp": 1 + i%5, "prefill_tp": nil, "decode_tp": nil}) })})
		}},
		{"recipes", 200, func(n int) Files {
			var master strings.Builder
			for i := range n {
				fmt.Fprintf(&master, "key-%d:\n  model-prefix: m%d\n  seq-len-configs:\n  - search-space:\n%s", i, i, strings.Repeat("    - {tp: 8, ep: 1, conc-list: [4, 8]}\n", 4))
			}
			return with(run(record, rows(n, row)), Files{"configs/master.yaml": fmt.Sprintf("# %v\n%s", time.Now(), &master)}) // The time defeats the cache.
		}},
		{"runs", 20, func(n int) Files {
			files := Files{}
			for i := range n {
				files[fmt.Sprint(i, "/run.json")], files[fmt.Sprint(i, "/", f.Benchmarks)] = f.Unofficial(int64(i+1), "2026-09-01"), rows(50, row)
			}
			return files
		}},
	} {
		b.Run(shape.name, func(b *testing.B) {
			var usual, tenfold cost
			for b.Loop() {
				usual.add(b, shape.files(shape.usual).Zip(b))
				tenfold.add(b, shape.files(10*shape.usual).Zip(b))
			}
			b.ReportMetric(tenfold.ingest.Seconds()/usual.ingest.Seconds(), "x-ingest")
			b.ReportMetric(tenfold.compare.Seconds()/usual.compare.Seconds(), "x-compare")
			b.ReportMetric(tenfold.verify.Seconds()/usual.verify.Seconds(), "x-verify")
			b.ReportMetric(float64(tenfold.allocated)/float64(usual.allocated), "x-allocated")
			b.Logf("ten times the input: %v to ingest, %v to compare, %v to verify", tenfold.ingest, tenfold.compare, tenfold.verify)
		})
	}
}

// jaggedRow is a point of a line on which every third one is 40% low.
func jaggedRow(i int) J {
	throughput := 100 * math.Pow(float64(i+1), 0.7)
	if i%3 == 1 {
		throughput *= 0.6
	}
	return f.Row(J{"conc": i + 1, "tput_per_gpu": throughput})
}

func concsUpTo(n int) (concs []int) {
	for i := range n {
		concs = append(concs, i+1)
	}
	return concs
}

type cost struct {
	ingest, compare, verify time.Duration
	allocated               uint64
}

func (c *cost) add(b *testing.B, zip []byte) {
	ctx := b.Context()
	s := pgtest.Open(b, pgtest.URL(b))
	defer s.Close()
	timed := func(total *time.Duration, work func() error) {
		start := time.Now()
		if err := work(); err != nil {
			b.Fatal(err)
		}
		*total += time.Since(start)
	}
	var last review.Request
	report := func(o ingest.Outcome) {
		if o.Err != nil || o.Attempts[0].Attempt.Rejections > 0 {
			b.Fatalf("not all was ingested: %v", o.Err)
		}
		last.RunID = o.Attempts[0].Run.RunID
	}

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	timed(&c.ingest, func() error { return ingest.Zip(ctx, s, zip, "the zip", ingest.Options{Report: report}) })
	timed(&c.compare, func() error {
		return s.Read(ctx, func(snapshot *store.Snapshot) error {
			_, err := review.CompareRun(ctx, snapshot, last)
			return err
		})
	})
	timed(&c.verify, func() error {
		_, err := writes.Verify(ctx, s, func(int, int) {})
		return err
	})
	runtime.ReadMemStats(&after)
	c.allocated += after.TotalAlloc - before.TotalAlloc
}
