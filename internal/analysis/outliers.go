package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// A Sample is a line's throughput at one concurrency.
type Sample struct {
	Conc  int
	Value float64
}

func metricAlong(points []*domain.Point, metric string) []Sample {
	samples := make([]Sample, len(points))
	for i, p := range points {
		samples[i].Conc = p.Conc
		samples[i].Value, _ = p.Metrics.Get(metric)
	}
	return samples
}

// OutliersOf is FindOutliers on the throughput of a line's points.
//
// An agentic line is held to less. Each concurrency replays other traces, whose inputs make up most of the
// total, and the line falls off a cliff where its cache is full. So only a dip between two points counts,
// and only if the output dips too.
func OutliersOf(points []*domain.Point, previous []domain.Flag) Outliers {
	line := metricAlong(points, domain.Throughput)
	found := FindOutliers(line, previous)
	if len(found.Flags) == 0 || !points[0].Workload.Agentic() {
		return found
	}
	first := distinctUsable(line)[0].Conc
	output := FindOutliers(metricAlong(points, "output_tput_per_gpu"), nil)
	found.Flags = slices.DeleteFunc(found.Flags, func(flag domain.Flag) bool {
		return flag.Kind != domain.Dip || flag.Conc == first || output.Checked && !HasFlag(FlagsAt(output.Flags, flag.Conc), flag)
	})
	return found
}

// Outliers is what FindOutliers makes of one line.
type Outliers struct {
	Checked bool // false with fewer than three usable points
	Flags   []domain.Flag
	// SaturatedAfter is the concurrency beyond which throughput stops growing, or 0 if it grows to the end.
	SaturatedAfter int
}

// FindOutliers flags the points that break a line's shape.
//
// On log-log axes a healthy line bends downwards, so each point lies on or
// above the chord between its neighbours. Saturation bends the same way and
// raises no flag. One bad point also distorts its neighbours' chords, so only
// the worst is flagged before the rest are judged again without it.
//
// A flag that the previous run's line also has is labelled a stable kink.
func FindOutliers(samples []Sample, previous []domain.Flag) Outliers {
	line := distinctUsable(samples)
	if len(line) < 3 {
		return Outliers{}
	}
	previous = slices.SortedFunc(slices.Values(previous), byConc)
	found := Outliers{Checked: true}
	shape := newShape(line)
	for len(found.Flags) < len(line)/3 {
		worst := shape.worst()
		if worst == nil {
			break
		}
		flag := worst.describe()
		if HasFlag(FlagsAt(previous, flag.Conc), flag) {
			flag = AsStableKink(flag)
		}
		found.Flags = append(found.Flags, flag)
		shape.remove(worst)
	}
	slices.SortFunc(found.Flags, byConc)
	found.SaturatedAfter = shape.saturatedAfter()
	return found
}

func byConc(a, b domain.Flag) int { return cmp.Compare(a.Conc, b.Conc) }

// HasFlag reports whether flags holds one of the same kind at the same concurrency.
func HasFlag(flags []domain.Flag, flag domain.Flag) bool {
	return slices.ContainsFunc(flags, func(f domain.Flag) bool { return f.Conc == flag.Conc && f.Kind == flag.Kind })
}

// AsStableKink relabels a flag that the previous run had too.
func AsStableKink(flag domain.Flag) domain.Flag {
	flag.Label = domain.StableKink
	flag.Reason = fmt.Sprintf("Stable kink: the previous run shows the same %s at conc %d.", flag.Kind, flag.Conc)
	return flag
}

// distinctUsable sorts the usable samples. A concurrency measured twice has no
// single value to judge, so it is left out.
func distinctUsable(samples []Sample) []Sample {
	times := map[int]int{}
	for _, s := range samples {
		times[s.Conc]++
	}
	line := slices.DeleteFunc(slices.Clone(samples), func(s Sample) bool {
		return s.Conc <= 0 || !usable(s.Value) || times[s.Conc] > 1
	})
	slices.SortFunc(line, func(a, b Sample) int { return cmp.Compare(a.Conc, b.Conc) })
	return line
}

// FlagsAt returns the flags of one concurrency. flags are sorted by concurrency.
func FlagsAt(flags []domain.Flag, conc int) []domain.Flag {
	i, _ := slices.BinarySearchFunc(flags, domain.Flag{Conc: conc}, byConc)
	var at []domain.Flag
	for ; i < len(flags) && flags[i].Conc == conc; i++ {
		at = append(at, flags[i])
	}
	return at
}
