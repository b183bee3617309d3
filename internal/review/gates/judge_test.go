package gates_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/gates"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
	"github.com/inferencex/ixw/internal/warehouse"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// A bench writes through a store that has no judge, like a process that is killed after each commit.
type bench struct {
	*testing.T
	writer *store.Store
	judge  *gates.Judge
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	return openBench(t)
}

func openBench(t *testing.T) *bench {
	url := pgtest.URL(t)
	return &bench{T: t, writer: pgtest.Open(t, url), judge: gates.Install(pgtest.Open(t, url))}
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) ingest(folders ...f.Files) {
	b.Helper()
	files := fstest.MapFS{}
	for i, folder := range folders {
		for name, content := range folder {
			files[fmt.Sprintf("%03d/%s", i, name)] = &fstest.MapFile{Data: f.Bytes(content)}
		}
	}
	b.must(ingest.FS(b.Context(), b.writer, files, "test", ingest.Options{Report: func(o ingest.Outcome) { b.must(o.Err) }}))
}

func (b *bench) read(read func(context.Context, *store.Snapshot) error) {
	b.Helper()
	b.must(b.writer.Read(b.Context(), func(s *store.Snapshot) error { return read(b.Context(), s) }))
}

// checkGates holds each gate that lists show against a fresh comparison, and returns how many runs show none.
func (b *bench) checkGates(when string) (hidden int) {
	b.Helper()
	b.read(func(ctx context.Context, s *store.Snapshot) error {
		ids, err := s.RunIDs(ctx, false)
		b.must(err)
		stored, err := s.Gates(ctx, ids)
		b.must(err)
		for _, id := range ids {
			fresh, err := review.CompareRun(ctx, s, review.Request{RunID: id})
			if errors.Is(err, domain.ErrNotFound) && stored[id] == nil {
				continue
			}
			b.must(err)
			if stored[id] == nil {
				hidden++
			} else if want := gates.Of(fresh); !reflect.DeepEqual(*stored[id], want) {
				b.Fatalf("%s, run %d shows\n%s\nbut compares as\n%s", when, id, f.Bytes(stored[id]), f.Bytes(want))
			}
		}
		return nil
	})
	return hidden
}

func (b *bench) unjudged() (ids []int64) {
	b.must(b.writer.SpreadChanges(b.Context()))
	b.read(func(ctx context.Context, s *store.Snapshot) error {
		runs, err := s.UnjudgedRuns(ctx)
		for _, run := range runs {
			ids = append(ids, run.RunID)
		}
		return err
	})
	return ids
}

func day(n int) string { return time.Date(2026, 1, n, 12, 0, 0, 0, time.UTC).Format(time.RFC3339) }

func sweep(hardware string, level float64, concs ...int) []f.J {
	rows := f.Sweep(f.J{"hw": hardware}, concs...)
	for _, row := range rows {
		row["tput_per_gpu"] = level * row["tput_per_gpu"].(float64)
	}
	return rows
}

func official(id int, level float64) f.Files {
	return f.Files{"run.json": f.Official(int64(id), day(id)), f.Benchmarks: sweep("h100", level, 4, 8, 16, 32, 64)}
}

func pick[T any](random *rand.Rand, among ...T) T { return among[random.IntN(len(among))] }

// randomRun dates a run by its id.
func randomRun(random *rand.Rand, id, attempt int) f.Files {
	record := pick(random, f.Official, f.Official, f.Unofficial)
	rows := sweep(pick(random, "h100", "h100", "h100", "b200", "x9"), pick(random, 1, 1, 0.97, 0.8, 1.2), []int{4, 8, 16, 32, 64}[:pick(random, 3, 5, 5)]...)
	if random.IntN(4) == 0 {
		rows[1]["tput_per_gpu"] = 100.0
	}
	started := f.J{"run_attempt": attempt, "run_started_at": day(id + 5*(attempt-1))}
	files := f.Files{"run.json": record(int64(id), day(id), started), f.Benchmarks: rows}
	switch random.IntN(7) {
	case 0, 1:
		files[f.Evals] = []f.J{f.Eval(f.J{"em_strict": pick(random, 0.97, 0.95, 0.8)})}
	case 2:
		files["configs/thresholds.yaml"] = "models:\n  qwen3.5: {gsm8k: " + pick(random, "0.7", "0.96") + "}\n"
	case 3:
		files[f.Changelog] = f.AppendOnly
	}
	return files
}

