package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

type (
	J     = fixture.J
	Files = fixture.Files
)

const (
	adminToken = "test-token"
	latest     = "/api/v1/benchmarks?model=qwen3.5"
)

var binary string

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "ixw-bin-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary = filepath.Join(dir, "ixw")
	build := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-s -w", "-o", binary, "github.com/inferencex/ixw/cmd/ixw")
	if output, err := build.CombinedOutput(); errors.Join(err, os.Chmod(dir, 0o755)) != nil {
		panic(fmt.Sprintf("building ixw: %v\n%s", err, output))
	}
	return pgtest.Main(m)
}

// A warehouse is one database. Commands run as processes of their own, and a
// server runs all along, so every test also shows that a write is seen at once.
// Only ingest and ingestPaths spare the process, which costs more than their work.
type warehouse struct {
	*testing.T
	databaseURL, baseURL string
	env                  []string
	store                *store.Store
}

func newWarehouse(t *testing.T) *warehouse {
	t.Helper()
	return warehouseAt(t, pgtest.URL(t))
}

func warehouseAt(t *testing.T, url string) *warehouse {
	t.Helper()
	w := &warehouse{T: t, databaseURL: url, env: []string{"DATABASE_URL=" + url}, store: pgtest.Open(t, url)}
	w.listen(api.Options{AdminToken: adminToken})
	return w
}

// listen starts a server in this process, and points the warehouse's requests at it.
func (w *warehouse) listen(options api.Options) {
	w.Helper()
	handler, err := api.New(w.Context(), w.store, options)
	if err != nil {
		w.Fatal(err)
	}
	server := httptest.NewServer(handler)
	w.Cleanup(server.Close)
	w.baseURL = server.URL
}

func (w *warehouse) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.Context(), binary, args...)
	// Far from UTC, where a day taken in local time would show.
	cmd.Env = append([]string{"TZ=America/Los_Angeles", "PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"),
		"CONDA_PREFIX=" + os.Getenv("CONDA_PREFIX"), "IXW_PG_BIN=" + os.Getenv("IXW_PG_BIN")}, w.env...)
	cmd.Dir = "/"
	return cmd
}

// exits runs ixw, demands an exit status, and returns what it printed.
func (w *warehouse) exits(want int, args ...string) (stdout, stderr string) {
	w.Helper()
	var out, errOut bytes.Buffer
	cmd := w.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != want {
		w.Fatalf("ixw %s: %v, want exit status %d\n%.3000s%.3000s", strings.Join(args, " "), err, want, &out, &errOut)
	}
	return out.String(), errOut.String()
}

func (w *warehouse) ixw(args ...string) string {
	w.Helper()
	stdout, _ := w.exits(0, args...)
	return stdout
}

// ingestExits returns the reports of "ixw ingest --json", each of which must add up.
func (w *warehouse) ingestExits(want int, args ...string) value {
	w.Helper()
	stdout, _ := w.exits(want, append([]string{"ingest", "--json"}, args...)...)
	return w.reportsIn("[" + strings.ReplaceAll(strings.TrimSpace(stdout), "\n", ",") + "]")
}

func (w *warehouse) reportsIn(list string) value {
	w.Helper()
	reports := w.parse(list)
	for _, r := range reports.items() {
		sum := 0.0
		for _, outcome := range []string{"accepted", "held", "failed", "rejected", "superseded"} {
			sum += r.at(outcome).data.(float64)
		}
		r.is(J{"read": sum})
	}
	return reports
}

func (w *warehouse) ingest(folders ...Files) value {
	w.Helper()
	var paths []string
	for _, folder := range folders {
		paths = append(paths, folder.Write(w))
	}
	return w.ingestPaths(paths...)
}

// ingestPaths is ingestExits(0, paths...), in this process unless the command's settings could matter.
func (w *warehouse) ingestPaths(paths ...string) value {
	w.Helper()
	if w.store == nil || slices.ContainsFunc(w.env, changesAnIngest) {
		return w.ingestExits(0, paths...)
	}
	var reports []any
	err := ingest.Paths(w.Context(), w.store, paths, ingest.Options{Report: func(o ingest.Outcome) {
		w.acceptsAll(o)
		for _, attempt := range view.IngestedAttempts(o) {
			reports = append(reports, attempt)
		}
	}})
	if err != nil || len(reports) == 0 {
		w.Fatalf("ingesting %v gave %d reports and the error %v", paths, len(reports), err)
	}
	w.store.AwaitWatchers(w.Context())
	return w.reportsIn(string(fixture.Bytes(reports)))
}

func changesAnIngest(setting string) bool {
	return strings.HasPrefix(setting, "IXW_") && !strings.HasPrefix(setting, "IXW_REGISTRIES=")
}

// acceptsAll fails on what makes "ixw ingest" exit with 1.
func (w *warehouse) acceptsAll(o ingest.Outcome) {
	w.Helper()
	if o.Err != nil || o.NoSource {
		w.Fatalf("ingesting %s: error %v, no source: %t", o.Path, o.Err, o.NoSource)
	}
	for _, a := range o.Attempts {
		if domain.Rejects(a.Attempt.Report.Problems) || domain.Rejects(a.Ignored) {
			w.Fatalf("ingesting %s rejected some of it: %+v %+v", o.Path, a.Attempt.Report.Problems, a.Ignored)
		}
	}
}

// run is the folder of a run with benchmark rows alone.
func run(record J, rows ...[]J) Files {
	return Files{"run.json": record, fixture.Benchmarks: append([]J{}, slices.Concat(rows...)...)}
}

func with(folder Files, more Files) Files { return fixture.With(folder, more) }

func (w *warehouse) request(method, path string, header ...string) (reply, []byte) {
	w.Helper()
	return w.send(method, path, nil, header...)
}

func (w *warehouse) send(method, path string, content []byte, header ...string) (reply, []byte) {
	w.Helper()
	request, err := http.NewRequestWithContext(w.Context(), method, w.baseURL+path, bytes.NewReader(content))
	if err != nil {
		w.Fatal(err)
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := rawClient.Do(request)
	if err != nil {
		w.Fatal(err)
	}
	body, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		w.Fatal(err)
	}
	return reply{response.StatusCode, response.Header}, body
}

type reply struct {
	status int
	http.Header
}

var rawClient = &http.Client{Transport: &http.Transport{DisableCompression: true}}

func (w *warehouse) getStatus(want int, path string) value {
	w.Helper()
	r, body := w.request(http.MethodGet, path)
	if r.status != want {
		w.Fatalf("GET %s: status %d, want %d: %.500s", path, r.status, want, body)
	}
	v := w.parse(string(body))
	v.path = path
	return v
}

func (w *warehouse) get(path string) value { w.Helper(); return w.getStatus(http.StatusOK, path) }

func (w *warehouse) compare(runID int64) value {
	w.Helper()
	return w.get(fmt.Sprintf("/api/v2/runs/%d/comparison", runID))
}

func (w *warehouse) points(query string) value {
	w.Helper()
	return w.get("/api/v2/points?" + query).at("items")
}

func (w *warehouse) parse(text string) value {
	w.Helper()
	v := value{t: w.T}
	if err := json.Unmarshal([]byte(text), &v.data); err != nil {
		w.Fatalf("%v in %.500s", err, text)
	}
	return v
}
