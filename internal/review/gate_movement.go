package review

import (
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// judgeMovements names a metric in each reason, which makes them one cause.
func (r *reasons) judgeMovements(about About, line LineComparison) {
	about.Metric = domain.Throughput
	r.judgeThroughput(about, line.Movement)
	for _, latency := range latencies {
		for _, metric := range centresOf(latency) {
			about.Metric = metric
			r.judgeLatency(about, line.Latencies[metric])
		}
	}
	for _, latency := range latencies {
		if about.Metric = line.worstTail(latency); about.Metric != "" {
			r.add(Warn, about.Note("tail_regressed", "the slowest requests got slower: %s rose, %s.", "最慢的请求变得更慢：%s 上升，%s。",
				MetricName(about.Metric), line.Tails[about.Metric].change()))
		}
	}
}

func (r *reasons) judgeThroughput(about About, m Movement) {
	switch {
	case m.OtherWork != nil:
		r.judgeOtherWork(about, m.OtherWork, m.change())
	case m.severe:
		r.add(Fail, about.Note("throughput_fell", "throughput fell by more than twice the noise band, %s.", "吞吐量下降超过噪声带的两倍，%s。", m.change()))
	case m.Verdict == analysis.Regressed && !m.why().Empty():
		r.add(Warn, about.Note("throughput_regressed", "throughput is lower than it was in earlier runs: %s.", "吞吐量低于此前的运行：%s。", m.change()))
	case m.Verdict == analysis.Regressed:
		r.add(Warn, about.Note("throughput_regressed", "throughput fell by more than the noise band, %s.", "吞吐量下降超出噪声带，%s。", m.change()))
	case m.Verdict == analysis.Mixed:
		r.add(Warn, about.Note("throughput_mixed", "throughput fell on part of the line: %s.", "部分并发的吞吐量下降：%s。", m.losses()))
	case m.Verdict == analysis.Inconclusive && !m.pointsDisagree():
		r.judgeRepeats(about, m)
	case len(m.Losses) > 0:
		r.add(Warn, about.Note("point_fell", "throughput fell at a single point: %s. Measure it again: it may be a real change.",
			"个别点的吞吐量下降：%s。请重新测量：这也可能是真实的变化。", m.losses()))
	}
}

func (r *reasons) judgeLatency(about About, m Movement) {
	name := MetricName(about.Metric)
	switch {
	case m.Verdict == analysis.Regressed && !m.why().Empty():
		r.add(Warn, about.Note("latency_regressed", "%s is higher than it was in earlier runs: %s.", "%s 高于此前的运行：%s。", name, m.change()))
	case m.Verdict == analysis.Regressed:
		r.add(Warn, about.Note("latency_regressed", "%s rose by more than its noise band, %s.", "%s 上升超出噪声带，%s。", name, m.change()))
	case m.Verdict == analysis.Mixed:
		r.add(Warn, about.Note("latency_mixed", "%s rose on part of the line: %s.", "部分并发的 %s 上升：%s。", name, m.losses()))
	}
}

func (r *reasons) judgeFrontier(about About, f *FrontierComparison) {
	switch {
	case f.otherLengths && !slices.ContainsFunc(*r, func(told Reason) bool { return told.Code == otherLengths }):
		r.add(Warn, about.Note(otherLengths, "%s.", "%s。", f.finding()))
	case f.OtherWork != nil:
		r.judgeOtherWork(about, f.OtherWork, f.finding())
	case f.Verdict == analysis.Regressed:
		r.add(Warn, about.Note("frontier_regressed",
			"throughput at equal interactivity is regressed, typically %s.", "相同交互速度下的吞吐量退化，典型变化 %s。", pct(*f.TypicalPct)))
	}
}
