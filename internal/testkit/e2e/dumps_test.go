package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/inferencex/ixw/api"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

// Each folder in it holds the database of one release, and the replies that the release gave from it.
const dumps = "testdata/dumps"

var (
	recordDump = flag.Bool("record-dump", false, "first record a database and its replies in "+dumps+", under its schema version")
	recordWith = flag.String("record-with", "", "record with this `binary` of an earlier release, and not with this build")
)

func TestKeptDumpsMigrateAndGiveTheSameReplies(t *testing.T) {
	if *recordDump {
		recordRelease(t)
	}
	t.Parallel()
	folders, err := os.ReadDir(dumps)
	if len(folders) == 0 {
		t.Fatal("no dumps: ", err)
	}
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) {
			w := restored(t, folder.Name())
			w.ixw("migrate")
			w.givesTheRepliesOf(folder.Name())
			// The old rows are what this build would derive, and it can go on writing.
			w.ixw("verify")
			w.ingest(run(f.Official(9000, "2026-12-01"), f.Sweep(nil, 4))).are(J{"accepted": 1})
		})
	}
}

func unmigrated(t *testing.T) *warehouse {
	url := pgtest.EmptyURL(t)
	return &warehouse{T: t, databaseURL: url, env: []string{"DATABASE_URL=" + url}}
}

func restored(t *testing.T, dump string) *warehouse {
	w := unmigrated(t)
	w.execute(w.connect(), string(readGzip(t, filepath.Join(dumps, dump, "dump.sql.gz"))))
	return w
}

// givesTheRepliesOf allows objects to have gained fields, and the changes that the dump's changed.txt lists.
func (w *warehouse) givesTheRepliesOf(dump string) {
	w.Helper()
	w.store = pgtest.Open(w.T, w.databaseURL)
	w.listen(api.Options{})
	patterns := []string{`$^`}
	listed, _ := os.ReadFile(filepath.Join(dumps, dump, "changed.txt"))
	for line := range strings.Lines(string(listed)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			patterns = append(patterns, line)
		}
	}
	changed := regexp.MustCompile(`^(?:` + strings.Join(patterns, "|") + `)$`)
	for path, want := range w.parse(string(readGzip(w.T, filepath.Join(dumps, dump, "replies.json.gz")))).data.(J) {
		w.get(path).is(withoutFields(want, path, changed))
	}
}

// withoutFields removes the fields whose place, a path followed by keys and indexes, matches.
func withoutFields(data any, place string, matching *regexp.Regexp) any {
	switch data := data.(type) {
	case J:
		for key, field := range data {
			if matching.MatchString(place + " " + key) {
				delete(data, key)
			} else {
				withoutFields(field, place+" "+key, matching)
			}
		}
	case []any:
		for i, item := range data {
			withoutFields(item, fmt.Sprint(place, " ", i), matching)
		}
	}
	return data
}

// Lines that only psql, or only some versions of Postgres, understand.
var unportable = regexp.MustCompile(`(?m)^(\\(un)?restrict .*|SET transaction_timeout .*)\n`)

func recordRelease(t *testing.T) {
	w := unmigrated(t)
	if *recordWith != "" {
		defer func(own string) { binary = own }(binary)
		binary = *recordWith
	} else {
		w.ixw("import", incumbentWith(t, run(f.Official(40, "2026-05-01"), f.Sweep(J{"hw": "h200", "ep": 8}, 4, 8))).URL)
	}
	w.fillForDump()
	w.serve()

	replies := J{}
	for _, path := range w.pathsToRecord() {
		if r, _ := w.request(http.MethodGet, path); r.status != http.StatusNotFound || *recordWith == "" {
			replies[path] = w.get(path).data
		}
	}
	folder := filepath.Join(dumps, fmt.Sprint("schema-", w.number(w.connect(), `SELECT max(version_id) FROM ixw_migrations`)))
	encoded, err := json.Marshal(replies)
	dump, dumpErr := pgtest.Command(t, "pg_dump", "--no-owner", "--no-privileges", "--rows-per-insert=1000", w.databaseURL).Output()
	if err = errors.Join(err, dumpErr, os.MkdirAll(folder, 0o755)); err != nil {
		t.Fatal(err)
	}
	writeGzip(t, filepath.Join(folder, "dump.sql.gz"), unportable.ReplaceAll(dump, nil))
	writeGzip(t, filepath.Join(folder, "replies.json.gz"), encoded)
}

// fillForDump stores some of every kind of input.
func (w *warehouse) fillForDump() {
	w.ixw("ingest", f.InRepo("internal/demo/scenarios"))
	onB200 := J{"hw": "b200"}
	for i, throughput := range []float64{1000, 1010, 700, 1000, 1005, 995, 1000} {
		w.ingest(night(i+1, throughput, onB200))
	}
	w.ingest(Files{"run.json": f.Unofficial(10, "2026-09-10"), "server_logs_job/server.log": "ready\n",
		"bmk_job/agg.json": f.Row(onB200, J{"tput_per_gpu": 1000, "mean_e2el": 60})})
	w.ingest(run(f.Official(20, "2026-06-01"), f.Sweep(J{"hw": "x900"}, 4, 8), f.Sweep(J{"hw": "x901"}, 4), f.Sweep(nil, 4)))
	w.ixw("catalog", "add", "hardware", "x900", "--by", "operator")
	w.ixw("runs", "set-digest", "20", "example/engine:v1", digestA, "--by", "operator")
	w.ixw("runs", "withdraw", "900000003002", "--reason", "kept as an example", "--by", "operator")
	point := fmt.Sprint(w.number(w.connect(), `SELECT id FROM points WHERE run_id = 20 AND conc = 8`))
	w.ixw("runs", "withdraw", "20", "--point", point, "--reason", "kept as an example", "--by", "operator")

	// An earlier release may reject UTF-32, and still stores the file.
	var wide []byte
	for _, b := range f.Bytes(f.Sweep(nil, 4, 8)) {
		wide = append(wide, b, 0, 0, 0)
	}
	_ = w.command("ingest", Files{"run.json": f.Unofficial(30, "2026-01-01"), f.Benchmarks: wide}.Write(w)).Run()
}

func (w *warehouse) pathsToRecord() []string {
	paths := []string{latest, latest + "&date=2026-08-01", history, "/api/v1/availability", "/api/v1/evaluations", "/api/v1/reliability",
		"/api/v1/submissions", "/api/v1/latest-images", "/api/v1/workflow-info?date=2026-09-10", "/api/unofficial-run?runId=900000004002",
		"/api/v2/runs", "/api/v2/evals", "/api/v2/flags", "/api/v2/history?config_key=qwen3.5-fp8-b200-sglang", "/api/v2/baselines?config_key=" + rowKey}
	for _, run := range w.get("/api/v2/runs").at("items").items() {
		id := run.at("id").text()
		paths = append(paths, "/api/v2/runs/"+id, "/api/v2/runs/"+id+"/comparison", "/api/v2/points?run_id="+id)
	}
	return paths
}

func readGzip(t *testing.T, path string) (content []byte) {
	t.Helper()
	packed, err := os.ReadFile(path)
	reader, readerErr := gzip.NewReader(bytes.NewReader(packed))
	if err = errors.Join(err, readerErr); err == nil {
		content, err = io.ReadAll(reader)
	}
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func writeGzip(t *testing.T, path string, content []byte) {
	t.Helper()
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(content)
	if err = errors.Join(err, writer.Close(), os.WriteFile(path, packed.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
}
