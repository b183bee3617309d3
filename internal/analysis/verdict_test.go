package analysis

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/inferencex/ixw/internal/domain"
)

// A night is the values of one run, as factors of a healthy line of five points.
type night struct {
	factors  []float64
	newImage bool
}

func at(factor float64) night { return night{factors: slices.Repeat([]float64{factor}, 5)} }

func shaped(factors ...float64) night { return night{factors: factors} }

func (n night) withNewImage() night { return night{factors: n.factors, newImage: true} }

func nights(factors ...float64) []night {
	var all []night
	for _, factor := range factors {
		all = append(all, at(factor))
	}
	return all
}

func steadyThen(more ...night) []night {
	return append(nights(1, 1.002, 0.999, 1.001, 0.998, 1), more...)
}

// lineOf makes the last night the new side, and the one before it the baseline.
func lineOf(all []night) Line {
	values := func(n night) []float64 {
		var values []float64
		for i, factor := range n.factors {
			values = append(values, 100*float64(i+1)*factor)
		}
		return values
	}
	last := len(all) - 1
	line := Line{NewImage: all[last].newImage}
	for _, n := range all[max(0, last-HistoryRuns):last] {
		line.Past = append(line.Past, PastRun{Values: values(n), NewImage: n.newImage})
	}
	baseline, latest := values(all[last-1]), values(all[last])
	for i := range latest {
		line.Points = append(line.Points, LinePoint{Pair: Pair{Baseline: baseline[i], New: latest[i]}, Conc: 4 << i})
	}
	return line
}

func outline(j Judgement) string {
	text := string(j.Verdict)
	if j.Severe {
		text += " severe"
	}
	if j.Usual != nil && j.Usual.Decides {
		text += fmt.Sprintf(" baseline %+.0f%%", j.Usual.BaselinePct)
	}
	if j.Drift != nil {
		text += fmt.Sprintf(" drift %+.0f%% in %d", j.Drift.Pct, j.Drift.Runs)
	}
	for _, loss := range j.Losses {
		text += fmt.Sprintf(" %d:%+.0f%%", loss.Conc, loss.Pct)
	}
	return text
}

var throughputBand = DefaultBand(domain.Throughput)

