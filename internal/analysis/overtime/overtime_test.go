package overtime

import (
	"fmt"
	"testing"
)

func is(t *testing.T, got Line, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestValuesAreSummedUpByInterval(t *testing.T) {
	values := NewGrid(10, 40, 3).Values()
	for at, value := range map[float64]float64{9: 9, 10: 1, 19.9: 2, 40: 7} {
		values.Add(at, &value)
	}
	values.Add(25, nil)
	is(t, values.Mean(), "[4 NaN 7]")
	is(t, values.Percentile(0.5, 1), "[2 NaN 7]")
	is(t, values.Percentile(0.75, 2), "[5.5 NaN NaN]")
}

func TestOccupancyWeighsByTime(t *testing.T) {
	inFlight := NewGrid(0, 40, 4).Occupancy()
	inFlight.Add(5, 22.5)
	inFlight.Add(10, 20)
	inFlight.Add(39, 38) // A clock went back.
	is(t, inFlight.Line, "[0.5 2 0.25 0]")
}

func TestAGridIsNeverEmptyNorLarge(t *testing.T) {
	instant := NewGrid(5, 5, 0).Values()
	instant.Add(5, new(3.0))
	is(t, instant.Mean(), "[3]")
	if got := NewGrid(0, 3600, 460_000).Intervals; got != MostIntervals {
		t.Errorf("%d intervals", got)
	}
}
