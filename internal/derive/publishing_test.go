package derive_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/derive"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/testkit/derivetest"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestWhatPublishesASweep(t *testing.T) {
	pinning := func(attempt int, record f.J) f.Files {
		return f.Files{"run.json": record, f.Reuse: f.J{"source_run_id": 200, "source_run_attempt": attempt}}
	}
	merge := f.Official(300, "2026-09-05")
	fork := f.J{"repository": f.J{"full_name": domain.DefaultRepo}, "head_repository": f.J{"full_name": "someone/InferenceX"}}
	publish := domain.Change{Action: domain.Publish, Date: time.Date(2026, 9, 7, 0, 0, 0, 0, time.UTC)}
	withdraw := domain.Change{Action: domain.Withdraw}
	const unpublished = "unofficial, attempt 3, 2026-09-01"

	for name, c := range map[string]struct {
		merges  []f.Files
		changes []domain.Change
		want    string
	}{
		"nothing": {want: unpublished},
		"a merge pins its attempt and gives its day": {
			merges: []f.Files{pinning(2, merge)},
			want:   "official, attempt 2, 2026-09-05",
		},
		"a merge waits for its attempt": {
			merges: []f.Files{pinning(4, merge)},
			want:   unpublished,
		},
		"a sweep becomes official once": {
			merges: []f.Files{pinning(1, merge), pinning(2, f.Official(301, "2026-09-09"))},
			want:   "official, attempt 1, 2026-09-05",
		},
		"a pull request's run publishes no other": {
			merges: []f.Files{pinning(1, f.Unofficial(300, "2026-09-05"))},
			want:   unpublished,
		},
		"nor does a fork's": {
			merges: []f.Files{pinning(1, f.With(merge, fork))},
			want:   unpublished,
		},
		"a withdrawn attempt gives way to the one before the pin": {
			merges:  []f.Files{pinning(2, merge)},
			changes: []domain.Change{{Action: domain.Withdraw, Attempt: 2}},
			want:    "official, attempt 1, 2026-09-05",
		},
		"an operator gives the day": {
			changes: []domain.Change{publish},
			want:    "official, attempt 3, 2026-09-07",
		},
		"a withdrawal beats a merge": {
			merges:  []f.Files{pinning(2, merge)},
			changes: []domain.Change{withdraw},
			want:    "withdrawn, attempt 2, 2026-09-05",
		},
		"a restored run is what it was": {
			changes: []domain.Change{publish, withdraw, {Action: domain.Restore}},
			want:    "official, attempt 3, 2026-09-07",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var attempts []f.Files
			for n := 1; n <= 3; n++ {
				attempts = append(attempts, f.Files{"run.json": f.Unofficial(200, "2026-09-01", f.J{"run_attempt": n}), f.Benchmarks: f.Sweep(nil, n)})
			}
			in := derivetest.Input(t, attempts...)
			in.Changes = c.changes
			for _, files := range c.merges {
				in.Merges = append(in.Merges, derive.Merge{Run: derivetest.Run(t, files).Run})
			}
			run := derive.Run(in).Run
			if got := fmt.Sprintf("%s, attempt %d, %s", run.Status, run.Attempt, run.DatedAt.Format(time.DateOnly)); got != c.want {
				t.Errorf("the sweep is %q, want %q", got, c.want)
			}
		})
	}
}
