package review

import (
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/review/words"
)

// shortReplay is the share of its baseline's duration below which a replay measures other work: its caches are still cold.
const shortReplay = 0.5

// judgeWork looks for work of a line that failed, was cut short or ran on other GPUs than it says.
func (r *reasons) judgeWork(m *lineMatch) {
	for _, p := range m.pairs {
		if p.latest == nil {
			continue
		}
		about := About{Curve: m.Curve.Label(), Line: m.Label(), ConfigKey: m.ConfigKey, Conc: p.conc()}
		r.judgeErrors(about, p)
		r.judgeDuration(about, p)
		r.judgeLengths(about, p)
		r.judgeGPUs(about, p.latest)
	}
}

func share(fraction float64) words.Phrase { return words.Same(metric.Fixed(100*fraction, 1) + "%") }

// judgeErrors names a metric, so that the changes which failed requests bring are their symptoms.
func (r *reasons) judgeErrors(about About, p pair) {
	rate, failed, _ := p.latest.Failures()
	limit := domain.FixedErrorLimit
	if p.latest.Workload.Agentic() {
		limit = domain.ReplayErrorLimit
	}
	if own, stated := p.latest.Metrics.Get(domain.ErrorLimit); stated {
		limit = min(limit, own)
	}
	var before float64
	var known bool
	if p.baseline != nil {
		before, _, known = p.baseline.Failures()
	}
	about.Metric = domain.ErrorRate
	switch {
	case rate > limit:
		r.add(Fail, about.Note("requests_failed",
			"%s of the requests failed, and the limit is %s.", "%s 的请求失败，超过上限 %s。", share(rate), share(limit)))
	case !roseClearly(before, rate, failed):
	case known:
		r.add(Warn, about.Note("request_errors_rose",
			"%s of the requests failed, against %s in the baseline.", "%s 的请求失败，基线为 %s。", share(rate), share(before)))
	default:
		r.add(Warn, about.Note("request_errors_rose",
			"%s of the requests failed, and no baseline shows that to be usual.", "%s 的请求失败，且没有基线表明这属于常态。", share(rate)))
	}
}

// roseClearly takes a percentage point, and three standard deviations of a count of rare events.
func roseClearly(before, rate, failed float64) bool {
	if rate-before < 0.01 {
		return false
	}
	expected := failed * before / rate
	return failed-expected >= 3*math.Sqrt(expected+1)
}

func (r *reasons) judgeDuration(about About, p pair) {
	if p.baseline == nil || !p.latest.Workload.Agentic() { // A fixed amount of work ends sooner when it is done faster.
		return
	}
	const duration = "duration_seconds"
	took, measured := p.latest.Metrics.Get(duration)
	before, _ := p.baseline.Metrics.Get(duration)
	if measured && took < shortReplay*before {
		r.add(Warn, about.Note("replay_cut_short",
			"the replay lasted %.0f s, and its baseline %.0f s.", "回放只持续了 %.0f 秒，基线为 %.0f 秒。", took, before))
	}
}

const otherLengths = "other_lengths"

// hasOtherLengths reports whether the two did such different work that neither says anything of the other.
func (p pair) hasOtherLengths() bool {
	now, stated := analysis.LengthsOf(p.latest)
	before, known := analysis.LengthsOf(p.baseline)
	return stated && known && now.IsOtherWork(before)
}

func (r *reasons) judgeLengths(about About, p pair) {
	if p.baseline != nil && p.hasOtherLengths() {
		now, _ := analysis.LengthsOf(p.latest)
		before, _ := analysis.LengthsOf(p.baseline)
		r.add(Warn, about.Note(otherLengths,
			"the requests averaged %.0f input and %.0f output tokens, and the baseline's %.0f and %.0f, so the two did different work.",
			"请求的平均输入为 %.0f、输出为 %.0f 个 token，基线为 %.0f 和 %.0f，两者的工作量不同。", now.Input, now.Output, before.Input, before.Output))
	}
}

