//go:build faults

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

var kills = flag.Int("kills", 25, "moments at which to kill each of ingest, sync, import and migration")

// A crashCase is a command to kill.
type crashCase struct {
	args []string
	// prepare returns a warehouse on which the command has all its work to do.
	prepare func(*testing.T) *warehouse
	// watched has a reader check, all along, that attempts show whole.
	watched bool
	// outcome is what must be the same whether or not the command was killed on the way.
	outcome func(*warehouse) any
}

func (c crashCase) run(t *testing.T, seed uint64) {
	clean := c.prepare(t)
	packets, _ := clean.killAt(0, c.args...)
	want := c.outcome(clean)

	r := rand.New(rand.NewPCG(seed, 2026))
	var trials errgroup.Group
	trials.SetLimit(5) // more than the cores, since a sync waits before it takes over a dead one's jobs
	for i := range *kills {
		// One moment in each stretch of the command's work.
		packet := 1 + int64((float64(i)+r.Float64())/float64(*kills)*float64(packets-1))
		trials.Go(func() error {
			t.Run(fmt.Sprintf("at packet %d of %d", packet, packets), func(t *testing.T) {
				w := c.killed(t, packet)
				w.ixw(c.args...)
				if diff := cmp.Diff(want, c.outcome(w)); diff != "" {
					t.Errorf("(-never killed +killed and run again):\n%.3000s", diff)
				}
				w.ixw("verify")
			})
			return nil
		})
	}
	_ = trials.Wait()
}

func (c crashCase) killed(t *testing.T, packet int64) *warehouse {
	w := c.prepare(t)
	if c.watched {
		w.watchAttempts()
	}
	sent, killed := w.killAt(packet, c.args...)
	if !killed { // A command that polls sends fewer packets on a quicker run.
		return c.killed(t, max(sent*9/10, 1))
	}
	if c.watched {
		w.showsWholeAttempts()
		w.ixw("verify")
	}
	return w
}

// In crashRuns, attempt n of a run has n times this many points, and n evals.
const pointsPerAttempt = 30

func crashRuns() (folders []Files) {
	for i, attempt := range []struct{ run, number int }{{1, 1}, {2, 1}, {2, 2}, {3, 1}, {4, 1}, {4, 2}} {
		day := fmt.Sprint("2026-09-0", attempt.run)
		record := f.Official(int64(attempt.run), day, J{"run_attempt": attempt.number, "run_started_at": fmt.Sprintf("%sT1%d:00:00Z", day, 1+attempt.number)})
		var rows, evals []J
		for conc := range attempt.number * pointsPerAttempt {
			rows = append(rows, f.Sweep(J{"median_ttft": i + 1}, conc+1)...)
		}
		for conc := range attempt.number {
			evals = append(evals, f.Eval(J{"conc": conc + 1}))
		}
		folders = append(folders, with(run(record, rows), Files{f.Evals: evals, f.Stats: J{"h100": J{"n_success": 4, "total": 5}},
			"server_logs_job/server.log": fmt.Sprintln("log", i)}))
	}
	return folders
}

// watchAttempts keeps reading until the test ends.
func (w *warehouse) watchAttempts() {
	var done atomic.Bool
	var reader sync.WaitGroup
	w.Cleanup(func() { done.Store(true); reader.Wait() })
	reader.Go(func() {
		for ; !done.Load() && !w.Failed(); time.Sleep(20 * time.Millisecond) {
			w.showsWholeAttempts()
		}
	})
}

// showsWholeAttempts judges each reply by itself, since a write can land between two.
func (w *warehouse) showsWholeAttempts() {
	read := func(path string, into any) {
		if status, body := fetch(w.baseURL + path); status != http.StatusOK || json.Unmarshal(body, into) != nil {
			w.Errorf("GET %s: status %d: %.200s", path, status, body)
		}
	}
	var runs struct {
		Items []struct {
			ID      string
			Attempt int
			Points  int `json:"point_count"`
			Evals   int `json:"eval_count"`
		}
	}
	read("/api/v2/runs", &runs)
	for _, r := range runs.Items {
		if r.Points != r.Attempt*pointsPerAttempt || r.Evals != r.Attempt {
			w.Errorf("run %s attempt %d shows %d points and %d evals", r.ID, r.Attempt, r.Points, r.Evals)
		}
	}
	var rows []struct {
		URL string `json:"run_url"`
	}
	read(history, &rows)
	shown := map[string]int{}
	for _, row := range rows {
		shown[row.URL]++
	}
	for url, points := range shown {
		if attempt := int(url[len(url)-1] - '0'); points != attempt*pointsPerAttempt {
			w.Errorf("the history has %d points of %s", points, url)
		}
	}
}

