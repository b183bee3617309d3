package gates_test

import (
	"context"
	"math/rand/v2"
	"testing"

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
