package domain

// The kinds of Flag.
const (
	Dip     = "dip"
	Spike   = "spike"
	TooHigh = "too_high"
	TooLow  = "too_low"
	Blip    = "blip" // its own label too
)

// The labels of a Flag.
const (
	Outlier      = "outlier"
	StableKink   = "stable_kink"
	Inconsistent = "inconsistent"
)

// A Flag marks a throughput that does not fit its line, the point's other numbers or the runs
// around it. It annotates the point and never changes its value.
type Flag struct {
	Conc         int     `json:"conc"`
	Kind         string  `json:"kind" doc:"dip or spike within its line; too_high or too_low for its latency; blip for one run"`
	Label        string  `json:"label" doc:"outlier, or stable_kink when the previous run has the same dip or spike; inconsistent; blip"`
	Expected     float64 `json:"expected" doc:"Tokens/s per GPU that the evidence implies"`
	DeviationPct float64 `json:"deviation_pct"`
	Ratio        float64 `json:"ratio,omitempty" doc:"On too_high and too_low: the requests in flight that the numbers imply, over conc"`
	ImpliedGPUs  int     `json:"implied_gpus,omitempty" doc:"On too_high: the GPU count that would fit"`
	Reason       string  `json:"reason"`
}

// BreaksShape reports whether the flag is about the shape of the point's line.
func (f Flag) BreaksShape() bool { return f.Kind == Dip || f.Kind == Spike }
