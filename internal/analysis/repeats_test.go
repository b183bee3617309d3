package analysis

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/inferencex/ixw/internal/domain"
)

func repeatedLine(factor float64, before, after Repeats) Line {
	line := Line{Chosen: true}
	for conc := 1; conc <= 4; conc++ {
		line.Points = append(line.Points, LinePoint{Pair: Pair{Baseline: 100, New: 100 * factor}, Conc: conc, BaselineRepeats: before, NewRepeats: after})
	}
	return line
}

func TestTheSpreadOfRepeatsSetsTheBand(t *testing.T) {
	once, tight, wide := Repeats{}, Repeats{Count: 3, Spread: 0.004}, Repeats{Count: 3, Spread: 0.10}
	published, oneWild := repeatedLine(0.97, tight, tight), repeatedLine(0.94, once, once)
	published.Chosen = false
	oneWild.Points[1].NewRepeats = wide
	noisyTop := repeatedLine(1, tight, tight)
	noisyTop.Points[3] = LinePoint{Pair: Pair{Baseline: 100, New: 75}, Conc: 4, BaselineRepeats: tight, NewRepeats: Repeats{Count: 3, Spread: 0.5}}
	for name, c := range map[string]struct {
		line    Line
		verdict Verdict
		source  string
	}{
		"3% is noise when measured once":       {repeatedLine(0.97, once, once), Unchanged, FromDefault},
		"tight repeats show it":                {repeatedLine(0.97, tight, tight), Regressed, FromRepeats},
		"but not 1%":                           {repeatedLine(0.99, tight, tight), Unchanged, FromRepeats},
		"nor on one side alone":                {repeatedLine(0.97, once, tight), Unchanged, FromDefault},
		"nor against another day's result":     {published, Unchanged, FromDefault},
		"wide repeats hide 6%":                 {repeatedLine(0.94, wide, wide), Inconclusive, FromRepeats},
		"and a gain":                           {repeatedLine(1.06, wide, wide), Inconclusive, FromRepeats},
		"and do not show that nothing changed": {repeatedLine(1, wide, wide), Inconclusive, FromRepeats},
		"but do not hide 30%":                  {repeatedLine(0.70, wide, wide), Regressed, FromRepeats},
		"more of them decide":                  {repeatedLine(0.94, Repeats{30, 0.10}, Repeats{30, 0.10}), Regressed, FromRepeats},
		"one wild point is not the line":       {oneWild, Regressed, FromDefault},
		"a point's own scatter is no loss":     {noisyTop, Unchanged, FromRepeats},
	} {
		j := JudgeLine(c.line, DefaultBand(domain.Throughput))
		if j.Verdict != c.verdict || j.Band.Source != c.source {
			t.Errorf("%s: %s by %+v, want %s by %s", name, j.Verdict, j.Band, c.verdict, c.source)
		}
	}
}

// The worst case for the margin is noise that moves all points of a sitting alike.
func TestRepeatsOfOneSetUpSeldomRaiseAnAlarm(t *testing.T) {
	const trials = 2000
	random := rand.New(rand.NewPCG(1, 9))
	measure := func(count int, noise float64) (float64, Repeats) {
		values := make([]float64, count)
		for i := range values {
			values[i] = math.Exp(noise * random.NormFloat64())
		}
		slices.Sort(values)
		middle := values[(count-1)/2]
		return middle, Repeats{Count: count, Spread: (values[count-1] - values[0]) / middle}
	}
	for _, count := range []int{2, 3, 5, 10} {
		for _, noise := range []float64{0.01, 0.05} {
			alarms := 0
			for range trials {
				baseline, before := measure(count, noise)
				latest, after := measure(count, noise)
				if v := JudgeLine(repeatedLine(latest/baseline, before, after), DefaultBand(domain.Throughput)).Verdict; v == Regressed || v == Mixed {
					alarms++
				}
			}
			t.Logf("%d repeats with noise %g: %.1f%% false alarms", count, noise, 100*float64(alarms)/trials)
			if alarms > trials*4/100 {
				t.Errorf("%d repeats with noise %g: %d false alarms in %d", count, noise, alarms, trials)
			}
		}
	}
}
