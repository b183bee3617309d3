package analysis

import (
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
)

// A Band is how far a metric may move, as a log ratio, and still count as
// noise. The zero Band belongs to a metric that is not judged.
type Band struct {
	Width         float64
	Source        string // default, config or hardware
	Repeats       int    // how many repeat deltas it was learned from
	LowerIsBetter bool
}

// DefaultBand returns a metric's band when there is no history to learn from.
func DefaultBand(name string) Band {
	if strings.HasSuffix(name, domain.Throughput) && !strings.HasPrefix(name, "std_") {
		return Band{Width: 0.04, Source: "default"}
	}
	statistic, quantity, _ := strings.Cut(name, "_")
	widths, listed := latencyBands[quantity]
	band := Band{Source: "default", LowerIsBetter: metric.Of(name).LowerIsBetter()}
	switch {
	case listed && (statistic == "mean" || statistic == "median"):
		band.Width = widths.central
	case listed && len(statistic) > 1 && statistic[0] == 'p' && strings.Trim(statistic[1:], "0123456789.") == "":
		band.Width = widths.tail
	default:
		return Band{}
	}
	return band
}

var latencyBands = map[string]struct{ central, tail float64 }{
	"tpot":   {0.04, 0.06},
	"intvty": {0.04, 0.06},
	"e2el":   {0.04, 0.06},
	"itl":    {0.04, 0.12},
	"ttft":   {0.20, 0.30},
}

// Pct returns the band's width as people say it: 4 for 0.04.
func (b Band) Pct() float64 { return 100 * b.Width }

// gain returns d signed so that positive is better.
func (b Band) gain(d float64) float64 {
	if b.LowerIsBetter {
		return -d
	}
	return d
}

func (b Band) judge(d float64) Verdict {
	switch gain := b.gain(d); {
	case b.Width == 0:
		return NotJudged
	case gain > b.Width:
		return Improved
	case gain < -b.Width:
		return Regressed
	}
	return Unchanged
}

// ComparePoint judges one metric of one point. The delta means nothing when
// the verdict is NotComparable.
func ComparePoint(baseline, latest float64, band Band) (verdict Verdict, deltaPct float64) {
	if !usable(baseline) || !usable(latest) {
		return NotComparable, 0
	}
	d := logRatio(baseline, latest)
	return band.judge(d), pct(d)
}