func (b *bench) writeAtRandom(random *rand.Rand, days int) {
	id := 1 + random.IntN(days)
	var err error
	switch change := (domain.Change{RunID: int64(id), By: "test", Reason: "a test"}); random.IntN(10) {
	case 0, 1, 2:
		change.Action = pick(random, domain.Withdraw, domain.Withdraw, domain.Restore, domain.Publish)
		if change.Action == domain.Publish {
			change.Date, _ = time.Parse(time.RFC3339, day(1+random.IntN(days)))
		}
		_, _, err = warehouse.Change(b.Context(), b.writer, change)
	case 3:
		_, err = warehouse.AddToCatalog(b.Context(), b.writer, catalog.Addition{Kind: domain.HardwareName, Key: "x9"}, "test")
	case 4:
		merge := f.Official(int64(100+id), day(id+random.IntN(days)))
		b.ingest(f.Files{"run.json": merge, f.Reuse: f.J{"source_run_id": fmt.Sprint(id), "source_run_attempt": "1", "source_pr_number": "7"}})
	default:
		b.ingest(randomRun(random, id, pick(random, 1, 1, 2)))
	}
	if !errors.Is(err, domain.ErrNotFound) && !errors.Is(err, domain.ErrInvalid) {
		b.must(err)
	}
}

func (b *bench) checkRandomWrites(seed uint64, days, steps int) {
	random := rand.New(rand.NewPCG(seed, 15))
	var history []f.Files
	for id := 1; id <= days; id++ {
		history = append(history, pick(random, official(id, 1), randomRun(random, id, 1)))
	}
	b.ingest(history...)
	for step := range steps {
		b.must(b.judge.CatchUp(b.Context()))
		if hidden := b.checkGates(fmt.Sprint("after judging step ", step)); hidden > 0 {
			b.Fatalf("after judging step %d, %d runs have no gate", step, hidden)
		}
		for range 1 + random.IntN(2) {
			b.writeAtRandom(random, days)
		}
		b.checkGates(fmt.Sprint("before judging step ", step+1))
	}
}

func TestStoredGatesEqualFreshComparisonsAfterAnyWrites(t *testing.T) {
	newBench(t).checkRandomWrites(1, 8, 10)
}

func TestAWriteOutdatesOnlyTheRunsThatLookBackToIt(t *testing.T) {
	b := newBench(t)
	history := []f.Files{{"run.json": f.Official(99, day(5)), f.Benchmarks: sweep("b200", 1, 4, 8)}}
	for id := 1; id <= 20; id++ {
		history = append(history, official(id, 1))
	}
	b.ingest(history...)
	b.must(b.judge.CatchUp(b.Context()))

	b.ingest(official(3, 0.8))

	want := []int64{16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3}
	if got := b.unjudged(); !reflect.DeepEqual(got, want) {
		t.Errorf("the runs to judge are %v, want %v", got, want)
	}
	b.checkGates("after a late run")
}

func TestOnlyTheFirstLaterPublicationOutdatesAnUnofficialRun(t *testing.T) {
	b := newBench(t)
	both := append(sweep("h100", 1, 4, 8, 16, 32, 64), sweep("b200", 1, 4, 8)...)
	b.ingest(official(1, 1), f.Files{"run.json": f.Unofficial(2, day(2)), f.Benchmarks: both})
	withdraw := func(id int64) {
		_, _, err := warehouse.Change(b.Context(), b.writer, domain.Change{RunID: id, Action: domain.Withdraw, By: "test", Reason: "a test"})
		b.must(err)
	}
	for _, step := range []struct {
		name     string
		write    func()
		outdates bool
	}{
		{"the first", func() { b.ingest(official(3, 1)) }, true},
		{"the second", func() { b.ingest(official(4, 1)) }, false},
		{"one of its other curve", func() { b.ingest(f.Files{"run.json": f.Official(5, day(5)), f.Benchmarks: sweep("b200", 1, 4, 8)}) }, false},
		{"a withdrawal that leaves a newer one", func() { withdraw(4) }, false},
		{"the withdrawal of all", func() { withdraw(3); withdraw(5) }, true},
		{"the first again", func() { b.ingest(official(6, 1)) }, true},
	} {
		b.must(b.judge.CatchUp(b.Context()))
		step.write()
		if got := slices.Contains(b.unjudged(), 2); got != step.outdates {
			t.Errorf("%s: outdated is %v", step.name, got)
		}
		b.checkGates("after " + step.name)
	}
}

func TestASlowJudgeNeitherSettlesNorOverwritesALaterWrite(t *testing.T) {
	b := newBench(t)
	b.ingest(official(1, 1), official(2, 1))
	var slow *store.Docket
	b.read(func(ctx context.Context, s *store.Snapshot) (err error) {
		slow, err = s.Docket(ctx, []int64{2})
		return err
	})
	slow.Add(store.Judgement{RunID: 2, Gate: domain.Gate{Gate: review.Pass}})
	b.ingest(official(2, 0.5))

	b.must(b.writer.SaveDocket(b.Context(), slow))
	b.checkGates("after the slow judge")
	b.must(b.judge.CatchUp(b.Context()))
	b.must(b.writer.SaveDocket(b.Context(), slow))

	if hidden := b.checkGates("after both judges"); hidden > 0 {
		t.Errorf("%d runs have no gate", hidden)
	}
}
