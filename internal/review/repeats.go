package review

import (
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review/words"
)

func repeatsOf(r *domain.Result, metric string) analysis.Repeats {
	count, repeated := r.Metrics.Get(domain.RepeatCount)
	if !repeated {
		return analysis.Repeats{}
	}
	spread, known := r.Metrics.Get(domain.SpreadOf(metric))
	if !known {
		return analysis.Repeats{}
	}
	return analysis.Repeats{Count: int(count), Spread: spread}
}

// noteRepeats tells, once for each line and eval, which results stand for several measurements.
func (c *Comparison) noteRepeats(in *Input) {
	var lines []About
	repeated := map[About][]*domain.Point{}
	for _, p := range in.Points {
		if repeatsOf(&p.Result, domain.Throughput).Count == 0 || in.ConfigKey != "" && !p.Key.Fits(in.ConfigKey) {
			continue
		}
		line := About{Curve: p.Curve().Label(), Line: p.Shape().LabelOn(p.Curve()), ConfigKey: p.Key.Name}
		if repeated[line] == nil {
			lines = append(lines, line)
		}
		repeated[line] = append(repeated[line], p)
	}
	for _, line := range lines {
		c.note(repeatedLineNote(line, repeated[line]))
	}
	for _, e := range in.Evals {
		if repeatsOf(&e.Result, domain.Throughput).Count > 0 {
			about := About{Curve: e.Curve().Label(), Line: e.Shape().LabelOn(e.Curve()), ConfigKey: e.Key.Name, Task: e.Task}
			c.note(repeatedResultNote(about, &e.Result))
		}
	}
}

func repeatedResultNote(about About, r *domain.Result) Note {
	repeats := repeatsOf(r, domain.Throughput)
	about.Conc, about.Count = r.Conc, repeats.Count
	return about.Note("repeated", "this is the median of %d measurements, which spread over %s.", "这是 %d 次测量的中位数，极差为 %s。", repeats.Count, share(repeats.Spread))
}

func repeatedLineNote(about About, points []*domain.Point) Note {
	if len(points) == 1 {
		return repeatedResultNote(about, &points[0].Result)
	}
	var counts []int
	var widest float64
	for _, p := range points {
		repeats := repeatsOf(&p.Result, domain.Throughput)
		counts, widest = append(counts, repeats.Count), max(widest, repeats.Spread)
	}
	about.Count = slices.Min(counts)
	often := words.Say("%d", "%d", about.Count)
	if most := slices.Max(counts); most > about.Count {
		often = words.Say("%d to %d", "%d 至 %d", about.Count, most)
	}
	return about.Note("repeated", "%s are each the median of %s measurements, which spread over at most %s.",
		"%s各为 %s 次测量的中位数，极差最大为 %s。", Points(len(points)), often, share(widest))
}

func (r *reasons) judgeRepeats(about About, m Movement) {
	r.add(Warn, about.Note("too_few_repeats",
		"throughput moved by %s, but the repeats scatter so much that noise is %s. They are too few to decide: measure both sides more often.",
		"吞吐量变化 %s，但重复测量过于分散，噪声带为 %s。次数太少，无法判定：请增加两侧的测量次数。", pct(*m.TypicalPct), limitsOf(analysis.Band{Width: m.Band})))
}
