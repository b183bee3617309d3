package gates_test

import (
	"slices"
	"sync"
	"testing"
	"time"
)

func TestKeepingUpJudgesNoRunTwiceAndShowsNoStaleGate(t *testing.T) {
	b := newBench(t)
	var judging sync.WaitGroup
	done := make(chan struct{})
	judging.Go(func() { b.judge.KeepUp(t.Context(), done) })
	for _, id := range []int{3, 2} { // The older run becomes the other's baseline.
		b.ingest(official(id, 1/float64(id)))
		for deadline := time.Now().Add(time.Minute); slices.Contains(b.unjudged(), int64(id)); time.Sleep(50 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("run %d was not judged", id)
			}
		}
	}
	close(done)
	judging.Wait()
	if hidden := b.checkGates("after keeping up"); hidden != 1 {
		t.Errorf("%d gates wait, want the one whose baseline came later", hidden)
	}
	b.must(b.judge.CatchUp(t.Context()))
	if hidden := b.checkGates("after catching up"); hidden != 0 {
		t.Errorf("%d gates wait after catching up", hidden)
	}
}
