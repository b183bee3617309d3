package derive_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inferencex/ixw/internal/derive"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/testkit/derivetest"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// attemptsOfRun1 numbers the folders, and gives each its run.json.
func attemptsOfRun1(folders ...f.Files) (attempts []f.Files) {
	for i, files := range folders {
		attempts = append(attempts, f.With(files, f.Files{"run.json": f.Official(1, "2026-09-01", f.J{"run_attempt": i + 1})}))
	}
	return attempts
}

func rowAt(conc, throughput int) f.J { return f.Row(f.J{"conc": conc, "tput_per_gpu": throughput}) }

// chosenPoints lists those of the attempt that is read.
func chosenPoints(out derive.Output) (points []string) {
	for _, p := range out.Points {
		if slices.Contains(p.VisibleIn, out.Run.Attempt) {
			throughput := p.Metrics.Values[slices.Index(p.Metrics.Names, domain.Throughput)]
			points = append(points, fmt.Sprintf("%v from %s of attempt %d", throughput, p.Source.File, p.Source.Attempt))
		}
	}
	return points
}

func TestWhichRowBecomesThePoint(t *testing.T) {
	failed := f.With(rowAt(8, 1), f.J{"benchmark_outcome": f.J{"status": "failed"}})
	twoJobs := f.Files{"bmk_a/a.json": rowAt(4, 700), "bmk_b/a.json": rowAt(4, 710)}
	secondJobFails := f.Files{"bmk_b/a.json": f.Row(f.J{"num_requests_successful": 0})}
	partlyRepeated := []f.Files{{
		"bmk_4/a.json": rowAt(4, 100), "bmk_8_a/a.json": failed, "bmk_16_a/a.json": rowAt(16, 300),
		f.Benchmarks: []f.J{rowAt(4, 100), failed, rowAt(16, 300), rowAt(64, 1)},
	}, {
		"bmk_8_b/a.json": rowAt(8, 200), "bmk_16_b/a.json": rowAt(16, 310),
		f.Benchmarks: []f.J{rowAt(4, 100), rowAt(8, 200), failed, rowAt(16, 310), rowAt(16, 300)},
	}}
	for name, c := range map[string]struct {
		attempts []f.Files
		changes  []domain.Change
		want     []string
		counts   []domain.Counts // of each attempt, if given
	}{
		"a retry beats the old upload that its download includes": {
			attempts: []f.Files{
				{"bmk_x_h100-cw_01/a.json": rowAt(4, 500)},
				{"bmk_x_h100-cw_01/a.json": rowAt(4, 500), "bmk_x_h100-cw_00/a.json": rowAt(4, 700)},
			},
			want: []string{"700 from bmk_x_h100-cw_00/a.json of attempt 2"},
		},
		"a row comes back when the one that hid it is replaced": {
			attempts: []f.Files{twoJobs, secondJobFails},
			want:     []string{"700 from bmk_a/a.json of attempt 1"},
		},
		"the producer can reject a row of an earlier attempt": {
			attempts: []f.Files{twoJobs, secondJobFails, {"rejected_rows_bmk/rejected_rows.json": []f.J{{"row": rowAt(4, 700)}}}},
		},
		"what cannot be read replaces nothing": {
			attempts: []f.Files{{f.Benchmarks: []f.J{rowAt(4, 700)}}, {"results_bmk.zip": "PK cut short"}},
			want:     []string{"700 from results_bmk/agg_bmk.json of attempt 1"},
		},
		"an attempt inherits what it does not repeat": {
			attempts: partlyRepeated,
			want:     []string{"100 from bmk_4/a.json of attempt 1", "200 from bmk_8_b/a.json of attempt 2", "310 from bmk_16_b/a.json of attempt 2"},
			counts:   []domain.Counts{{Read: 7, Accepted: 3, Failed: 2, Superseded: 2}, {Read: 7, Accepted: 2, Failed: 1, Superseded: 4}},
		},
		"nothing is inherited from a withdrawn attempt": {
			attempts: partlyRepeated,
			changes:  []domain.Change{{RunID: 1, Attempt: 1, Action: domain.Withdraw}},
			want:     []string{"100 from results_bmk/agg_bmk.json of attempt 2", "200 from bmk_8_b/a.json of attempt 2", "310 from bmk_16_b/a.json of attempt 2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := derivetest.Input(t, attemptsOfRun1(c.attempts...)...)
			in.Changes = c.changes
			out := derive.Run(in)
			if diff := cmp.Diff(c.want, chosenPoints(out)); diff != "" {
				t.Errorf("points (-want +got):\n%s", diff)
			}
			for i, want := range c.counts {
				if got := out.Attempts[i].Report.Counts; got != want {
					t.Errorf("attempt %d counts %+v, want %+v", i+1, got, want)
				}
			}
		})
	}
}

