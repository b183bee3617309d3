package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

// loggedJob is the files of one benchmark job.
func loggedJob(conc int, log string) Files {
	return Files{fmt.Sprintf("bmk_job%d/agg.json", conc): f.Sweep(nil, conc)[0], fmt.Sprintf("server_logs_job%d/server.log", conc): log}
}

func (w *warehouse) logOf(point string) string {
	w.Helper()
	return "/api/v1/server-log?id=" + w.points(point).at("0 id").text()
}

func tarOfLog(t *testing.T, name, log string) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	err := entries.WriteHeader(&tar.Header{Name: name, Size: int64(len(log)), Mode: 0o644})
	_, writeErr := io.WriteString(entries, log)
	if err := errors.Join(err, writeErr, entries.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func (w *warehouse) changeAttachments(sql string) {
	w.Helper()
	conn, err := pgx.Connect(w.Context(), w.databaseURL)
	if err == nil {
		_, err = conn.Exec(w.Context(), sql)
		err = errors.Join(err, conn.Close(w.Context()))
	}
	if err != nil {
		w.Fatal(err)
	}
}

func TestALogIsServedWholeInRangesAndAsAFile(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	var text strings.Builder
	for i := range 30_000 { // four blocks, with characters of every length
		fmt.Fprintf(&text, "%d é进度█🙂 \"<\\\x00\x1b\xff\n", i)
	}
	chars := []rune(text.String())
	w.ingest(with(loggedJob(4, text.String()), Files{"run.json": f.Official(1, "2026-09-01"), "server_logs_job4/results/a\"b.log": "other", "server_logs_job4/empty.log": ""}))
	log := w.logOf("")

	whole := w.get(log)
	if whole.lacks("fileName"); whole.at("serverLog").data != string(chars) {
		t.Error("the whole log differs from the file")
	}
	joined := ""
	for offset := any(0.0); offset != nil; {
		part := w.get(fmt.Sprintf("%s&offset=%.0f&limit=99999", log, offset))
		part.is(J{"fileName": "server.log", "offset": offset, "files": []string{"server.log", "empty.log", `results/a"b.log`}})
		joined, offset = joined+part.at("serverLog").text(), part.at("nextOffset").data
	}
	if joined != string(chars) {
		t.Error("the ranges do not add up to the file")
	}
	w.get(log + "&offset=7").is(J{"serverLog": string(chars[7 : 7+65536]), "nextOffset": 7 + 65536})
	w.get(fmt.Sprint(log, "&limit=3&offset=", len(chars)-3)).is(J{"serverLog": string(chars[len(chars)-3:]), "nextOffset": nil})
	w.get(log + "&offset=2000000000").is(J{"serverLog": "", "nextOffset": nil})
	w.get(log + "&file=results/a%22b.log").is(J{"serverLog": "other", "fileName": `results/a"b.log`})
	w.get(log + "&file=empty.log").is(J{"serverLog": ""})

	r, body := w.request(http.MethodGet, log+"&download=1", "Accept-Encoding", "gzip")
	unzipped, err := gzip.NewReader(bytes.NewReader(body))
	if err == nil {
		body, err = io.ReadAll(unzipped)
	}
	if err != nil || string(body) != text.String() || r.Get("Content-Type") != "text/plain; charset=utf-8" || !strings.HasPrefix(r.Get("Content-Disposition"), "attachment;") {
		t.Errorf("the download differs from the file: %v, %v", err, r)
	}
	if again, _ := w.request(http.MethodGet, log+"&download=1", "Accept-Encoding", "gzip", "If-None-Match", r.Get("ETag")); again.status != http.StatusNotModified {
		t.Errorf("status %d for a copy that is current, want 304", again.status)
	}

	for query, message := range map[string]string{"&file=": "file is invalid", "&file=a%00": "file is invalid", "&limit=0": "limit must be 1-262144", "&limit=262145": "limit must be",
		"&offset=-1": "offset must be 0-2000000000", "&offset=1.5": "offset must be", "&download=true": "download must be 1", "&download=1&offset=0": "download must be 1"} {
		contains(t, w.getStatus(400, log+query).at("error").text(), message)
	}
	w.getStatus(400, "/api/v1/server-log?id=0").is(J{"error": "id is required (benchmark_result_id)"})
	for _, path := range []string{"/api/v1/server-log?id=5", "/api/v1/server-log?id=1e30", log + "&file=../server.log"} {
		w.getStatus(404, path).is(J{"error": "Not found"})
	}

	// A log that has lost a block must not pass for a shorter one.
	w.changeAttachments(`DELETE FROM content_blocks WHERE first_byte > 500000`)
	w.getStatus(500, log+"&offset=400000")
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, w.baseURL+log+"&download=1", nil)
	response, err := rawClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.Copy(io.Discard, response.Body); errors.Join(err, response.Body.Close()) == nil {
		t.Error("a download that was cut short ended as if whole")
	}

	w.changeAttachments(`UPDATE contents SET bytes = 600 << 20`)
	w.getStatus(413, log).is(J{"bytes": 600 << 20, "maxBytes": 16 << 20})
	if r, _ := w.request(http.MethodGet, log+"&download=1"); r.status != http.StatusRequestEntityTooLarge {
		t.Errorf("status %d for a download of 600 MiB, want 413", r.status)
	}
}

