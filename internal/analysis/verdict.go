package analysis

import (
	"math"
	"slices"
)

// These limits are multiples of a line's band, or of the default band if that is wider.
const (
	severeBands = 2 // a typical loss that fails; also the band of a tail
	strayBands  = 3 // a loss of single points, which scatter more than a line does
)

const (
	collapseBands = 5   // default bands: a loss that one point cannot owe to chance
	lastingBands  = 1.5 // learned bands: a drift, or a gain that comes with a new image
	driftSteps    = 4   // the fewest steps that can show a drift
)

// medianError times the median absolute deviation, over √n, is the standard error of a median of normal values.
const medianError = 1.2533 * 1.4826

// A Line is one metric at the points that a line shares with its baseline, by rising concurrency.
type Line struct {
	Points []LinePoint
	// Past is the line's published runs, oldest first. Unless the baseline is Chosen, the last is the baseline.
	Past []PastRun
	// NewImage says that the new side's image differs from the baseline's.
	NewImage bool
	// Chosen says that someone picked the baseline. It is then the level, and Past gives only the band.
	Chosen bool
}

// A LinePoint is one concurrency of a Line.
type LinePoint struct {
	Pair
	Conc     int
	Excluded bool // an outlier on one side
	Kink     bool // an outlier on both sides

	BaselineRepeats, NewRepeats Repeats
}

// A Judgement is how one metric moved along a line. Its Summary has the verdict
// and the changes from the baseline. The rest is set when Points is not 0.
type Judgement struct {
	Summary
	Band Band
	// LowPct to HighPct is an interval of about 95% around TypicalPct.
	LowPct, HighPct float64
	// Usual is nil when the verdict rests on the baseline alone.
	Usual *Usual
	// Drift is set when a slow decline alone makes the verdict Regressed.
	Drift *Drift
	// Losses are the points that fell far below their level, on a line that did not regress as a whole.
	Losses []Loss
	// Severe marks a typical loss of more than twice the band.
	Severe bool
}

// Usual says where both sides stand against the level of the line's recent runs.
type Usual struct {
	NewPct, BaselinePct float64
	// Decides is set when the change from the baseline alone would give another verdict, or a milder one.
	Decides bool
}

// A Drift is a change that built up over several runs.
type Drift struct {
	Runs int
	Pct  float64
}

// A Loss is a point's change from its level.
type Loss struct {
	Conc int
	Pct  float64
}

// A trial is a Line in logs, with what its history says.
type trial struct {
	Line
	standard, learned Band
	history           history
	baseline, latest  reading
}

// JudgeLine holds a line against the level of its recent runs, within the noise
// of those runs. With none but the baseline, that is the level and the band is the default.
func JudgeLine(line Line, standard Band) Judgement {
	pairs := make([]Pair, 0, len(line.Points))
	baseline, latest := make([]float64, len(line.Points)), make([]float64, len(line.Points))
	for i, p := range line.Points {
		if usable(p.Baseline) && usable(p.New) {
			baseline[i], latest[i] = p.Baseline, p.New
		}
		if !p.Excluded {
			pairs = append(pairs, p.Pair)
		}
	}
	t := trial{Line: line, standard: standard, history: standard.history(line.Past),
		baseline: standard.read(baseline), latest: standard.read(latest)}
	t.learned = standard.fitted(t.history.chance)

	j := Judgement{Summary: Summarize(pairs, standard), Band: t.learned}
	if j.Points == 0 || standard.Width == 0 {
		return j
	}
	changes := t.used(t.latest.minus(t.baseline))
	change := Median(changes)
	level, doubtful := t.level()
	gains := t.latest.minus(level)
	gain := Median(t.used(gains))
	usual := t.learned
	usual.Width = t.bandFor(t.used(gains))
	j.Band = t.byRepeats(usual)

	noise := standard.noise(t.history.chance)
	if j.Band.Source == FromRepeats {
		noise = j.Band.Width
	}
	low, high := interval(changes, noise)
	j.LowPct, j.HighPct = min(t.pct(low), t.pct(high)), max(t.pct(low), t.pct(high))

	switch width := j.Band.Width; {
	case gain < -width:
		j.Verdict = Regressed
		// A run does not fail for a loss that its baseline had already, or that may be the end of a lucky run.
		j.Severe = gain < -severeBands*max(width, standard.Width) && change < -width && !doubtful
	case gain > width && change > width:
		j.Verdict = Improved
	default:
		j.Verdict = Unchanged
		if j.Drift = t.drift(gain, width); j.Drift != nil {
			j.Verdict = Regressed
		}
	}
	if offset := t.used(t.baseline.minus(level)); slices.ContainsFunc(offset, func(d float64) bool { return d != 0 }) {
		j.Usual = &Usual{NewPct: t.pct(gain), BaselinePct: t.pct(Median(offset))}
		differs := j.Verdict != j.Band.judge(standard.gain(change)) || j.Severe && change >= -severeBands*j.Band.Width
		j.Usual.Decides = differs && j.Drift == nil
	}
	if j.Verdict == Unchanged && hidesAChange(gain, j.Band, usual) {
		j.Verdict = Inconclusive
	}
	if j.Verdict != Regressed && standard.Kind != Tail {
		t.judgePoints(&j, gains)
	}
	if j.Verdict == Improved && j.Band.Source != FromRepeats && low < 0 && slices.Min(changes) <= 0 {
		j.Verdict = Inconclusive // The gain is that of some points alone.
	}
	return j
}

