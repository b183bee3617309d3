//go:build faults

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

// A fleet is a primary, a streaming replica and two servers that read from it.
type fleet struct {
	*warehouse       // for commands, and SQL on the primary
	primary, replica *pgtest.Server
	servers          []*warehouse
}

func newFleet(t *testing.T) *fleet {
	t.Parallel()
	fl := &fleet{primary: pgtest.NewServer(t)}
	fl.replica = fl.primary.NewReplica()
	fl.warehouse = fl.member(t)
	for range 2 {
		server := fl.member(t)
		server.serveWithoutLimit()
		fl.servers = append(fl.servers, server)
	}
	return fl
}

func (fl *fleet) member(t *testing.T, env ...string) *warehouse {
	return onServer(t, fl.primary, append(env, "IXW_READ_DATABASE_URL="+fl.replica.URL, "IXW_ADMIN_TOKEN="+adminToken)...)
}

func (fl *fleet) onReplica() *pgx.Conn { return onServer(fl.T, fl.replica).connect() }

// awaitReplica waits until the replica has replayed everything, and both servers have found it.
func (fl *fleet) awaitReplica() {
	fl.Helper()
	replica, version := fl.onReplica(), fl.number(fl.connect(), `SELECT everything FROM data_version`)
	fl.eventually("both servers follow the replica, which has caught up", func() bool {
		return fl.number(replica, fmt.Sprintf(`SELECT count(*) FROM pg_stat_activity WHERE application_name = 'ixw watching version %d'`, version)) >= 2
	})
}

// publish ingests a run, whose one point both servers must show as soon as the command has ended.
// The command waits for them for at most a second.
func (fl *fleet) publish(conc int) {
	fl.Helper()
	fl.ingest(run(f.Official(int64(conc), fmt.Sprintf("2026-09-%02d", conc)), f.Sweep(nil, conc)))
	fl.show(conc)
}

func (fl *fleet) show(conc int) {
	fl.Helper()
	for _, server := range fl.servers {
		server.get(latest).each("conc").are(conc)
		server.points("current=true").each("conc").are(conc)
	}
}

func TestFaultAPausedReplicaLeavesNoOldRowsCached(t *testing.T) {
	fl := newFleet(t)
	fl.publish(1)
	fl.awaitReplica()
	replica := fl.onReplica()
	fl.execute(replica, `SELECT pg_wal_replay_pause()`)
	fl.eventually("the replay pauses", func() bool {
		return fl.number(replica, `SELECT (pg_get_wal_replay_pause_state() = 'paused')::int`) == 1
	})

	fl.publish(2)
	fl.publish(3)
	// The replica has never heard of this run, so the change must be decided on the primary.
	if r, body := fl.servers[0].send("POST", "/api/v2/runs/3/withdraw", []byte(`{"reason": "test", "by": "test"}`),
		"Authorization", "Bearer "+adminToken, "Content-Type", "application/json"); r.status != http.StatusOK {
		t.Fatalf("withdrawing: status %d: %s", r.status, body)
	}
	fl.show(2)
	if runs := fl.number(replica, `SELECT count(*) FROM runs`); runs != 1 {
		t.Fatalf("the paused replica has %d runs, want 1", runs)
	}

	fl.execute(replica, `SELECT pg_wal_replay_resume()`)
	fl.awaitReplica()
	fl.show(2)
	fl.publish(4)
}

// interruptRead has a request block on the replica, which shows that reads go there, and then calls interrupt.
func (fl *fleet) interruptRead(path string, interrupt func(replica *pgx.Conn)) value {
	fl.Helper()
	fl.awaitReplica()
	primary, replica := fl.connect(), fl.onReplica()
	fl.execute(primary, `BEGIN; LOCK points, published_curves; SELECT pg_switch_wal()`)
	fl.eventually("the lock reaches the replica", func() bool {
		return fl.number(replica, `SELECT count(*) FROM pg_locks WHERE relation = 'published_curves'::regclass AND mode = 'AccessExclusiveLock'`) > 0
	})
	var status int
	var body []byte
	var request sync.WaitGroup
	request.Go(func() { status, body = fetch(fl.servers[0].baseURL + path) })
	fl.eventually("the request waits on the replica", func() bool { return fl.number(replica, `SELECT count(*) FROM pg_locks WHERE NOT granted`) > 0 })

	interrupt(replica)
	fl.execute(primary, `ROLLBACK`)
	if request.Wait(); status != http.StatusOK {
		fl.Fatalf("GET %s: status %d: %s", path, status, body)
	}
	return fl.parse(string(body))
}

