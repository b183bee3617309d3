package decode

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// mergedFile is a results file whose rows have the fields and digits of the producer's.
func mergedFile(rows int) domain.Artifact {
	random := rand.New(rand.NewPCG(1, 2))
	list := make([]J, rows)
	for i := range list {
		list[i] = f.Row(J{"conc": i + 1, "model": "Qwen/Qwen3.5-397B-A17B"})
		if i%2 == 0 {
			list[i] = f.With(list[i], pools, J{"num_prefill_gpu": 8, "num_decode_gpu": 24})
		}
		for _, rate := range []string{"tput_per_gpu", "input_tput_per_gpu", "output_tput_per_gpu"} {
			list[i][rate] = 1000 * random.Float64()
		}
		for _, statistic := range []string{"mean_", "median_", "std_", "p99_"} {
			for _, latency := range []string{"ttft", "tpot", "itl", "e2el", "intvty"} {
				list[i][statistic+latency] = random.Float64()
			}
		}
	}
	return domain.Artifact{Name: "results_bmk", Files: []domain.File{domain.NewFile("agg_bmk.json", f.Bytes(list))}}
}

// BenchmarkRead runs Read and encoding/json in turns, and reports the ratio of their times.
func BenchmarkRead(b *testing.B) {
	for _, rows := range []int{500, 5000} {
		b.Run(fmt.Sprint(rows, "rows"), func(b *testing.B) {
			input := mergedFile(rows)
			var baseline time.Duration
			b.ReportAllocs()
			for b.Loop() {
				if a := Read(input); a.Rows[rows-1].Point == nil {
					b.Fatal(a.Rows[rows-1].Reason)
				}
				b.StopTimer()
				start := time.Now()
				var maps []map[string]any
				if err := json.Unmarshal(input.Files[0].Data, &maps); err != nil {
					b.Fatal(err)
				}
				baseline += time.Since(start)
				b.StartTimer()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(baseline), "of-encoding/json")
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
