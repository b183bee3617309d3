package loadclient

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
)

// Fields of the row that several clients set.
const (
	scenario    = "scenario_type"
	requestRate = "request_rate"
)

// A Summary is a record as a row, but for the rates per GPU, which need the row's topology.
type Summary struct {
	Fields map[string]any
	// Missing lists the flags without which it does not say what was measured.
	Missing []string
	// Failure, if set, is why the benchmark does not count.
	Failure string

	total, output float64 // tokens per second
}

// Read takes a Recognised record. Its labels override what it says.
func (r Record) Read() (*Summary, error) {
	read := &reading{record: r, Summary: Summary{Fields: map[string]any{}}}
	r.client()(read)
	read.apply(r.Labels())
	read.nameArrivals()
	read.judge()
	read.findMissing()
	return &read.Summary, read.err
}

// nameArrivals gives each rate of requests a line of its own, since it is another load.
func (r *reading) nameArrivals() {
	rate, _ := r.numberOf(requestRate, r.Fields[requestRate])
	if rate == 0 {
		return
	}
	name := fmt.Sprintf("%g req/s", rate)
	if burstiness, stated := r.number("burstiness"); stated && burstiness != 1 {
		name += fmt.Sprintf(" with burstiness %g", burstiness)
	}
	r.Fields[domain.Arrivals] = name
}

// readTotal works out the total rate where an old client does not state it.
func (r *reading) readTotal(rate, input, output, duration string) {
	r.total, _ = r.number(rate)
	if took, _ := r.number(duration); r.total == 0 && took > 0 {
		r.total = r.tokensOver(input, output, took)
	}
}

// tokensOver returns 0 unless both counts are stated.
func (r *reading) tokensOver(input, output string, seconds float64) float64 {
	in, hasInput := r.number(input)
	out, hasOutput := r.number(output)
	if !hasInput || !hasOutput {
		return 0
	}
	return (in + out) / seconds
}

// readMeanLengths keeps what the requests were really like, which can be half of their nominal lengths.
func (r *reading) readMeanLengths(input, output string) {
	in, _ := r.number(input)
	out, _ := r.number(output)
	if r.good > 0 && in > 0 && out > 0 {
		r.Fields[domain.MeanInput] = in / r.good
		r.Fields[domain.MeanOutput] = out / r.good
		r.Fields[domain.CompletedRequests] = r.good
	}
}

// putLatency passes over 0, which a client writes for a latency without samples.
func (r *reading) putLatency(statistic, latency string, seconds float64) {
	if seconds == 0 {
		return
	}
	r.Fields[statistic+"_"+latency] = seconds
	if latency == "tpot" && statistic != "std" {
		r.Fields[statistic+"_intvty"] = 1 / seconds
	}
}

func (s *Summary) agentic() bool {
	kind, _ := s.Fields[scenario].(string)
	return strings.HasPrefix(strings.ToLower(kind), "agentic")
}

// judge applies the producer's limits, since a client writes its file even for a failed run.
func (r *reading) judge() {
	limit := domain.FixedErrorLimit
	if r.agentic() {
		limit = domain.ReplayErrorLimit
	}
	asked := r.good + r.failed
	switch {
	case r.Failure != "":
	case r.good == 0:
		r.Failure = "no request succeeded"
	case r.failed/asked > limit:
		r.Failure = fmt.Sprintf("%.0f of %.0f requests failed, and the limit is %.0f%%", r.failed, asked, 100*limit)
	case r.output == 0:
		r.Failure = "no output token was generated"
	case r.total < r.output:
		r.failf("its total throughput is missing, or below its output throughput")
	}
	outcome := map[string]any{"requested": asked, "completed": r.good, "failed": r.failed}
	if r.Failure != "" {
		outcome["status"] = "failed"
	}
	r.Fields["benchmark_outcome"] = outcome
}

// apply lets the user's word on the topology replace the file's, whether that has one pool or two.
func (s *Summary) apply(labels Labels) {
	_, pooled := s.Fields["disagg"]
	if disagg, stated := labels["disagg"]; stated && !isTrue(disagg) {
		pooled = false
		maps.DeleteFunc(s.Fields, func(name string, _ any) bool { return isOfPool(name) })
	}
	for _, name := range poolFields {
		if value, stated := labels[name]; stated && pooled {
			s.Fields["prefill_"+name] = value
			s.Fields["decode_"+name] = value
		}
	}
	for name, value := range labels {
		s.Fields[name] = value
		if isOfPool(name) && labels["disagg"] == "" {
			s.Fields["disagg"] = true
		}
	}
}

func isOfPool(field string) bool {
	role, name, _ := strings.Cut(field, "_")
	return (role == "prefill" || role == "decode") && (slices.Contains(poolFields, name) || name == "num_workers")
}

func (s *Summary) findMissing() {
	need := func(field string, others ...string) {
		if !slices.ContainsFunc(append(others, field), func(name string) bool { return s.Fields[name] != nil }) {
			s.Missing = append(s.Missing, FlagOf(field))
		}
	}
	need("model", "infmax_model_prefix")
	need("hw")
	need("framework")
	need("precision")
	if slices.ContainsFunc(slices.Collect(maps.Keys(s.Fields)), isOfPool) {
		for _, role := range []string{"prefill", "decode"} {
			need(role + "_tp")
			need(role+"_num_workers", "num_"+role+"_gpu")
		}
	} else {
		need("tp")
	}
	if !s.agentic() {
		need("isl")
		need("osl")
	}
	need("conc")
}

// AddRates divides the rates among the GPUs. A replay's are per GPU of the whole deployment, as the producer's are.
func (s *Summary) AddRates(c domain.Config) {
	input, output := c.GPUs, c.GPUs
	if c.Disagg && !s.agentic() {
		input, output = c.Prefill.GPUs, c.Decode.GPUs
	}
	add := func(name string, rate float64, gpus int) {
		if s.Fields[name] == nil && gpus > 0 && rate > 0 {
			s.Fields[name] = rate / float64(gpus)
		}
	}
	add(domain.Throughput, s.total, c.GPUs)
	add("output_tput_per_gpu", s.output, output)
	add("input_tput_per_gpu", s.total-s.output, input)
}
