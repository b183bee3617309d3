package review

import (
	"cmp"
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review/words"
)

// Evidence is what moved with a line's result. It proves no cause.
type Evidence struct {
	Phases  []string `json:"phases" doc:"Where in a request the change shows, clearest first: prefill, which includes queueing, and decode"`
	Clues   []Clue   `json:"clues" doc:"What else moved clearly, clearest first"`
	Steady  []string `json:"steady" doc:"The topics that both sides measured, and that did not move clearly"`
	Summary string   `json:"summary"`
}

// A Clue is a measurement that moved clearly along a line, at the point where its change is typical.
type Clue struct {
	Topic    string  `json:"topic" enum:"queueing,cache_hits,cache_use,input_length,output_length,failed_requests,power,clocks,temperature"`
	Metric   string  `json:"metric" doc:"A metric of the points, or a figure from their traces (trace_) or GPU readings (gpu_)"`
	Conc     int     `json:"conc"`
	Baseline float64 `json:"baseline"`
	New      float64 `json:"new"`
	Strength float64 `json:"strength" doc:"The change as a multiple of the least that counts as clear"`
}

// A topic is one thing that can explain a result. It gives one clue at most.
type topic struct {
	key  string
	name words.Phrase
	// metrics are ways to measure it, the best first. Only the first that both sides have counts, unless they are separate things.
	metrics  []string
	separate bool
	// A change is clear when it is at least step, and at least that share of the baseline.
	step, share float64
	unit        string
	decimals    int
}

const traceHitRate = "mean_trace_cache_hit_rate"

var topics = []topic{
	{key: "queueing", name: words.Say("queue length", "排队长度"), metrics: []string{domain.TraceWaiting}, step: 0.5, share: 0.25, decimals: 1},
	{key: "cache_hits", name: words.Say("cache hit rate", "缓存命中率"), step: 0.02, decimals: 2, separate: true,
		metrics: []string{"server_gpu_cache_hit_rate", "server_cpu_cache_hit_rate", "server_external_cache_hit_rate", traceHitRate}},
	{key: "cache_use", name: words.Say("KV cache use", "KV 缓存占用率"), metrics: []string{"gpu_kv_cache_usage_pct", "mean_trace_kv_cache_usage"}, step: 0.05, decimals: 2},
	{key: "input_length", name: words.Say("input length", "输入长度"), metrics: []string{"mean_input_tokens"}, step: 1, share: 0.05, unit: " tokens"},
	{key: "output_length", name: words.Say("output length", "输出长度"), metrics: []string{"mean_output_tokens_actual"}, step: 1, share: 0.1, unit: " tokens"},
	{key: "failed_requests", name: words.Say("share of failed requests", "请求失败率"), metrics: []string{"trace_error_rate", domain.ErrorRate}, step: 0.01, decimals: 2},
	{key: "power", name: words.Say("power per GPU", "单 GPU 功率"), metrics: []string{"avg_power_w", domain.GPUPower}, step: 1, share: 0.05, unit: " W"},
	{key: "clocks", name: words.Say("GPU clock", "GPU 频率"), metrics: []string{domain.GPUClock}, step: 1, share: 0.02, unit: " MHz"},
	{key: "temperature", name: words.Say("GPU temperature", "GPU 温度"), metrics: []string{"avg_temp_c", domain.GPUTemperature}, step: 4, unit: " °C"},
}

const mostClues = 3

// evidenceOf returns nil if the line's result did not move.
func (line *LineComparison) evidenceOf(pairs []jobPair) *Evidence {
	if !line.moved() {
		return nil
	}
	e := &Evidence{Phases: line.movedPhases(), Clues: []Clue{}, Steady: []string{}}
	pairs = line.restsOn(pairs)
	for _, t := range topics {
		clue, measured := t.clue(pairs)
		switch {
		case clue.Strength >= 1:
			e.Clues = append(e.Clues, clue)
		case measured:
			e.Steady = append(e.Steady, t.key)
		}
	}
	slices.SortStableFunc(e.Clues, func(a, b Clue) int { return cmp.Compare(b.Strength, a.Strength) })
	e.Clues = e.Clues[:min(len(e.Clues), mostClues)]
	return e
}