func (w *warehouse) crashRunsReplies() any {
	w.get(history).count(6 * pointsPerAttempt)
	replies := J{"logs": w.number(w.connect(), `SELECT count(*) FROM attachments`)}
	for _, path := range []string{latest, history, "/api/v1/evaluations", "/api/v1/reliability", "/api/v1/availability", "/api/v2/runs", "/api/v2/points?status=any&limit=1000"} {
		replies[path] = withoutIDs(w.get(path).data)
	}
	return replies
}

func TestFaultIngestIsKilled(t *testing.T) {
	args := []string{"ingest"}
	for _, folder := range crashRuns() {
		args = append(args, folder.Write(t))
	}
	crashCase{args: args, prepare: newWarehouse, watched: true, outcome: (*warehouse).crashRunsReplies}.run(t, 1)
}

func TestFaultSyncIsKilled(t *testing.T) {
	github := githubtest.New(t)
	for _, folder := range crashRuns() {
		github.Add(folder)
	}
	prepare := func(t *testing.T) *warehouse { return connectedTo(t, github) }
	crashCase{args: []string{"sync", "--since", "2026-09-01"}, prepare: prepare, watched: true, outcome: (*warehouse).crashRunsReplies}.run(t, 2)
}

func TestFaultImportIsKilled(t *testing.T) {
	args := []string{"import", incumbentWith(t, crashRuns()...).URL}
	crashCase{args: args, prepare: newWarehouse, watched: true, outcome: (*warehouse).crashRunsReplies}.run(t, 3)
}

// The database is in turn empty and an old one with data.
func TestFaultMigrationIsKilled(t *testing.T) {
	schema := func(w *warehouse) any {
		var columns, indexes []string
		if err := w.connect().QueryRow(w.Context(), `SELECT
			array(SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = 'public' ORDER BY 1),
			array(SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1)`).Scan(&columns, &indexes); err != nil {
			w.Fatal(err)
		}
		return append(columns, indexes...)
	}
	t.Run("empty", func(t *testing.T) {
		crashCase{args: []string{"migrate"}, prepare: unmigrated, outcome: schema}.run(t, 4)
	})
	t.Run("schema 2", func(t *testing.T) {
		prepare := func(t *testing.T) *warehouse { return restored(t, "schema-2") }
		outcome := func(w *warehouse) any { w.givesTheRepliesOf("schema-2"); w.hasWhatSchema2Lacked(); return schema(w) }
		crashCase{args: []string{"migrate"}, prepare: prepare, outcome: outcome}.run(t, 5)
	})
}

// Creating and starting the cluster send no packets, so each moment is the appearance of a file.
func TestFaultTheFirstStartOfTheEmbeddedDatabaseIsKilled(t *testing.T) {
	w, parent := embedded(t, "db")
	folder := run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)).Write(t)
	for i, file := range []string{
		"control.lock",
		"data.new*/PG_VERSION", // initdb has begun
		"data.new*/base/5",     // and is nearly done
		"data/PG_VERSION",
		"data/postmaster.pid",
		"data/base/16384", // ixw's own database is being created
	} {
		dir := fmt.Sprint(parent, i)
		w.env = []string{"IXW_DATA_DIR=" + dir}
		w.killWhenThereIs(filepath.Join(dir, file), "ingest", folder)
		w.ingestExits(0, folder).are(J{"accepted": 2})
		if pid := postmaster(dir); pid != 0 {
			t.Errorf("killed at %s: Postgres still runs as process %d", file, pid)
		}
	}
}

func (w *warehouse) killWhenThereIs(pattern string, args ...string) {
	w.Helper()
	cmd := w.command(args...)
	if err := cmd.Start(); err != nil {
		w.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		if found, _ := filepath.Glob(pattern); found != nil {
			_ = cmd.Process.Kill()
			<-ended //nolint:errcheck // It was killed.
			return
		}
		select {
		case err := <-ended:
			w.Fatalf("ixw %s ended with %v before there was %s", args[0], err, pattern)
		case <-time.After(time.Millisecond):
		}
	}
}
