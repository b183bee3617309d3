package gates_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review/alerts"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func (b *bench) alerts() (all []alerts.Alert) {
	b.must(b.judge.CatchUp(b.Context()))
	b.read(func(ctx context.Context, s *store.Snapshot) (err error) {
		all, _, err = alerts.List(ctx, s, nil, store.Page{})
		return err
	})
	return all
}

func TestAlertsAreTheSameInAnyOrderOfIngestion(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 18))
	var runs []f.Files
	for id := 1; id <= 14; id++ {
		runs = append(runs, randomRun(random, id, 1))
	}
	atOnce, oneByOne := openBench(t), openBench(t)
	atOnce.ingest(runs...)
	for _, i := range random.Perm(len(runs)) {
		oneByOne.ingest(runs[i])
		oneByOne.alerts()
	}

	want, got := atOnce.alerts(), oneByOne.alerts()
	if len(want) < 2 || string(f.Bytes(got)) != string(f.Bytes(want)) {
		t.Errorf("one by one, the alerts are\n%s\nand all at once\n%s", f.Bytes(got), f.Bytes(want))
	}
}

func TestSlowerNewLayoutsOpenAnAlertUntilTheFrontierIsBack(t *testing.T) {
	b := newBench(t)
	laidOut := func(id, tp int, level float64) f.Files {
		files := official(id, level)
		for _, row := range files[f.Benchmarks].([]f.J) {
			row["tp"], row["median_intvty"] = tp, 2000/float64(row["conc"].(int)+20)
		}
		return files
	}
	b.ingest(laidOut(1, 8, 1), laidOut(2, 4, 0.6), laidOut(3, 4, 0.6))
	if all := b.alerts(); len(all) != 1 || all[0].RunID != "2" || all[0].Kind != domain.Regression || all[0].State != domain.Open {
		t.Fatalf("after the fall, the alerts are %s", f.Bytes(all))
	}
	b.ingest(laidOut(4, 2, 1))
	if all := b.alerts(); len(all) != 1 || all[0].Outcome() != "It recovered in run 4." {
		t.Errorf("after the recovery, the alerts are %s", f.Bytes(all))
	}
}

func TestAnAlertIsUpdatedWhenItResolvesAndOnlyThen(t *testing.T) {
	b := newBench(t)
	updatedAfter := func(runs ...f.Files) time.Time {
		b.ingest(runs...)
		return b.alerts()[0].UpdatedAt()
	}
	opened, repeated := updatedAfter(official(1, 1), official(2, 0.6)), updatedAfter(official(3, 0.6))
	resolved, later := updatedAfter(official(4, 1)), updatedAfter(official(5, 1))
	if !repeated.Equal(opened) || !resolved.After(opened) || !later.Equal(resolved) {
		t.Errorf("it is updated at %v, %v, %v and %v", opened, repeated, resolved, later)
	}
}