func TestALineIsJudgedByItsHistory(t *testing.T) {
	topGain, topLoss := shaped(1, 1, 1, 1.3, 1.3), shaped(1, 1, 1, 0.7, 0.7)
	for _, c := range []struct {
		name   string
		nights []night
		want   string
	}{
		{"no history, inside the band", nights(1, 0.965), "unchanged"},
		{"no history, a fall", nights(1, 0.95), "regressed"},
		{"no history, a deep fall", nights(1, 0.9), "regressed severe"},
		{"no history, a gain", nights(1, 1.05), "improved"},
		{"no history, two points lose", []night{at(1), shaped(1, 1, 1, 0.9, 0.9)}, "mixed 32:-10% 64:-10%"},
		{"no history, one point loses", []night{at(1), shaped(0.88, 1, 1, 1, 1)}, "unchanged 4:-12%"},
		{"no history, one of two points gains", []night{shaped(1, 1), shaped(0.995, 1.454)}, "inconclusive"},
		{"no history, all points but one gain", []night{at(1), shaped(0.99, 1.1, 1.1, 1.1, 1.1)}, "improved"},
		{"two runs that disagree", nights(1, 0.9, 0.9), "unchanged"},

		{"a quiet line has a narrow band", steadyThen(at(0.963)), "regressed"},
		{"a noisy line has a wide one", nights(1, 1.03, 1, 1.03, 1, 1.03, 1, 0.96), "unchanged"},
		{"but not too wide", nights(1, 1.1, 0.9, 1.1, 0.9, 1, 1, 0.88), "regressed"},
		{"what new images did is no noise", []night{at(1), at(1.3).withNewImage(), at(1.1).withNewImage(), at(1.5).withNewImage(), at(1.42)}, "regressed"},
		{"after a lucky baseline", steadyThen(at(1.04), at(1)), "unchanged baseline +4%"},
		{"after a lucky one with a new image", steadyThen(at(1.045).withNewImage(), at(1)), "unchanged baseline +5%"},
		{"after a bad night", steadyThen(at(0.7), at(1)), "unchanged baseline -30%"},
		{"a fall after a bad night", steadyThen(at(0.7), at(0.94)), "regressed baseline -30%"},
		{"a fall that the baseline had too", steadyThen(at(0.9), at(0.9)), "regressed baseline -10%"},
		{"a fall that came with the baseline's image", steadyThen(at(0.9).withNewImage(), at(0.9)), "unchanged"},
		{"a fall after a lucky baseline", steadyThen(at(1.06), at(0.9)), "regressed severe"},
		{"at the level of a step down", steadyThen(at(0.9), at(0.9), at(0.9)), "unchanged"},
		{"a fall after a step down", steadyThen(at(0.9), at(0.9), at(0.85)), "regressed"},
		{"at the level of a step up", steadyThen(at(1.2), at(1.2)), "unchanged"},
		{"a fall right after a step up", steadyThen(at(1.2), at(1.08)), "regressed severe"},
		{"an image's gain is lost again", steadyThen(at(1.07).withNewImage(), at(1)), "regressed"},
		{"a large gain is lost again", steadyThen(at(1.2), at(1)), "regressed"},
		{"a lasting gain is lost again", steadyThen(at(1.2), at(1.2), at(1)), "regressed severe"},
		{"a drift", nights(1, 0.99, 0.98, 0.97, 0.96, 0.95, 0.94), "regressed drift -6% in 6"},
		{"a drift that has ended", nights(1, 0.99, 0.98, 0.97, 0.96, 0.95, 0.94, 0.94, 0.94, 0.94), "unchanged"},
		{"an old step is no drift", steadyThen(nights(0.9, 0.9, 0.9, 0.9, 0.885)...), "unchanged"},

		{"two points collapse", steadyThen(shaped(1, 1, 1, 0.4, 0.4)), "mixed 32:-60% 64:-60%"},
		{"the top point collapses", steadyThen(shaped(1, 1, 1, 1, 0.75)), "mixed 64:-25%"},
		{"the top point sags", steadyThen(shaped(1, 1, 1, 1, 0.85)), "unchanged 64:-15%"},
		{"a gain hides a collapse", steadyThen(shaped(1.1, 1.1, 1.1, 1.1, 0.7)), "mixed 64:-30%"},
		{"a gain with one loss", []night{at(1), shaped(1.2, 1.2, 1.2, 1.2, 0.87)}, "mixed 64:-13%"},
		{"two points gain", steadyThen(topGain), "unchanged"},
		{"two points lose their gain", steadyThen(topGain, at(1)), "mixed 32:-23% 64:-23%"},
		{"two points stay at their new level", steadyThen(topLoss, topLoss, topLoss), "unchanged"},
		{"points that disagree", steadyThen(shaped(0.9, 0.93, 0.96, 1, 1.03)), "unchanged"},
	} {
		if got := outline(JudgeLine(lineOf(c.nights), throughputBand)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestLatenciesAndTailsAreJudgedLikeThroughput(t *testing.T) {
	for _, c := range []struct {
		metric string
		nights []night
		want   string
	}{
		{"median_tpot", steadyThen(at(1.05)), "regressed"},
		{"median_tpot", steadyThen(at(0.95)), "improved"},
		{"median_tpot", steadyThen(at(0.96), at(1)), "unchanged baseline -4%"},
		{"median_tpot", steadyThen(at(1.5), at(1.06)), "regressed baseline +50%"},
		{"mean_ttft", steadyThen(at(1.25)), "unchanged"},
		{"median_ttft", steadyThen(shaped(1, 1, 1, 5, 5)), "mixed 32:+400% 64:+400%"},
		{"p99_tpot", steadyThen(at(1.1)), "unchanged"},
		{"p99_tpot", nights(1, 2), "regressed severe"},
		{"p99_ttft", steadyThen(shaped(1, 1, 1, 1, 9)), "unchanged"},
	} {
		if got := outline(JudgeLine(lineOf(c.nights), DefaultBand(c.metric))); got != c.want {
			t.Errorf("%s of %v: got %q, want %q", c.metric, c.nights[len(c.nights)-1], got, c.want)
		}
	}
}

func TestAChosenBaselineIsTheLevel(t *testing.T) {
	line := lineOf(steadyThen(at(1.04), at(1)))
	line.Chosen = true
	j := JudgeLine(line, throughputBand)
	if outline(j) != "regressed" || j.Usual != nil || j.Band.Source != FromHistory {
		t.Errorf("got %+v", j)
	}
}

// noisyNights have normal noise of 0.8% for each run, and as much again for each point.
func noisyNights(r *rand.Rand, count int, trend float64) []night {
	var all []night
	for i := range count {
		n := at(math.Exp(trend*float64(i) + 0.008*r.NormFloat64()))
		for p := range n.factors {
			n.factors[p] *= math.Exp(0.008 * r.NormFloat64())
		}
		all = append(all, n)
	}
	return all
}

func TestRatesOnSimulatedNoise(t *testing.T) {
	const trials = 1000
	r := rand.New(rand.NewPCG(1, 2))
	counts := map[string]int{}
	count := func(name string, holds bool) {
		if holds {
			counts[name]++
		}
	}
	for range trials {
		all := noisyNights(r, 2+r.IntN(HistoryRuns), 0)
		steady := JudgeLine(lineOf(all), throughputBand)
		count("quiet", steady.Verdict == Unchanged && steady.Losses == nil)
		count("the interval holds 0", steady.LowPct < 0 && steady.HighPct > 0)

		cut := lineOf(all)
		for i := range cut.Points {
			cut.Points[i].New *= 0.92
		}
		count("a fall of 8% is caught", JudgeLine(cut, throughputBand).Verdict == Regressed)
		drifting := lineOf(noisyNights(r, HistoryRuns, -0.01))
		count("a drift of 1% a run is caught", JudgeLine(drifting, throughputBand).Verdict == Regressed)
	}
	for name, least := range map[string]int{"quiet": 990, "the interval holds 0": 930, "a fall of 8% is caught": 990, "a drift of 1% a run is caught": 850} {
		if counts[name] < least {
			t.Errorf("%s in %d of %d trials, want %d", name, counts[name], trials, least)
		}
	}
}

func TestAJudgementAgreesWithItsOwnFigures(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	odd := []float64{0, math.Inf(1), math.NaN(), 0.5, 0.9, 1.1, 2}
	for range 3000 {
		all := noisyNights(r, 2+r.IntN(HistoryRuns), 0.02*r.NormFloat64())
		for range r.IntN(12) {
			all[r.IntN(len(all))].factors[r.IntN(5)] *= odd[r.IntN(len(odd))]
		}
		line := lineOf(all)
		line.Points[r.IntN(5)].Excluded = r.IntN(2) == 0
		j := JudgeLine(line, DefaultBand([]string{domain.Throughput, "median_tpot", "p99_tpot"}[r.IntN(3)]))
		if j.Points == 0 {
			continue
		}
		judged := j.TypicalPct
		if j.Usual != nil {
			judged = j.Usual.NewPct
		}
		low, high := j.Band.Limits()
		worse := judged < low
		if j.Band.LowerIsBetter {
			worse = judged > high
		}
		bracketed := j.LowPct < j.TypicalPct && j.TypicalPct < j.HighPct
		if math.IsNaN(judged) || !bracketed || (worse || j.Drift != nil) != (j.Verdict == Regressed) || j.Verdict == Mixed && j.Losses == nil {
			t.Fatalf("%v gives %+v", all, j)
		}
	}
}

func TestAnOutlierMakesALineMixedOnlyWithTheTopPoint(t *testing.T) {
	for _, c := range []struct {
		latest  night
		outlier int
		want    string
	}{
		{shaped(0.85, 0.7, 1, 1, 1), 1, "unchanged"},
		{shaped(1, 1, 1, 0.7, 0.85), 3, "mixed 32:-30% 64:-15%"},
	} {
		line := lineOf(steadyThen(c.latest))
		line.Points[c.outlier].Excluded = true
		if got := outline(JudgeLine(line, throughputBand)); got != c.want {
			t.Errorf("%v: got %q, want %q", c.latest, got, c.want)
		}
	}
}

func TestTheIntervalOfALineThatFellEverywhereHoldsNoGain(t *testing.T) {
	j := JudgeLine(lineOf([]night{at(1), shaped(0.64, 0.6, 0.792, 0.953, 0.973)}), throughputBand)
	if j.HighPct > 0 || j.LowPct < -41 {
		t.Errorf("the interval is %.1f%% to %.1f%%", j.LowPct, j.HighPct)
	}
}
