package analysis

import (
	"math"
	"math/rand/v2"
	"testing"
)

// tallyOf has some results in each run, all at that run's share of their level.
func tallyOf(results int, shares ...float64) MachineTally {
	tally := MachineTally{}
	for run, share := range shares {
		for range results {
			tally.Add(int64(run), 1000*share, []float64{990, 1000, 1500})
		}
	}
	return tally
}

func TestAMachineIsSlowOnlyOnEnoughEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		tally MachineTally
		want  Pace
	}{
		"nothing":            {tallyOf(0), Unclear},
		"two bad nights":     {tallyOf(50, 0.7, 0.7), Unclear},
		"few results":        {tallyOf(3, 0.7, 0.7, 0.7), Unclear},
		"three bad nights":   {tallyOf(4, 0.93, 0.92, 0.93), Slow},
		"one among the good": {tallyOf(4, 1, 0.5, 1), NotSlow},
		"nights that differ": {tallyOf(4, 0.8, 0.95, 1.05), Unclear},
		"too little":         {tallyOf(4, 0.99, 0.99, 0.99, 0.99, 0.99, 0.99), NotSlow},
		"fast":               {tallyOf(4, 1.1, 1.1, 1.1), NotSlow},
	} {
		if got := c.tally.Judge(); got.Pace != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

func TestNoiseSeldomMakesAMachineSlow(t *testing.T) {
	const machines = 1000
	r := rand.New(rand.NewPCG(1, 2))
	for _, runs := range []int{3, 5, 20} {
		slow := 0
		for range machines {
			shares := make([]float64, runs)
			for i := range shares {
				shares[i] = math.Exp(0.02 * r.NormFloat64())
			}
			if tallyOf(4, shares...).Judge().Pace == Slow {
				slow++
			}
		}
		if slow > machines/100 {
			t.Errorf("with %d runs, %d of %d sound machines are called slow", runs, slow, machines)
		}
	}
}
