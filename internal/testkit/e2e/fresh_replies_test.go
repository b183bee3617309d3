//go:build faults

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	writes "github.com/inferencex/ixw/internal/warehouse"
)

func TestCachedRepliesEqualAFreshServersAfterEachKindOfWrite(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.writeEachKind(1, warehouseAt(t, w.databaseURL))
}

// writeEachKind makes rounds of all writes in a seeded order. After each, a server that wrote none of them must answer as a new one does.
func (w *warehouse) writeEachKind(rounds int, server *warehouse) {
	kinds := w.kindsOfWrite()
	names := slices.Sorted(maps.Keys(kinds))
	paths := w.cachedPaths()
	w.answersAsAFreshServer(server, paths, nil)
	random := rand.New(rand.NewPCG(15, 5))
	var done []string
	for round := 1; round <= rounds; round++ {
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		for _, name := range names {
			done = append(done, name)
			if err := kinds[name](round); err != nil {
				w.Fatalf("%q: %v", done, err)
			}
			w.store.FinishWrites(w.Context())
			w.answersAsAFreshServer(server, paths, done)
		}
	}
}

func (w *warehouse) answersAsAFreshServer(server *warehouse, paths, after []string) {
	ctx, stop := context.WithCancel(w.Context())
	s, err := store.Open(ctx, w.databaseURL) // A store has caches too.
	if err != nil {
		w.Fatal(err)
	}
	defer s.Close()
	defer stop()
	handler, err := api.New(ctx, s, api.Options{})
	if err != nil {
		w.Fatal(err)
	}
	for _, path := range paths {
		fresh := httptest.NewRecorder()
		handler.ServeHTTP(fresh, httptest.NewRequestWithContext(ctx, http.MethodGet, path, nil))
		if after == nil && fresh.Code != http.StatusOK {
			w.Errorf("%s has status %d, so it is not cached: %.300s", path, fresh.Code, fresh.Body)
		}
		cached, body := server.request(http.MethodGet, path)
		if cached.status != fresh.Code || !bytes.Equal(body, fresh.Body.Bytes()) {
			w.Fatalf("%s is stale after %q:\n%.800s\nwant\n%.800s", path, after, body, fresh.Body)
		}
	}
}

func (w *warehouse) cachedPaths() []string {
	const subject = "model=qwen3.5&isl=8192&osl=1024"
	return []string{
		latest, latest + "&date=2026-09-02&runId=3", "/api/v1/benchmarks?model=DeepSeek-R1-0528", "/api/v1/benchmarks/history?" + subject,
		"/api/v1/tco-feed?model=qwen3.5", "/api/v1/availability", "/api/v1/evaluations", "/api/v1/submissions", "/api/v1/reliability",
		"/api/v1/latest-images", "/api/v1/workflow-info?date=2026-09-02", "/api/v1/log-availability?ids=" + w.idOf("run_id=1&conc=8"),
		"/api/v2/frontier?at=50&" + subject, "/api/v2/frontier?at=50&eval_gate=pass&" + subject, "/api/v2/frontier/history?at=50&" + subject,
		"/api/v2/catalog", "/api/v2/runs", "/api/v2/runs/4/comparison", "/api/v2/alerts", "/api/v2/offers", "/api/v2/recipes", "/api/v2/runners",
		"/inference?unofficialRun=6",
		"/graphql?query=" + url.QueryEscape("{ runs { nodes { id gate } } }"),
	}
}

