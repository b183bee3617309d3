package analysis

import (
	"math"
	"slices"
)

// HistoryRuns is how many of a curve's newest published runs a verdict looks back on.
const HistoryRuns = 12

// A learned band is this many times a line's median step from run to run, which
// is two standard deviations of normal noise. The limits are shares of the
// default band: they keep one quiet or wild week from making the band useless.
const (
	bandSteps     = 3
	narrowestBand = 0.875
	widestBand    = 2
)

// A PastRun is one metric of a line in an earlier run.
type PastRun struct {
	Values   []float64 // one for each point of the line; unusable where the run lacks it
	NewImage bool      // its image differs from that of the run before
}

// A reading is the logs of one run's values along a line, signed so that higher is better. NaN marks a gap.
type reading []float64

func (b Band) read(values []float64) reading {
	r := make(reading, len(values))
	for i, value := range values {
		r[i] = math.NaN()
		if usable(value) {
			r[i] = b.gain(math.Log(value))
		}
	}
	return r
}

// minus returns the gain over another reading at each point.
func (r reading) minus(other reading) reading {
	gains := make(reading, len(r))
	for i := range r {
		gains[i] = r[i] - other[i]
	}
	return gains
}

// known returns the values without the gaps.
func (r reading) known() []float64 { return slices.DeleteFunc(slices.Clone(r), math.IsNaN) }

// over returns the median gain over another reading. It is NaN if they share no point, so that no comparison with it holds.
func (r reading) over(other reading) float64 {
	gains := make([]float64, 0, usualPoints)
	for i := range r {
		if gain := r[i] - other[i]; !math.IsNaN(gain) {
			gains = append(gains, gain)
		}
	}
	return medianInPlace(gains)
}

// usualPoints is room for a line that needs no allocation.
const usualPoints = 16

// A history is the runs that measured a line, oldest first.
type history struct {
	runs     []reading
	newImage bool // the last run brought one
	// chance is the steps from run to run, but for the large ones that came with a new image.
	chance []float64
}

func (b Band) history(past []PastRun) history {
	h := history{runs: make([]reading, 0, len(past)), chance: make([]float64, 0, len(past))}
	for _, run := range past {
		if !slices.ContainsFunc(run.Values, usable) {
			continue
		}
		values := b.read(run.Values)
		if len(h.runs) > 0 {
			step := values.over(h.runs[len(h.runs)-1])
			explained := run.NewImage && math.Abs(step) > widestBand*b.Width
			if !explained && !math.IsNaN(step) {
				h.chance = append(h.chance, step)
			}
		}
		h.runs = append(h.runs, values)
		h.newImage = run.NewImage
	}
	return h
}

// noise returns how far two runs of the line may differ by chance. Two made-up
// steps vote for the default, so that one or two real ones cannot decide alone.
// The trend is taken out, or a drift would widen the band that should catch it.
func (b Band) noise(steps []float64) float64 {
	trend := medianInPlace(append([]float64{0, 0}, steps...))
	sizes := []float64{b.Width / bandSteps, b.Width / bandSteps}
	for _, step := range steps {
		sizes = append(sizes, math.Abs(step-trend))
	}
	return bandSteps * medianInPlace(sizes)
}

// Learned fits a default band to how a line moved between its earlier runs, oldest first.
func (b Band) Learned(past []PastRun) Band { return b.fitted(b.history(past).chance) }

func (b Band) fitted(steps []float64) Band {
	if len(steps) == 0 || b.Width == 0 {
		return b
	}
	b.Width = min(max(b.noise(steps), narrowestBand*b.Width), widestBand*b.Width)
	b.Source = FromHistory
	b.Repeats = len(steps)
	return b
}

// settle returns the last few runs since the line's last step, without its blips.
// A run more than width from their level is a step if the next run is too, and
// else a blip. If the very last run is such a one, nothing tells yet: it is apart.
func settle(runs []reading, width float64) (settled []reading, apart reading) {
	for _, run := range runs {
		level := levelOf(settled, len(run))
		gain := run.over(level)
		switch {
		case math.IsNaN(gain):
			settled, apart = []reading{run}, nil
		case math.Abs(gain) <= width:
			settled, apart = append(settled, run), nil
			settled = settled[max(0, len(settled)-levelWindow):]
		case apart == nil || (apart.over(level) > 0) != (gain > 0):
			apart = run
		case math.Abs(run.over(apart)) <= width:
			settled, apart = []reading{apart, run}, nil
		default:
			settled, apart = []reading{run}, nil
		}
	}
	return settled, apart
}

// levelOf returns each point's median over some runs.
func levelOf(runs []reading, points int) reading {
	level := make(reading, points)
	values := make([]float64, 0, len(runs))
	for i := range level {
		values = values[:0]
		for _, run := range runs {
			if !math.IsNaN(run[i]) {
				values = append(values, run[i])
			}
		}
		level[i] = medianInPlace(values)
	}
	return level
}
