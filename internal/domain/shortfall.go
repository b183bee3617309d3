package domain

import "strings"

// Metrics that tell how much of the work was done. The warehouse works them out from a row's counts.
const (
	ErrorRate      = "request_error_rate"
	FailedRequests = "num_requests_failed"
	ErrorLimit     = "max_failure_rate" // the row's own limit on ErrorRate
	// TaskQuestions is the size of an eval's task. Only an eval that scored fewer has it.
	TaskQuestions = "n_total"
	// A result has these when its attempt measured it several times, and it is the median.
	RepeatCount  = "repeat_count"
	RepeatSpread = "repeat_spread" // from the lowest to the highest, as a share of the median
)

// SpreadOf names the metric that is to a latency what RepeatSpread is to throughput.
func SpreadOf(metric string) string {
	if metric == Throughput {
		return RepeatSpread
	}
	return RepeatSpread + "_" + metric
}

// DescribesRepeats reports whether a metric is their count or a spread, whose change in percent says nothing.
func DescribesRepeats(metric string) bool {
	return metric == RepeatCount || strings.HasPrefix(metric, RepeatSpread)
}

// The kinds of Shortfall.
const (
	BenchmarkFailed  = "benchmark_failed"
	RepeatFailed     = "repeat_failed"
	EvalFailed       = "eval_failed"
	EvalMissing      = "eval_missing"
	JobsFailed       = "jobs_failed"
	CountsContradict = "request_counts_contradict"
	RatesContradict  = "rates_contradict"
	ValueUnusable    = "value_unusable"
	ProducerWarning  = "producer_warning"
)

// A Shortfall is work of an attempt that failed, is missing or contradicts itself, and that no retry has made good.
type Shortfall struct {
	Kind string `json:"kind"`
	// Place names a file and row, and Detail what they say.
	Place  string `json:"place,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Count of Total jobs have failed. On RatesContradict the rates imply Count GPUs, and the row has Total.
	Count int `json:"count,omitempty"`
	Total int `json:"total,omitempty"`

	// The rest says what the work was, as far as its row does.
	Curve      string   `json:"curve,omitempty"`
	Line       string   `json:"line,omitempty"`
	ConfigKeys []string `json:"config_keys,omitempty"` // its own, then the others that fit
	Task       string   `json:"task,omitempty"`
	Concs      []int    `json:"concs,omitempty"`
}

// Failures returns the share and number of a point's requests that failed, if that is known.
// Of its row and its trace the worse counts, since some producers leave failed requests out of a row's counts.
func (p *Point) Failures() (rate, count float64, known bool) {
	rate, known = p.Metrics.Get(ErrorRate)
	count, _ = p.Metrics.Get(FailedRequests)
	if tracedRate, traced := p.Metrics.Get("trace_error_rate"); traced && tracedRate >= rate {
		count, _ = p.Metrics.Get("trace_failed_requests")
		return tracedRate, count, true
	}
	return rate, count, known
}

// Partial reports whether the eval scored fewer questions than its task has, which may be none.
func (e *Eval) Partial() bool {
	_, partial := e.Metrics.Get(TaskQuestions)
	return partial
}

// Subset returns how many questions a partial eval scored, and 0 for a whole one.
func (e *Eval) Subset() int {
	if !e.Partial() {
		return 0
	}
	scored, _ := e.Metrics.Get("n_eff")
	return int(scored)
}

// ComparableSubset returns the size of the partial evals that can be the eval's baseline, or 0 if none can.
// That takes the same number of questions, and enough of them to show a fall.
func (e *Eval) ComparableSubset() int {
	const fewest = 100
	if e.Subset() < fewest {
		return 0
	}
	return e.Subset()
}

// GPUUse counts the GPUs in one file of a job's readings. It is zero without readings of utilisation.
type GPUUse struct {
	Seen int `json:"seen"`
	Busy int `json:"busy"` // worked for about as long as the busiest
	Idle int `json:"idle"` // never did anything
}

// Contradicts returns how many GPUs were at work, if a deployment cannot have looked like that.
// A file may cover one node of several, so only on a single node can there be too few.
func (u GPUUse) Contradicts(t Topology) (working int, contradicts bool) {
	if u.Busy > t.GPUs {
		return u.Busy, true
	}
	working = u.Seen - u.Idle
	return working, u.Busy > 0 && !t.Multinode && working < t.GPUs && t.GPUs <= u.Seen
}

// The producer's limits on the share of failed requests. A row can tighten its own, and not loosen it.
const (
	ReplayErrorLimit = 0.10
	FixedErrorLimit  = 0.05
)

// The metrics that say how long a point's requests really were, and how many.
const (
	MeanInput         = "mean_input_tokens"
	MeanOutput        = "mean_output_tokens_actual"
	CompletedRequests = "total_requests_completed"
)
