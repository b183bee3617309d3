package analysis

import (
	"math"

	"github.com/inferencex/ixw/internal/domain"
)

// A Pace is the judgement of a cluster or node.
type Pace string

// The paces.
const (
	Slow    Pace = "slow"
	NotSlow Pace = "not_slow"
	Unclear Pace = "unclear"
)

// A machine is judged on at least so many results, from so many runs.
const (
	PaceResults = 10
	PaceRuns    = 3
)

// A slow machine typically loses slowLoss, and surely loses half of it.
const slowLoss = 0.02

// A MachineTally gathers one machine's gains over its points' levels elsewhere, by run.
type MachineTally map[int64][]float64

// Add holds a throughput against those of the same point on other machines. One of them alone is no level.
func (t MachineTally) Add(runID int64, throughput float64, elsewhere []float64) {
	if len(elsewhere) >= 2 {
		t[runID] = append(t[runID], logRatio(Median(elsewhere), throughput))
	}
}

// A MachineJudgement is how a machine's results lie against their levels. The percentages are set when Results is not 0.
type MachineJudgement struct {
	Pace                        Pace
	Results, Runs               int
	TypicalPct, LowPct, HighPct float64
}

// Enough reports whether there are results enough for a judgement.
func (j MachineJudgement) Enough() bool { return j.Results >= PaceResults && j.Runs >= PaceRuns }

// Judge gives each run one vote, since the results of one night share its luck.
func (t MachineTally) Judge() MachineJudgement {
	j := MachineJudgement{Pace: Unclear, Runs: len(t)}
	if j.Runs == 0 {
		return j
	}
	var votes []float64
	for _, gains := range t {
		votes = append(votes, Median(gains))
		j.Results += len(gains)
	}
	typical := Median(votes)
	// A few runs can agree by chance, so they are taken to scatter no less than a line with no history.
	margin := max(scatter(votes), DefaultBand(domain.Throughput).Width/math.Sqrt(float64(j.Runs)))
	j.TypicalPct, j.LowPct, j.HighPct = pct(typical), pct(typical-margin), pct(typical+margin)
	switch {
	case !j.Enough():
	case typical > -slowLoss:
		j.Pace = NotSlow
	case typical+margin < -slowLoss/2:
		j.Pace = Slow
	}
	return j
}