// interval returns one of about 95% around the median of some points' changes. However they scatter, only noise can take it beyond them all.
func interval(changes []float64, noise float64) (low, high float64) {
	middle, spread := Median(changes), scatter(changes)
	below, above := min(spread, middle-slices.Min(changes)), min(spread, slices.Max(changes)-middle)
	return middle - math.Hypot(noise, below), middle + math.Hypot(noise, above)
}

// used returns the values at the points that count.
func (t *trial) used(r reading) []float64 {
	values := make([]float64, 0, len(t.Points))
	for i, p := range t.Points {
		if !p.Excluded && !math.IsNaN(r[i]) {
			values = append(values, r[i])
		}
	}
	return values
}

func (t *trial) pct(gain float64) float64 { return pct(t.standard.gain(gain)) }

func (t *trial) bands(n float64) float64 { return n * max(t.learned.Width, t.standard.Width) }

// scatter returns twice the standard error of the median of values.
func scatter(values []float64) float64 {
	middle := Median(values)
	distances := make([]float64, len(values))
	for i, value := range values {
		distances[i] = math.Abs(value - middle)
	}
	return 2 * medianError * Median(distances) / math.Sqrt(float64(len(values)))
}

// bandFor widens a learned band when the points disagree so much that their median says little.
func (t *trial) bandFor(gains []float64) float64 {
	switch {
	case t.standard.Kind == Tail:
		return t.bands(severeBands)
	case t.learned.Repeats == 0:
		return t.standard.Width
	}
	return min(max(t.learned.Width, scatter(gains)), widestBand*t.standard.Width)
}

// level returns what the new side is held against. It is doubtful when that is a
// baseline which stands alone, and the new side is back where the line was before.
func (t *trial) level() (level reading, doubtful bool) {
	if t.Chosen {
		return t.baseline, false
	}
	settled, apart := settle(t.history.runs, t.standard.Width)
	level = levelOf(settled, len(t.Points))
	back := math.Abs(t.latest.over(level)) <= t.learned.Width
	if len(settled) < 2 || apart != nil && t.isStep(apart, apart.over(level), back) {
		return t.baseline, apart != nil && back
	}
	for i := range level {
		if math.IsNaN(level[i]) || t.hasMoved(i, level[i]) {
			level[i] = t.baseline[i]
		}
	}
	return level, false
}

// isStep tells whether a baseline that left the line's level has set a new one.
// Bad luck can slow a run by any amount, while good luck gains little.
func (t *trial) isStep(baseline reading, gain float64, back bool) bool {
	switch {
	case gain < 0: // Its new image is to blame, if the new side runs that too and does as badly.
		return t.history.newImage && !t.NewImage && math.Abs(t.latest.over(baseline)) <= t.learned.Width
	case t.history.newImage:
		return !back || gain > lastingBands*t.learned.Width
	}
	return !back || gain > t.bands(severeBands)
}

// hasMoved tells whether one point has a new level though its line has none:
// it was far off in the last two runs, or gained more than luck can give.
func (t *trial) hasMoved(point int, level float64) bool {
	runs := t.history.runs
	last, before := t.baseline[point]-level, runs[len(runs)-2][point]-level
	far := t.bands(severeBands)
	return min(last, before) > far || max(last, before) < -far || last > collapseBands*t.standard.Width
}

// drift finds a decline that is too slow for any one run to leave the band. The
// median step must account for it, which an old step does not, and it must go on in this run.
func (t *trial) drift(gain, width float64) *Drift {
	runs := append(slices.Clone(t.history.runs), t.latest)
	var steps reading
	for i := 1; i < len(runs); i++ {
		steps = append(steps, runs[i].over(runs[i-1]))
	}
	steps = steps.known()
	if t.Chosen || len(steps) < driftSteps || gain > -width/4 {
		return nil
	}
	total := t.latest.over(runs[0])
	if max(total, float64(len(steps))*Median(steps)) < -lastingBands*width {
		return &Drift{Runs: len(runs) - 1, Pct: t.pct(total)}
	}
	return nil
}

// judgePoints finds the losses that a median hides. Two neighbours, a collapse of the top
// point, or any loss on an improved line make it Mixed. Another point alone is only listed.
func (t *trial) judgePoints(j *Judgement, gains reading) {
	stray, collapse := t.bands(strayBands), collapseBands*t.standard.Width
	if t.learned.Repeats == 0 {
		stray = t.bands(severeBands)
	}
	if t.standard.Kind == Latency { // Near saturation, a point's latency swings with its queue.
		stray, collapse = 2*stray, 2*collapse
	}
	fell := func(i int, limit float64) bool {
		if gains[i] >= -limit {
			return false
		}
		chance, _ := repeatMargin(t.Points[i])
		return gains[i] < -chance
	}
	strays := func(i int) bool {
		if i < 0 || i >= len(gains) {
			return false
		}
		// An outlier is reported by itself. But the loss of the top two points can pass for a dip in the lower one.
		return fell(i, stray) && (!t.Points[i].Excluded || i == len(gains)-2)
	}
	for i, p := range t.Points {
		top := i == len(gains)-1 // The check for outliers cannot see it.
		limit := max(stray, collapse)
		switch {
		case p.Kink:
			limit *= 2
		case top || t.learned.Repeats == 0:
			limit = stray
		}
		paired := strays(i) && (strays(i-1) || strays(i+1))
		alone := !p.Excluded && fell(i, limit)
		if paired || alone {
			j.Losses = append(j.Losses, Loss{Conc: p.Conc, Pct: t.pct(gains[i])})
		}
		collapsed := top && gains[i] < -collapse
		if paired || alone && (collapsed || j.Verdict == Improved) {
			j.Verdict = Mixed
		}
	}
}