func TestFaultNoKindOfWriteLeavesAStaleReplyBesideAReplica(t *testing.T) {
	fl := newFleet(t)
	fl.awaitReplica()
	warehouseAt(t, fl.primary.URL).writeEachKind(2, fl.servers[0])
}

func TestFaultReadsOutliveTheReplica(t *testing.T) {
	fl := newFleet(t)
	fl.publish(1)
	clients := fl.servers[1].startCrowd()
	fl.servers[1].awaitReplies(clients, http.StatusOK)
	fl.replica.Kill()
	fl.servers[1].awaitReplies(clients, http.StatusOK)
	clients.gotOnly(t, http.StatusOK)
	fl.publish(2)

	late := fl.member(t)
	late.serve()
	late.get(latest).each("conc").are(2)
}

func TestFaultAReadThatTheReplicaDropsIsRepeatedOnThePrimary(t *testing.T) {
	fl := newFleet(t)
	fl.publish(1)
	cancel := func(replica *pgx.Conn) {
		fl.execute(replica, `SELECT pg_cancel_backend(pid) FROM pg_locks WHERE NOT granted`)
	}
	kill := func(*pgx.Conn) { fl.replica.Kill() }

	fl.interruptRead("/api/v2/points?limit=1", cancel).at("items").each("conc").are(1)
	fl.interruptRead("/api/v2/points?limit=2", kill).at("items").each("conc").are(1)
	fl.replica.Start()
	fl.interruptRead(latest+"&date=2026-09-20", kill).each("conc").are(1)
	fl.replica.Start()
	fl.interruptRead("/api/v2/points?limit=3", func(*pgx.Conn) { fl.replica.Freeze() }).at("items").each("conc").are(1)
	fl.publish(2)
}

func TestFaultTwoWorkersIngestEachRunOnceAndSurviveEachOther(t *testing.T) {
	fl := newFleet(t)
	github := githubtest.New(t)
	startWorker := func() int {
		worker := fl.member(t, "GITHUB_TOKEN="+githubtest.Token, "GITHUB_API_URL="+github.URL, "IXW_REGISTRIES=none")
		return worker.serveWithoutLimit("--sync", "--sync-every", "1s").Process.Pid
	}
	stored := func(runs int) {
		for _, server := range fl.servers {
			fl.eventually(fmt.Sprint(runs, " runs show"), func() bool { return len(server.get("/api/v2/runs").at("items").items()) == runs })
			server.points("status=any").count(runs)
		}
		fl.eventually("the queue is empty", func() bool { return len(fl.servers[0].get("/api/v2/jobs").at("items").items()) == 0 })
	}
	add := func(first, last int64) {
		for id := first; id <= last; id++ {
			github.Add(run(f.Unofficial(id, time.Now().UTC().Format(time.RFC3339)), f.Sweep(nil, int(id))))
		}
	}

	// The first worker is killed while it holds four jobs.
	var held atomic.Int64
	github.SetHook(func(_ http.ResponseWriter, r *http.Request) bool {
		hold := strings.HasPrefix(r.URL.Path, "/blobs/") && held.Add(1) <= 4
		if hold {
			<-r.Context().Done()
		}
		return hold
	})
	add(1, 10)
	first := startWorker()
	fl.eventually("four downloads have begun", func() bool { return held.Load() >= 4 })
	startWorker()
	fl.signal(first, syscall.SIGKILL)
	stored(10)

	startWorker()
	listings := func() int { return github.Requests("/artifacts") - github.Requests("/zip") }
	before := listings()
	add(11, 40)
	stored(40)
	if pulls := listings() - before; pulls != 30 {
		t.Errorf("two workers made %d pulls of 30 runs", pulls)
	}
	if again := fl.number(fl.connect(), `SELECT count(replaced_at) FROM artifacts`); again != 0 {
		t.Errorf("%d artifacts were stored a second time", again)
	}
	noneTwice(t, github)
}