// kindsOfWrite stores some runs, and returns the writes that can follow in any order. Each takes the round, 1 or 2.
func (w *warehouse) kindsOfWrite() map[string]func(round int) error {
	ctx := w.Context()
	sweep := func(record J, speed float64, change J) Files {
		rows := f.PlannedRows(change, 8, 16, 32)
		for i, row := range rows {
			rows[i] = f.With(row, J{"tput_per_gpu": speed * row["tput_per_gpu"].(float64), "median_intvty": 80 - 20*i, "output_tput_per_gpu": 100 * speed})
		}
		return with(f.PlannedSweep(record), Files{f.Benchmarks: rows, "bmk_job/agg.json": rows[0], f.Stats: J{"h100": J{"n_success": 3, "total": 4}}})
	}
	first := sweep(f.Official(1, "2026-09-01"), 1, nil)
	agentic := f.Row(f.Agentic)
	traced := Files{"run.json": f.Official(5, "2026-09-01"), "bmk_agentic_job/row.json": agentic}
	empty := run(f.Unofficial(6, "2026-09-03"))
	w.ingest(first, sweep(f.Official(2, "2026-09-02"), 0.7, nil), sweep(f.Official(3, "2026-09-02T18:00:00Z"), 1, ofModel("dsr1")),
		sweep(f.Unofficial(4, "2026-09-03"), 0.6, nil), traced, empty, sweep(f.Official(7, "2026-09-01"), 1, ofModel("new1")))
	w.ingest(sweep(f.Unofficial(41, "2026-09-03"), 1, nil), sweep(f.Unofficial(42, "2026-09-03"), 1, nil))
	source := newWarehouse(w.T)

	ingesting := func(folder func(round int) Files) func(int) error {
		return func(round int) error { w.ingest(folder(round)); return nil }
	}
	changing := func(odd, even string) func(int) error {
		return func(round int) error {
			w.post(http.StatusOK, "runs/"+[]string{even, odd}[round%2]+"reason=test", nil)
			return nil
		}
	}
	adding := func(addition func(round int) catalog.Addition) func(int) error {
		return func(round int) error {
			_, err := writes.AddToCatalog(ctx, w.store, addition(round), "ann")
			return err
		}
	}
	point := w.idOf("run_id=2&conc=16")
	return map[string]func(int) error{
		"a run": ingesting(func(round int) Files {
			return with(sweep(f.Official(int64(10+round), "2026-09-02T15:00:00Z"), 0.5, J{"hw": "b200"}), Files{f.Changelog: f.AppendOnly})
		}),
		"an attempt of another model": ingesting(func(round int) Files {
			return sweep(f.Official(3, "2026-09-02T18:00:00Z", J{"run_attempt": 1 + round}), 1, ofModel([]string{"dsr1", "qwen3.5"}[round%2]))
		}),
		"a failed eval": ingesting(func(round int) Files {
			return Files{"run.json": f.Official(int64(20+round), "2026-09-04"), f.Evals: []J{f.Eval(J{"em_strict": 0.5})}}
		}),
		"a log": ingesting(func(round int) Files {
			return with(first, Files{"server_logs_job/server.log": fmt.Sprintf("server_args=ServerArgs(size=%d)\n", round)})
		}),
		"a trace":                 ingesting(func(int) Files { return with(traced, tracedJob("job", agentic)) }),
		"a publication":           changing("4/publish?date=2026-09-02&", "4/withdraw?"),
		"the withdrawal of a run": changing("1/withdraw?", "1/restore?"),
		"that of a point":         changing("2/withdraw?point_id="+point+"&", "2/restore?point_id="+point+"&"),
		"a model": adding(func(round int) catalog.Addition {
			return catalog.Addition{Kind: domain.ModelName, Key: fmt.Sprint("new", round), Name: "DeepSeek-R1-0528"}
		}),
		"a price": adding(func(round int) catalog.Addition {
			return catalog.Addition{Kind: domain.HardwareName, Key: "h100", Chip: catalog.ChipFacts{HyperscalerPrice: float64(10 * round)}}
		}),
		"a digest": func(round int) error {
			_, err := writes.SetDigest(ctx, w.store, 2, domain.ParseImage("lmsysorg/sglang:v1"), []string{digestA, digestB}[round%2], "ann", "")
			return err
		},
		"an acknowledgement": func(round int) error {
			id := w.get("/api/v2/alerts").at("items 0 id").text()
			w.post(http.StatusOK, "alerts/"+id+"/acknowledge", J{"reason": fmt.Sprint("known ", round)})
			return nil
		},
		"a copy": func(round int) error {
			source.ingest(sweep(f.Official(int64(30+round), "2026-09-02"), 2, J{"hw": "h200"}))
			_, err := w.catchUp(source.baseURL)
			return err
		},
		"an erasure": func(round int) error {
			return writes.Erase(ctx, w.store, domain.Erasure{RunID: int64(40 + round), By: "ann", Reason: "test"})
		},
		"a reprocessing": func(int) error { return writes.Reprocess(ctx, w.store, 2) },
		"retention": func(int) error {
			_, err := w.store.ExpireAttachments(ctx, time.Now().Add(time.Hour))
			return err
		},
		"a release": func(round int) error {
			release := &domain.Release{Tag: fmt.Sprint("v", round), PublishedAt: "2026-09-01T00:00:00Z"}
			return w.store.NoteRelease(ctx, domain.EngineRepos["sglang"], release)
		},
		"a pull that came too late": func(round int) error {
			before, err := w.store.PullState(ctx, 6)
			return errors.Join(err, w.store.FinishPull(ctx, 6, before, store.PullResult{Outlived: round%2 == 1}))
		},
	}
}
