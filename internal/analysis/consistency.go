package analysis

import (
	"cmp"
	"fmt"
	"math"

	"github.com/inferencex/ixw/internal/domain"
)

const (
	// meanLength is the mean share of the nominal length, as the client draws from 80 to 100% of it.
	meanLength = 0.9
	// Healthy points lie near usualRatio, and well inside the two limits.
	lowestRatio, usualRatio, highestRatio = 0.6, 0.97, 1.25
)

// A Load is what Little's law needs to know of a point.
type Load struct {
	Conc, ISL, OSL, GPUs int
	Throughput           float64 // tokens/s per GPU
	Latency              float64 // end to end, in seconds
	Tokens               float64 // in and out of a mean request, or 0 if only the nominal lengths are known
	Paced                bool    // sent at a set rate, so that Conc may never be reached
}

// LoadOf prefers the mean latency, which is the one that the law is about.
func LoadOf(p *domain.Point) Load {
	latency, _ := p.Metrics.Get("mean_e2el")
	if !usable(latency) {
		latency, _ = p.Metrics.Get("median_e2el")
	}
	load := Load{Conc: p.Conc, ISL: p.Workload.ISL, OSL: p.Workload.OSL, GPUs: p.Config.GPUs, Throughput: p.Throughput(), Latency: latency}
	load.Paced = p.Metrics.Labels[domain.Arrivals] != ""
	input, _ := p.Metrics.Get(domain.MeanInput)
	output, _ := p.Metrics.Get(domain.MeanOutput)
	if usable(input) && usable(output) {
		load.Tokens = input + output
	}
	return load
}

// InFlightRatio returns the requests in flight that the numbers imply, as a share of those that the client held.
func (l Load) InFlightRatio() (ratio float64, checked bool) {
	if min(l.Conc, l.ISL, l.OSL, l.GPUs) <= 0 || !usable(l.Throughput) || !usable(l.Latency) {
		return 0, false
	}
	tokens := cmp.Or(l.Tokens, meanLength*(float64(l.ISL)+float64(l.OSL)))
	ratio = l.Throughput * float64(l.GPUs) * l.Latency / (tokens * float64(l.Conc))
	return ratio, usable(ratio) && usable(l.Throughput/ratio)
}

// CheckConsistency flags a load whose numbers cannot all be true.
func CheckConsistency(l Load) (flag domain.Flag, flagged bool) {
	ratio, checked := l.InFlightRatio()
	if !checked || (l.Paced || ratio >= lowestRatio) && ratio <= highestRatio {
		return flag, false
	}
	flag = domain.Flag{Conc: l.Conc, Label: domain.Inconsistent, Ratio: ratio, Expected: l.Throughput / ratio, DeviationPct: pct(math.Log(ratio))}
	if ratio < lowestRatio {
		flag.Kind = domain.TooLow
		flag.Reason = fmt.Sprintf("Only %.0f%% of the offered load is accounted for. Look for failed requests, stalls or too low a GPU count.", 100*ratio)
		return flag, true
	}
	flag.Kind, flag.ImpliedGPUs = domain.TooHigh, max(1, int(math.Round(usualRatio*float64(l.GPUs)/ratio)))
	flag.Reason = fmt.Sprintf("These numbers imply %.1f times more requests in flight than conc %d allows.", ratio, l.Conc)
	if flag.ImpliedGPUs != l.GPUs {
		flag.Reason += fmt.Sprintf(" They fit about %s, not %d.", domain.Count(flag.ImpliedGPUs, "GPU"), l.GPUs)
	}
	return flag, true
}
