package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/domain"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

const aDay = 24 * time.Hour

// A poller polls as a server does, and pulls nothing.
type poller struct {
	*warehouse
	github *githubtest.Server
	source *ingest.GitHub
}

func newPoller(t *testing.T) poller {
	w, github := connected(t)
	return poller{w, github, w.puller(github)}
}

// addRuns adds runs 1 to n, of which the last is the oldest.
func (p poller) addRuns(n int64, newest, apart time.Duration) {
	for id := int64(1); id <= n; id++ {
		p.github.Add(Files{"run.json": f.Unofficial(id, fromNow(-newest-time.Duration(id)*apart))})
	}
}

func (p poller) poll() error {
	return p.source.Discover(p.Context(), ingest.DiscoverOptions{SkipSettled: true})
}

func (p poller) mustPoll(times int) {
	p.Helper()
	for range times {
		if err := p.poll(); err != nil {
			p.Fatal(err)
		}
	}
}

func (p poller) found() []int64 {
	p.Helper()
	ids, err := p.store.WantedRuns(p.Context())
	if err != nil {
		p.Fatal(err)
	}
	return ids
}

func TestAnIdlePollTakesAtMostTenRequestsAt500RunsADay(t *testing.T) { idlePolls(t, 3, 10) }

func idlePolls(t *testing.T, days int64, polls int) {
	p := newPoller(t)
	p.addRuns(500*days, time.Hour, aDay/500)
	const long = 1_000_000 // a sweep that takes so long that it is far from the newest page
	p.github.Add(Files{"run.json": f.Unofficial(long, fromNow(-40*time.Hour), J{"status": "in_progress", "conclusion": nil})})
	p.mustPoll(1)
	if found := len(p.found()); found != int(500*days) {
		t.Fatalf("the first poll found %d runs", found)
	}

	if state, err := p.store.PullState(t.Context(), 1); state.Requested != 1 {
		t.Errorf("a run that is in several lists was asked for %d times (%v)", state.Requested, err)
	}

	first := p.github.Requests("")
	p.mustPoll(polls)
	each := float64(p.github.Requests("")-first) / float64(polls)
	t.Logf("%d days: the first poll took %d requests, and an idle one %.1f", days, first, each)
	if each > 10 {
		t.Error("an idle poll took more than ten requests")
	}

	p.github.Add(Files{"run.json": f.Unofficial(long, fromNow(-40*time.Hour))})
	p.mustPoll(1)
	if !slices.Contains(p.found(), long) {
		t.Error("the poll after its end did not find the long sweep")
	}
}

func TestARunThatOneListingLacksIsFoundLater(t *testing.T) {
	p := newPoller(t)
	p.addRuns(400, 40*aDay, time.Hour)
	p.github.Add(Files{"run.json": f.Unofficial(1000, fromNow(-time.Hour))})
	p.github.Unindex(350, 1000)
	p.mustPoll(1)
	if found := p.found(); slices.Contains(found, 350) || !slices.Contains(found, 1000) {
		t.Fatal("want the new run from the newest page, and not the old one")
	}

	p.github.Unindex()
	for polls := 0; !slices.Contains(p.found(), 350); polls++ {
		if polls == 40 {
			t.Fatal("the settled window was not listed again")
		}
		p.mustPoll(1)
	}
}

func TestAPollCarriesOnPastAPageThatFails(t *testing.T) {
	p := newPoller(t)
	for id, age := range map[int64]time.Duration{1: 110 * aDay, 2: 60 * aDay, 3: 10 * aDay, 4: 5 * time.Minute} {
		p.github.Add(Files{"run.json": f.Unofficial(id, fromNow(-age))})
	}
	p.github.FailPagesWith(2)
	p.github.RemoveWorkflow(domain.MergeWorkflow)
	if p.poll() == nil || !slices.Equal(p.found(), []int64{1, 3, 4}) {
		t.Fatalf("want an error, and all runs but the one on that page: %v", p.found())
	}
	contains(t, p.ixw("status"), "failed: the last poll: listing", "502")

	p.github.FailPagesWith()
	p.mustPoll(2)
	if len(p.found()) != 4 {
		t.Errorf("found only %v", p.found())
	}
	p.parse(p.ixw("status", "--json")).at("sync poll_error").is(nil)
}

func TestARepositoryWithoutTheWorkflowsIsNoQuietOne(t *testing.T) {
	w, _ := connected(t)
	w.env = append(w.env, "IXW_REPO=acme/misspelt")
	_, complaint := w.exits(1, "sync")
	contains(t, complaint, "no benchmark workflow in acme/misspelt")
}
