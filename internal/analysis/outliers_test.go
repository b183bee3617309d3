package analysis

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/inferencex/ixw/internal/domain"
)

// jagged is a healthy line on which every third point is 40% low.
func jagged(points int) []Sample {
	line := make([]Sample, points)
	for i := range line {
		line[i] = Sample{Conc: i + 1, Value: 100 * math.Pow(float64(i+1), 0.7)}
		if i%3 == 1 {
			line[i].Value *= 0.6
		}
	}
	return line
}

func TestEveryDipOfAJaggedLineIsFlagged(t *testing.T) {
	line := jagged(45_000)
	flags := FindOutliers(line, nil).Flags
	if len(flags) != 15_000 || slices.ContainsFunc(flags, func(f domain.Flag) bool { return f.Conc%3 != 2 }) {
		t.Fatalf("got %d flags, want each third point", len(flags))
	}
	kinks := FindOutliers(line, flags).Flags
	if stable := Select(nil, flags, kinks).StableKinks; len(stable) != len(flags) || kinks[0].Label != domain.StableKink {
		t.Errorf("%d are stable when the line is measured again", len(stable))
	}
}

func TestRemovingAPointEqualsScoringTheRestAfresh(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		line := jagged(3 + r.IntN(20))
		for i := range line {
			line[i].Value *= math.Exp(0.3 * r.NormFloat64())
		}
		var want []domain.Flag
		for rest := slices.Clone(line); len(want) < len(line)/3; {
			worst := newShape(rest).worst()
			if worst == nil {
				break
			}
			want = append(want, worst.describe())
			rest = slices.DeleteFunc(rest, func(s Sample) bool { return s.Conc == worst.Conc })
		}
		slices.SortFunc(want, byConc)
		if got := FindOutliers(line, nil).Flags; !slices.Equal(got, want) {
			t.Fatalf("%v: got %v, want %v", line, got, want)
		}
	}
}

func TestSaturationNamesThePeak(t *testing.T) {
	for want, values := range map[int][]float64{
		0:  {100, 180, 300, 450, 600},
		4:  {100, 150, 200, 160, 120},
		8:  {100, 180, 300, 400, 410},
		2:  {100, 180, 180, 180, 180},
		16: {100, 180, 300, 400, 500, 300},
	} {
		var line []Sample
		for i, value := range values {
			line = append(line, Sample{Conc: 1 << i, Value: value})
		}
		if got := FindOutliers(line, nil).SaturatedAfter; got != want {
			t.Errorf("%v stops growing after conc %d, want %d", values, got, want)
		}
	}
}

func TestABlipNeedsANextValueWithinAFewRuns(t *testing.T) {
	for _, c := range []struct {
		throughputs []float64
		want        bool
	}{
		{[]float64{1000, 700}, false},
		{[]float64{1000, 700, 700}, false},
		{[]float64{1000, 700, 1000}, true},
		{[]float64{1000, 700, 0, 0, 1000}, true},
		{[]float64{1000, 700, 0, 0, 0, 1000}, false},
		{[]float64{0, 700, 1000}, false},
	} {
		if _, found := BlipAt(c.throughputs, 1, 4); found != c.want {
			t.Errorf("%v: found a blip: %t", c.throughputs, found)
		}
	}
}

func TestAnAgenticOutlierIsADipThatTheOutputShares(t *testing.T) {
	for name, c := range map[string]struct {
		totals, outputs []float64
		want            int
	}{
		"shorter inputs":        {[]float64{600, 1050, 1450, 3150, 5500}, []float64{8, 13, 23, 40, 70}, 0},
		"a slow first trace":    {[]float64{390, 1570, 2400, 3600, 4800}, []float64{4, 11, 19, 32, 50}, 0},
		"the top of a cliff":    {[]float64{5000, 6000, 12000, 4000, 3600}, []float64{25, 30, 50, 15, 13}, 0},
		"a slow job":            {[]float64{600, 1050, 1100, 3150, 5500}, []float64{8, 13, 14, 40, 70}, 1},
		"one without an output": {[]float64{600, 1050, 1100, 3150, 5500}, make([]float64, 5), 1},
	} {
		var points []*domain.Point
		for i, total := range c.totals {
			metrics := domain.NewMetrics(map[string]float64{domain.Throughput: total, "output_tput_per_gpu": c.outputs[i]}, nil)
			points = append(points, &domain.Point{Result: domain.Result{Conc: 1 << i, Metrics: metrics}})
		}
		if flags := OutliersOf(points, nil).Flags; len(flags) != c.want {
			t.Errorf("%s: got %v", name, flags)
		}
		points[0].Workload = domain.Workload{ISL: 1, OSL: 1}
		if len(OutliersOf(points, nil).Flags) == 0 {
			t.Errorf("%s: the same line of fixed lengths has no outlier", name)
		}
	}
}
