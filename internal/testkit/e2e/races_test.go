//go:build faults

package e2e

import (
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFaultRacingWritersNeitherDeadlockNorDuplicate(t *testing.T) {
	var paths []string
	for _, folder := range crashRuns() {
		paths = append(paths, folder.Write(t))
	}
	calm, w := newWarehouse(t), newWarehouse(t)
	calm.ingestExits(0, paths...)
	w.ingestExits(0, paths[0], paths[3]) // runs 1 and 3, so that there is something to withdraw
	w.watchAttempts()

	var writers sync.WaitGroup
	for seed := range uint64(6) {
		writers.Go(func() {
			r := rand.New(rand.NewPCG(seed, 2026))
			for range 12 {
				runID, ingest := strconv.Itoa(1+2*r.IntN(2)), []string{"ingest"}
				for _, i := range r.Perm(len(paths)) {
					ingest = append(ingest, paths[i])
				}
				args := [][]string{ingest, {"runs", "withdraw", runID, "--reason", "race"}, {"runs", "restore", runID}, {"reprocess"}}[r.IntN(4)]
				if output, err := w.command(args...).CombinedOutput(); err != nil {
					t.Errorf("ixw %v: %v\n%s", args, err, output)
				}
			}
		})
	}
	writers.Wait()

	w.ixw("runs", "restore", "1")
	w.ixw("runs", "restore", "3")
	if diff := cmp.Diff(calm.crashRunsReplies(), w.crashRunsReplies()); diff != "" {
		t.Errorf("(-one writer +racing writers):\n%.3000s", diff)
	}
	w.ixw("verify")
	conn := w.connect()
	if again := w.number(conn, `SELECT count(replaced_at) FROM artifacts`); again != 0 {
		t.Errorf("%d artifacts were stored a second time", again)
	}
	if deadlocks := w.number(conn, `SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()`); deadlocks != 0 {
		t.Errorf("Postgres broke %d deadlocks", deadlocks)
	}
}
