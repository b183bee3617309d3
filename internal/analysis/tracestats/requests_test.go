package tracestats

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/inferencex/ixw/internal/domain/trace"
)

func same(t *testing.T, name string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-9, 0), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestOnlyMeasuredRequestsAreSummarisedAndAllAreTimed(t *testing.T) {
	var tally Tally
	add := func(phase string, cancelled bool, credit int64, isl, osl float64) {
		request := trace.Request{Phase: phase, Cancelled: cancelled, Credit: credit, End: credit + 1e9, ISL: &isl, OSL: &osl, TTFTMs: new(1.0)}
		tally.Add(&trace.Record{Request: request, Timed: true, LatencyMs: new(1000.0)})
	}
	add("profiling", false, 5e9, 10, 10)
	add(trace.Unknown, false, 6e9, 20, 50)
	add("profiling", false, 7e9, 30, 0)
	add("warmup", false, 1e9, 999, 1)
	add("profiling", true, 9e9, 999, 1)
	s := tally.Summary()
	same(t, "isl", s.ISL, &trace.Distribution{Mean: 20, P50: 20, P75: 25, P90: 28, P95: new(29.0), P99: 29.8, N: 3})
	same(t, "timeline", s.Timeline, &trace.Timeline{Version: 6, StartNs: 1e9, EndNs: 10e9, DurationS: 9})
	p75, p90 := s.Interactivity()
	same(t, "interactivity", []float64{*p75, *p90}, []float64{1 / 0.08, 1 / 0.092})
	same(t, "no requests", new(Tally).Summary(), &trace.Summary{})
}

func TestSketches(t *testing.T) {
	for length, bin := range map[float64]int{1: 0, 2.6: 384, 1000: 2548} {
		same(t, "one length", sketchOf([]float64{length}), &trace.Sketch{Version: 1, BinsPerOctave: 256, N: 1, MinBin: bin, Counts: []int64{1}})
	}
	same(t, "zeros", sketchOf([]float64{0, 0.2, -3}), &trace.Sketch{Version: 1, BinsPerOctave: 256, N: 2, ZeroCount: 2})
	merged := MergeSketches([]*trace.Sketch{sketchOf([]float64{1000, 0}), nil, sketchOf([]float64{1004, 1000})})
	same(t, "merged", merged, &trace.Sketch{Version: 1, BinsPerOctave: 256, N: 4, ZeroCount: 1, MinBin: 2548, Counts: []int64{2, 0, 1}})
}

func TestReplaysAreNumberedByTheirRoots(t *testing.T) {
	// A request is "session/parent/root". They are dispatched in this order.
	for requests, want := range map[string][]int{
		"a// b// a//":          {0, 1, 0},
		"c/b/ x// b/a/ a//":    {0, 1, 0, 0},
		"c/b/ x//r b/a/r a//":  {0, 0, 0, 1},
		"a/b/ b/a/ c/a/ a/b/":  {0, 1, 2, 0},
		"// a//":               {-1, 0},
		"a/gone/ b/gone/ s/s/": {0, 1, 2},
	} {
		var replays Replays
		var places []Session
		for i, request := range strings.Fields(requests) {
			ids := strings.Split(request, "/")
			places = append(places, replays.Add(&trace.Record{Request: trace.Request{Credit: int64(i)}, Timed: true, Session: ids[0], Parent: ids[1], Root: ids[2]}))
		}
		numbers := replays.Numbers()
		var got []int
		for _, place := range places {
			got = append(got, numbers[place])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", requests, got, want)
		}
	}
	var tied Replays
	b, a := tied.Add(&trace.Record{Timed: true, Session: "b"}), tied.Add(&trace.Record{Timed: true, Session: "a"})
	same(t, "a tie goes by id", []int{tied.Numbers()[a], tied.Numbers()[b]}, []int{0, 1})
}
