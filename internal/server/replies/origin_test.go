package replies

import (
	"context"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestAReplyStandsInBrieflyAndOnlyAmidABulkWrite(t *testing.T) {
	aged := func(age time.Duration) *origin { return &origin{everything: 10, begun: time.Now().Add(-age)} }
	const young = -time.Hour // however slow the test
	amidBulk := store.Version{Everything: 12, Due: 10}
	if !aged(young).standsIn(amidBulk) {
		t.Error("a young reply does not stand in")
	}
	if aged(maxLag+1).standsIn(amidBulk) || aged(renewAfter).standsIn(amidBulk) {
		t.Error("an old reply stands in, with nobody to renew it")
	}
	if aged(young).standsIn(store.Version{Everything: 12, Due: 11}) || aged(young).standsIn(store.Version{Everything: 9, Due: 9}) {
		t.Error("a reply stands in after a write that is due, or after a restore")
	}
}

func TestTheEndOfABulkWriteShowsAtOnce(t *testing.T) {
	s := newCountingServer(t, 1<<20)
	err := s.store.Bulk(t.Context(), func(ctx context.Context) error {
		s.get(t, "/published")
		s.kept.ask(key{path: "/published"}).begun = time.Now().Add(time.Hour)
		s.ingest(ctx, t, f.Official(1, "2026-09-01"))
		s.get(t, "/published")
		return nil
	})
	if got := s.builds.Load(); got != 1 || err != nil {
		t.Fatalf("%d builds amid the bulk write, want 1: %v", got, err)
	}
	s.get(t, "/published")
	if got := s.builds.Load(); got != 2 {
		t.Errorf("%d builds after it, want 2", got)
	}
}
