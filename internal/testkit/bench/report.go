package main

import (
	"fmt"
	"runtime"
	"strings"
	"time"
)

type tables struct{ strings.Builder }

func (t *tables) line(format string, args ...any) { _, _ = fmt.Fprintf(t, format+"\n", args...) }

func (t *tables) head(first string, others ...string) {
	t.line("\n| %s | %s |\n|---|%s", first, strings.Join(others, " | "), strings.Repeat("--:|", len(others)))
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

// against shows a figure, marked if it misses its target.
func against(format string, figure float64, met bool) string {
	if !met {
		format = "**" + format + ", missed**"
	}
	return fmt.Sprintf(format, figure)
}

func atMost(limit float64, a, b time.Duration) string {
	ratio := a.Seconds() / b.Seconds()
	return against("%.2f", ratio, ratio <= limit)
}

func report(trials []*trial) string {
	var out tables
	base := trials[0]
	plain := median(base.plainSQL)
	out.line("%d runs with %d rows, on %d cores (%s/%s). Plain SQL takes %.0f ms.",
		len(base.corpus.runs), base.rows, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, ms(plain))

	out.head("Request", "Sent, kB", "First, ms", "÷ plain SQL", "Target", "Repeated, per s", "÷ limit (target 0.85)")
	for _, r := range base.routes {
		repeated := " |"
		if r.repeated {
			shares := make([]float64, len(r.rate))
			for i := range shares {
				shares[i] = r.rate[i] / r.limit[i]
			}
			repeated = fmt.Sprintf(" %.0f | %s", median(r.rate), against("%.2f", median(shares), median(shares) >= 0.85))
		}
		out.line("| %s | %.0f | %.1f | %s | %g |%s |", r.name, float64(len(r.sent))/1000, ms(median(r.first)), atMost(r.share, median(r.first), plain), r.share, repeated)
	}

	out.head("Measure", "ixw", "Baseline", "Ratio", "Target")
	out.line("| Ingest of the corpus, against the bare load | %.1f s | %.1f s | %s | 2 |", median(base.ingest).Seconds(), median(base.bareLoad).Seconds(), atMost(2, median(base.ingest), median(base.bareLoad)))
	out.line("| p99 of the latest reply during an ingest, against idle | %.1f ms | %.1f ms | %s | 3 |", ms(base.ingesting.p99), ms(base.idle.p99), atMost(3, base.ingesting.p99, base.idle.p99))
	out.line("| The same for the limit | %.1f ms | %.1f ms | %.2f | |", ms(base.limitIngesting.p99), ms(base.limitIdle.p99), ms(base.limitIngesting.p99)/ms(base.limitIdle.p99))
	out.line("| Failed requests during the ingest | %s | | | 0 |", against("%.0f", float64(base.ingesting.errors), base.ingesting.errors == 0))
	out.line("| Peak server memory, cache full | %s | | | 200 MiB |", memory(base))
	out.line("| Database | %s | | | 250 MB |", against("%.0f MB", float64(base.databaseBytes)/1e6, base.databaseBytes <= 250e6))
	for _, large := range trials[1:] {
		out.growth(base, large)
	}
	return out.String()
}

func memory(t *trial) string {
	if t.peakMemory == 0 {
		return "not measured"
	}
	return against("%.0f MiB", t.peakMemory, t.peakMemory <= 200)
}

func (t *tables) growth(base, large *trial) {
	t.head("Growth", fmt.Sprint(base.rows, " rows"), fmt.Sprint(large.rows, " rows"), "Ratio", "Target")
	compare := func(name string, small, big timings) {
		t.line("| %s | %.1f ms | %.1f ms | %s | 1.5 |", name, ms(median(small)), ms(median(big)), atMost(1.5, median(big), median(small)))
	}
	for i, r := range base.routes {
		if r.scaling {
			compare(r.name, r.first, large.routes[i].first)
		}
	}
	compare(fmt.Sprintf("ingest of one run of %d points", len(distinct(base.recent, largeRun))), base.oneRun, large.oneRun)
	t.line("| ingest of the corpus | %.1f s | %.1f s | %.1f | about %.1f |", median(base.ingest).Seconds(), median(large.ingest).Seconds(),
		median(large.ingest).Seconds()/median(base.ingest).Seconds(), float64(large.rows)/float64(base.rows))
	t.line("| peak server memory | %s | %s | | 200 MiB |", memory(base), memory(large))
	t.line("| database | %.0f MB | %.0f MB | | |", float64(base.databaseBytes)/1e6, float64(large.databaseBytes)/1e6)
}