func TestEachPointHasTheLogOfItsOwnJobAndAttempt(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	folder := with(with(loggedJob(4, "first 4"), loggedJob(8, "first 8")), Files{"run.json": f.Official(1, "2026-09-01"), f.Benchmarks: f.Sweep(nil, 4, 8, 16, 32),
		"bmk_job16/agg.json": f.Sweep(nil, 16)[0], "multinode_server_logs_job16/multinode_server_logs.tar.gz": tarOfLog(t, "./logs/decode_0.out", "from a tar"),
		"multinode_server_logs_job32/multinode_server_logs.tar.gz": "not gzip"}).Write(t)
	if err := os.Symlink(filepath.Join(folder, "run.json"), filepath.Join(folder, "server_logs_job4", "link.log")); err != nil {
		t.Fatal(err)
	}
	_, said := w.exits(0, "ingest", folder)
	contains(t, said, "Stored 3 files", `job32/multinode_server_logs.tar.gz" was not stored`)
	if _, said = w.exits(0, "ingest", folder); strings.Contains(said, "Stored") {
		t.Errorf("a repeated ingest stored something: %s", said)
	}
	replaced := w.logOf("conc=8")
	w.get(w.logOf("conc=16") + "&offset=0").is(J{"serverLog": "from a tar", "fileName": "logs/decode_0.out"})
	w.getStatus(404, w.logOf("conc=32"))
	w.getStatus(404, w.logOf("conc=4")+"&file=link.log")

	ids, logged := []string{"x", "0"}, J{}
	for _, p := range w.points("").items() {
		if ids = append(ids, p.at("id").text()); p.at("conc").data != 32.0 {
			logged[p.at("id").text()] = true
		}
	}
	w.asValue(sortedJSON([]any{w.get("/api/v1/log-availability?ids=" + strings.Join(ids, ",")).data})).is(sortedJSON([]J{logged}))
	present := ungap(w.get("/api/v1/benchmark-presence").at("log"))
	if len(present) != 3 || logged[strconv.Itoa(present[0])] == nil || logged[strconv.Itoa(present[2])] == nil {
		t.Errorf("present: %v, want %v", present, logged)
	}
	for i := range 500 {
		ids = append(ids, strconv.Itoa(i+1))
	}
	for list, message := range map[string]string{"": "ids query param is required", "x,-1": "no valid ids provided", strings.Join(ids, ","): "too many ids (max 500)"} {
		w.getStatus(400, "/api/v1/log-availability?ids="+list).is(J{"error": message})
	}

	w.ingest(with(loggedJob(8, "second 8"), Files{"run.json": f.Official(1, "2026-09-01", J{"run_attempt": 2}), "bmk_job8/agg.json": f.Row(J{"conc": 8, "tput_per_gpu": 1100})}),
		with(loggedJob(4, "unofficial"), Files{"run.json": f.Unofficial(2, "2026-09-02")}))
	w.get(w.logOf("conc=4")).is(J{"serverLog": "first 4"})
	w.get(w.logOf("conc=8")).is(J{"serverLog": "second 8"})
	w.get(replaced).is(J{"serverLog": "first 8"})

	w.get(w.logOf("run_id=2")).is(J{"serverLog": "unofficial"})
	w.asValue(ungap(w.get("/api/v1/benchmark-presence").at("log"))).count(4)
	w.ixw("runs", "publish", "2")
	w.ixw("runs", "withdraw", "1", "--reason", "wrong")
	w.getStatus(404, replaced)
	w.asValue(ungap(w.get("/api/v1/benchmark-presence").at("log"))).count(1)
}