func TestARowThatTheProducerRejectedStaysOutWithItsReason(t *testing.T) {
	out := derivetest.Run(t, attemptsOfRun1(f.Files{
		"bmk_a/a.json":                         rowAt(4, 100),
		"bmk_b/b.json":                         rowAt(8, 200),
		"rejected_rows_bmk/rejected_rows.json": []f.J{{"source": "b.json", "errors": []string{"median_ttft is missing"}, "row": rowAt(8, 200)}},
	})...)

	if got := chosenPoints(out); !slices.Equal(got, []string{"100 from bmk_a/a.json of attempt 1"}) {
		t.Errorf("the points are %q", got)
	}
	problems := out.Attempts[0].Report.Problems
	if len(problems) != 1 || !domain.Rejects(problems) || !strings.Contains(problems[0].Reason, "median_ttft is missing") {
		t.Errorf("the problems are %+v", problems)
	}
}

func TestAnEvalTakesTheTopologyOfItsLine(t *testing.T) {
	const file = "eval_x/results_2026-06-26T08-00-00.json"
	dynamo := f.J{"framework": "dynamo-vllm"}
	twoPools := f.J{"framework": "dynamo-trt", "is_multinode": true, "prefill_tp": 1, "prefill_ep": 8, "prefill_num_workers": 1,
		"decode_tp": 1, "decode_ep": 8, "decode_num_workers": 2}
	for name, c := range map[string]struct {
		files  f.Files
		want   []string
		counts domain.Counts
	}{
		"an aggregated line of a framework that mostly is not": {
			files:  f.Files{f.Benchmarks: f.Sweep(dynamo, 32), f.Evals: []f.J{f.Eval(dynamo)}},
			want:   []string{"qwen3.5-fp8-h100-dynamo-vllm: 8 GPUs, disagg false, from " + f.Evals},
			counts: domain.Counts{Read: 2, Accepted: 2},
		},
		"two pools, and a job's own file beside its aggregate row": {
			files: f.Files{
				f.Benchmarks:           f.Sweep(f.With(twoPools, f.J{"num_prefill_gpu": 8, "num_decode_gpu": 16}), 32),
				f.Evals:                []f.J{f.Eval(f.J{"em_strict": 0.95, "source": "eval_results/" + file}), f.Eval(twoPools)},
				file:                   f.HarnessResult(0.95),
				"eval_x/meta_env.json": f.EvalMeta(f.J{"pp": 2}),
				// Neither of these is a result.
				"eval_x/samples_gsm8k.jsonl": "{}",
				"eval_x/predictions.json":    "[1]",
			},
			want: []string{
				"qwen3.5-fp8-h100-dynamo-trt: 24 GPUs, disagg true, from " + f.Evals,
				"qwen3.5-fp8-h100-sglang: 16 GPUs, disagg false, from " + file,
			},
			counts: domain.Counts{Read: 4, Accepted: 3, Superseded: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			out := derivetest.Run(t, attemptsOfRun1(c.files)...)
			var got []string
			for _, e := range out.Evals {
				got = append(got, fmt.Sprintf("%s: %d GPUs, disagg %t, from %s", e.Key.Name, e.Config.GPUs, e.Config.Disagg, e.Source.File))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("evals (-want +got):\n%s", diff)
			}
			if got := out.Attempts[0].Report.Counts; got != c.counts {
				t.Errorf("the counts are %+v, want %+v", got, c.counts)
			}
		})
	}
}