func (m Movement) isWorse() bool {
	return m.Verdict == analysis.Regressed || m.Verdict == analysis.Mixed
}

func (m Movement) isClear() bool { return m.isWorse() || m.Verdict == analysis.Improved }

func (line LineComparison) moved() bool {
	return line.isClear() || len(line.Losses) > 0 || line.OtherWork != nil || slices.ContainsFunc(latencies, func(latency string) bool {
		_, m := line.latency(latency)
		return m.isClear()
	})
}

// restsOn returns the judged pairs: only those that fell, on a line that did not as a whole.
func (line LineComparison) restsOn(pairs []jobPair) []jobPair {
	fell := map[int]bool{}
	for _, loss := range line.Losses {
		fell[loss.Conc] = true
	}
	return slices.DeleteFunc(slices.Clone(pairs), func(p jobPair) bool { return !p.judged || len(fell) > 0 && !fell[p.latest.Conc] })
}

// latency returns the median or mean of a latency, or its tail if only that got worse. The name is empty if it was not compared.
func (line LineComparison) latency(latency string) (string, Movement) {
	var name string
	for _, centre := range centresOf(latency) {
		if _, compared := line.Latencies[centre]; compared {
			name = centre
		}
	}
	if tail := line.worstTail(latency); tail != "" && !line.Latencies[name].isWorse() {
		return tail, line.Tails[tail]
	}
	return name, line.Latencies[name]
}

// The phases of a request.
const (
	prefillPhase = "prefill"
	decodePhase  = "decode"
)

var phases = []string{prefillPhase, decodePhase}

// phase returns the latency that stands for a phase.
func (line LineComparison) phase(phase string) (string, Movement) {
	if phase == prefillPhase {
		return line.latency("ttft")
	}
	name, m := line.latency("tpot")
	if other, itl := line.latency("itl"); name == "" || itl.isWorse() && !m.isWorse() {
		return other, itl
	}
	return name, m
}

func (line LineComparison) movedPhases() []string {
	moved := []string{}
	strength := map[string]float64{}
	for _, phase := range phases {
		if _, m := line.phase(phase); m.isClear() {
			moved = append(moved, phase)
			strength[phase] = math.Abs(math.Log1p(slices.Max(m.figures())/100)) / m.Band
		}
	}
	slices.SortStableFunc(moved, func(a, b string) int { return cmp.Compare(strength[b], strength[a]) })
	return moved
}

// clue returns the topic's strongest, and whether both sides measured it at all.
func (t topic) clue(pairs []jobPair) (strongest Clue, measured bool) {
	for _, name := range t.metrics {
		if measured && (!t.separate || name == traceHitRate) { // A trace only stands in for the row.
			break
		}
		clue, found := t.typicalChange(name, pairs)
		measured = measured || found
		if clue.Strength > strongest.Strength {
			strongest = clue
		}
	}
	return strongest, measured
}

// typicalChange returns the change that more than half of the points reach, in one direction.
func (t topic) typicalChange(name string, pairs []jobPair) (Clue, bool) {
	var changes []Clue
	for _, p := range pairs {
		before, hasBefore := p.baseline.value(name)
		after, hasAfter := p.latest.value(name)
		signed := (after - before) / max(t.step, t.share*math.Abs(before))
		if hasBefore && hasAfter && !math.IsInf(signed, 0) {
			changes = append(changes, Clue{Topic: t.key, Metric: name, Conc: p.latest.Conc, Baseline: before, New: after, Strength: signed})
		}
	}
	if len(changes) == 0 {
		return Clue{}, false
	}
	slices.SortStableFunc(changes, func(a, b Clue) int { return cmp.Compare(a.Strength, b.Strength) })
	rise, fall := changes[(len(changes)-1)/2], changes[len(changes)/2]
	fall.Strength = -fall.Strength
	if fall.Strength > rise.Strength {
		return fall, true
	}
	return rise, true
}