func TestLogsFromGitHubFindTheirMergedRowsAndOutlastAnOutage(t *testing.T) {
	w, github := connected(t)
	github.Add(with(with(loggedJob(4, "log 4"), loggedJob(8, "log 8")), Files{"run.json": f.Official(1, "2026-09-01"), f.Benchmarks: f.Sweep(nil, 8, 4)}))
	failing := ""
	github.EachArtifact(func(a *githubtest.Artifact) {
		if a.Name == "server_logs_job8" {
			failing = fmt.Sprint("/blobs/", a.ID)
		}
	})
	github.SetHook(func(rw http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == failing {
			rw.WriteHeader(http.StatusBadGateway)
		}
		return r.URL.Path == failing
	})
	_, said := w.exits(0, "ingest", "--run", "1")
	contains(t, said, `"server_logs_job8" will be tried again`)
	w.get(w.logOf("conc=4")).is(J{"serverLog": "log 4"})
	w.getStatus(404, w.logOf("conc=8"))

	github.SetHook(nil)
	w.pull(1)
	w.ixw("reprocess")
	w.get(w.logOf("conc=8")).is(J{"serverLog": "log 8"})

	// A server downloads them by itself, after a pull that its queue has made.
	github.Add(with(loggedJob(4, "queued"), Files{"run.json": f.Official(2, "2026-09-02")}))
	w.env = append(w.env, "IXW_ADMIN_TOKEN="+adminToken)
	w.serve()
	w.request(http.MethodPost, "/api/v2/runs/2/ingest", "Authorization", "Bearer "+adminToken)
	w.awaitRun(2, 1)
	w.eventually("the log is stored", func() bool { r, _ := w.request(http.MethodGet, w.logOf("run_id=2")); return r.status == http.StatusOK })
}

func TestRetentionRemovesOldFilesAndNoResults(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	keepFor := func(days string) { w.env = append(w.env, "IXW_ATTACHMENT_DAYS="+days) } // The last one counts.
	old := with(loggedJob(4, "old"), Files{"run.json": f.Official(1, "2026-09-01")})
	keepFor("0")
	w.ingest(old)
	w.getStatus(404, w.logOf("run_id=1"))

	keepFor("30")
	w.ingest(old)
	w.get(w.logOf("run_id=1")).is(J{"serverLog": "old"})
	w.changeAttachments(`UPDATE contents SET stored_at = now() - interval '31 days'`)
	w.ingest(with(loggedJob(4, "new"), Files{"run.json": f.Official(2, "2026-09-02")}))
	w.getStatus(404, w.logOf("run_id=1"))
	w.get(w.logOf("run_id=2")).is(J{"serverLog": "new"})
	w.asValue(ungap(w.get("/api/v1/benchmark-presence").at("log"))).count(1)

	w.ingest(old)
	w.get(w.logOf("run_id=1")).is(J{"serverLog": "old"})

	w.changeAttachments(`UPDATE contents SET stored_at = now() - interval '31 days'`)
	w.serve()
	w.eventually("the server has removed them", func() bool { return len(ungap(w.get("/api/v1/benchmark-presence").at("log"))) == 0 })
	w.points("").count(2)

	keepFor("soon")
	_, complaint := w.exits(2, "ingest", old.Write(t))
	contains(t, complaint, `IXW_ATTACHMENT_DAYS is "soon"`)
}

func TestAMergesBundleBringsTheLogsOfItsSweep(t *testing.T) {
	pulled, github := connected(t)
	merge := mergeOf(1)
	bundle := with(loggedJob(4, "bundled"), Files{f.Reuse: merge[f.Reuse], f.Benchmarks: f.Sweep(nil, 4)})
	uploads := Files{"run.json": merge["run.json"], f.Changelog: f.Entries(J{"description": "merged"})}
	for path, content := range bundle {
		uploads["reused-ingest-artifacts/"+path] = content
	}
	github.Add(uploads)
	pulled.pull(300)
	fromFolder := newWarehouse(t)
	fromFolder.ingest(Files{"run.json": merge["run.json"], "reused-ingest-artifacts.zip": bundle.Zip(t)})

	for _, w := range []*warehouse{pulled, fromFolder} {
		w.get(w.logOf("run_id=200")).is(J{"serverLog": "bundled"})
	}
}
