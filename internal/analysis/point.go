package analysis

import (
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
)

// The sources of a Band.
const (
	FromDefault = "default"
	FromHistory = "config"  // the line's own earlier runs
	FromRepeats = "repeats" // the measurements that each side's points are the medians of
)

// A Kind is a class of metrics that are judged alike.
type Kind int

// The kinds of metrics.
const (
	Rate    Kind = iota // a throughput
	Latency             // the mean or median of a latency, or of interactivity
	Tail                // a percentile of one
)

// A Band is how far a metric may move, as a log ratio, and still count as
// noise. The zero Band belongs to a metric that is not judged.
type Band struct {
	Width         float64
	Source        string
	Repeats       int // how many steps from run to run it was learned from, or the lesser side's measurements
	Kind          Kind
	LowerIsBetter bool
}

// DefaultBand returns a metric's band when there is no history to learn from.
func DefaultBand(name string) Band {
	if strings.HasSuffix(name, domain.Throughput) && !strings.HasPrefix(name, "std_") {
		return Band{Width: 0.04, Source: FromDefault}
	}
	statistic, quantity, _ := strings.Cut(name, "_")
	widths, listed := latencyBands[quantity]
	band := Band{Source: FromDefault, Kind: Latency}
	switch {
	case !listed:
		return Band{}
	case statistic == "median":
		band.Width = widths.median
	case statistic == "mean":
		band.Width = widths.mean
	case len(statistic) > 1 && statistic[0] == 'p' && strings.Trim(statistic[1:], "0123456789.") == "":
		band.Width, band.Kind = widths.tail, Tail
	default:
		return Band{}
	}
	band.LowerIsBetter = metric.Of(name).LowerIsBetter()
	return band
}

var latencyBands = map[string]struct{ median, mean, tail float64 }{
	"tpot":   {median: 0.04, mean: 0.04, tail: 0.06},
	"intvty": {median: 0.04, mean: 0.04, tail: 0.06},
	"e2el":   {median: 0.04, mean: 0.04, tail: 0.06},
	"itl":    {median: 0.04, mean: 0.04, tail: 0.12},
	"ttft":   {median: 0.20, mean: 0.30, tail: 0.30}, // The few requests that wait longest make up most of the mean.

	"e2e_norm_intvty":      {median: 0.20, mean: 0.30, tail: 0.30}, // On a short answer it is mostly the wait for the first token.
	"trace_cache_hit_rate": {median: 0.10, mean: 0.10, tail: 0.10},
}

// Limits returns the changes in percent at which the band ends: -18.1 and +22.1 for a width of 0.20.
func (b Band) Limits() (lowPct, highPct float64) { return pct(-b.Width), pct(b.Width) }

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
