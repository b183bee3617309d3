package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/jobs/demand"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

func TestTextThatPostgresRefusesCostsOnlyItsRow(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	// Digits of no pattern, so that Postgres cannot compress them into an index entry.
	long := func(seed uint64) (text string) {
		for len(text) < int(limits.Text.Max) {
			seed = seed*6364136223846793005 + 1442695040888963407
			text += fmt.Sprintf("%016x", seed)
		}
		return text
	}
	longest := J{"image": long(10), "recipe_fingerprint": long(11)}
	for i, name := range []string{"infmax_model_prefix", "hw", "framework", "precision", "spec_decoding", "offload_mode"} {
		longest[name] = long(uint64(i))[:limits.CurveName.Max]
	}
	w.ingestExits(1, Files{
		"run.json": f.Official(1, "2026-09-01", J{"name": "a\x00b"}), f.Changelog: f.Entries(J{"description": "a\x00b"}),
		f.Benchmarks: []J{f.Row(), f.Row(J{"conc": 8, "hw": "h100\x00"}), f.Row(J{"conc": 1 << 31}), f.Row(J{"conc": 16, "tput_per_gpu": 1e308}),
			f.Row(longest), f.Row(longest, J{"hw": long(12)}), f.Row(longest, J{"infmax_model_prefix": "dsr1", "hw": "h100"})},
		"bmk_a/a.json": "{\"hw\": \"caf\xe9\"}", "bmk_" + long(9)[:240] + "/" + long(8)[:240] + ".json": f.Row(J{"conc": 32}),
	}.Write(t)).are(J{"accepted": 3, "held": 1, "rejected": 5})
	w.get(latest).each("conc").are(4, 32)
}

func TestARunOfTooManyRowsIsRefusedWhole(t *testing.T) {
	w, github := onDemand(t, demand.Limits{})
	half := "[" + strings.Repeat("1,", int(limits.Rows.Max/2)) + "1]"
	folder := Files{"run.json": f.Unofficial(1, "2026-09-01"), "results_a/a.json": half, "results_b/b.json": half}
	_, complaint := w.exits(1, "ingest", folder.Write(t))
	contains(t, complaint, limits.Rows.String())
	github.Add(folder)
	contains(t, w.getStatus(413, "/api/v2/runs/1/comparison").at("detail").text(), limits.Rows.String())
	w.getStatus(404, "/api/v2/runs/1")
}

func TestAnonymousCallersHaveLowerLimits(t *testing.T) {
	w, github := onDemand(t, demand.Limits{})
	large := Files{"run.json": f.Unofficial(1, "2026-09-01"), f.Benchmarks: "[]" + strings.Repeat(" ", int(limits.AnonymousRun.Max))}
	github.Add(large)
	contains(t, w.getStatus(413, "/api/v2/runs/1/comparison").at("detail").text(), limits.AnonymousRun.String())
	_, answer := w.send(http.MethodPost, "/api/v2/comparisons", large.Zip(t))
	contains(t, string(answer), limits.AnonymousRun.String())

	for id, c := range map[int64]struct {
		each  int
		limit limits.Limit
	}{2: {129 << 20, limits.AnonymousDownload}, 3: {128 << 20, limits.AnonymousDownloads}} {
		folder := Files{"run.json": f.Unofficial(id, "2026-09-01")}
		for i := range 5 {
			folder[fmt.Sprintf("results_%d/a.json", i)] = []J{f.Row()}
		}
		github.Add(folder)
		github.EachArtifact(func(a *githubtest.Artifact) { a.Size = c.each })
		contains(t, w.getStatus(413, fmt.Sprintf("/api/v2/runs/%d/comparison", id)).at("detail").text(), c.limit.String())
	}
}

func TestALongUploadIsRefusedBeforeItIsSent(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(w.baseURL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = connection.Close() }()
	_, _ = fmt.Fprintf(connection, "POST /api/v2/runs HTTP/1.1\r\nHost: ixw\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", adminToken, limits.Upload.Max+1)
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, _ := io.ReadAll(response.Body)
	contains(t, response.Status+string(answer), "413", limits.Upload.String())
}