func (r *reasons) judgeGPUs(about About, p *domain.Point) {
	for _, use := range p.GPUUse {
		if working, contradicts := use.Contradicts(p.Config.Topology); contradicts {
			r.add(Warn, about.Note("gpu_count_contradicted",
				"the job's readings show %s at work and the row says %d, so its rates per GPU are in doubt.",
				"任务的监控数据显示有 %s在工作，而结果声称使用 %d 块，因此每 GPU 速率存疑。", gpus(working), p.Config.GPUs))
			return
		}
	}
}

func gpus(n int) words.Phrase { return words.Count(n, "GPU", "块 GPU ") }

// shortfalls leaves out those that belong to another config key than the one asked for.
func (in *Input) shortfalls() []domain.Shortfall {
	return slices.DeleteFunc(slices.Clone(in.Shortfalls), func(s domain.Shortfall) bool {
		return in.ConfigKey != "" && len(s.ConfigKeys) > 0 && !slices.Contains(s.ConfigKeys, in.ConfigKey)
	})
}

func reasonFor(s domain.Shortfall) (gate string, note Note) {
	about := About{Curve: s.Curve, Line: s.Line, Task: s.Task}
	if len(s.ConfigKeys) > 0 {
		about.ConfigKey = s.ConfigKeys[0]
	}
	if len(s.Concs) == 1 {
		about.Conc = s.Concs[0]
	}
	gate, detail := Warn, words.Quote(s.Detail)
	var text words.Phrase
	switch s.Kind {
	case domain.BenchmarkFailed:
		gate, text = Fail, words.Say("the benchmark has no result: %s.", "基准测试没有结果：%s。", detail)
	case domain.RepeatFailed:
		about.Count = s.Count
		text = words.Say("%s failed, so the result rests on the others alone: %s.", "%s失败，结果仅来自其余的测量：%s。", words.Count(s.Count, "measurement", "次测量"), detail)
	case domain.EvalFailed:
		text = words.Say("an eval failed and gives no score: %s.", "评测失败，没有得分：%s。", detail)
	case domain.EvalMissing:
		text = words.Say("an eval job left no result%s.", "评测任务没有产生结果%s。", atConcs(s.Concs))
	case domain.JobsFailed:
		about.Count = s.Count
		text = words.Say("%d of the run's %d jobs did not succeed, counting all attempts.", "所有尝试合计，有 %d 个任务未成功（共 %d 个）。", s.Count, s.Total)
	case domain.CountsContradict:
		text = words.Say("the row's counts of requests contradict each other (%s).", "结果中的请求计数相互矛盾（%s）。", detail)
	case domain.RatesContradict:
		text = words.Say("the total rate is divided among %s, and the row's topology has %d.", "总速率是按 %s均摊的，而结果的拓扑有 %d 块。", gpus(s.Count), s.Total)
	case domain.ValueUnusable:
		text = words.Say("the row has no usable number for %s, so that is not judged.", "结果中的 %s 不是可用的数值，因此未作判定。", s.Detail)
	default:
		text = words.Say("the producer warns: %s.", "结果自带警告：%s。", detail)
	}
	if s.Curve == "" && s.Place != "" {
		text = words.Say("%s: %s", "%s：%s", s.Place, text)
	}
	return gate, about.Note(s.Kind, "%s", "%s", text)
}

// atConcs is empty for one concurrency, which the place names.
func atConcs(concs []int) words.Phrase {
	if len(concs) < 2 {
		return words.Phrase{}
	}
	const most = 20
	var listed []words.Phrase
	for _, conc := range concs[:min(len(concs), most)] {
		listed = append(listed, words.Say("%d", "%d", conc))
	}
	if len(concs) > most {
		listed = append(listed, words.Say("%d more", "另外 %d 个", len(concs)-most))
	}
	return words.Say(" at conc %s", "（并发 %s）", words.List(listed...))
}

// noteWork counts the failed jobs, and tells which results stand for several measurements.
func (c *Comparison) noteWork(in *Input) {
	failed := 0
	for _, s := range in.shortfalls() {
		failed += countIf(s.Kind == domain.BenchmarkFailed || s.Kind == domain.EvalFailed)
	}
	if failed > 0 {
		c.note(About{Count: failed}.Note("failed_rows", "The producer marks %s as failed.",
			"有 %s被标记为失败。", words.Count(failed, "job", "个任务")))
	}
	c.noteRepeats(in)
}
