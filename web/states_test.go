package web_test

import (
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/jobs/demand"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

func emptyWarehouse(b *browser) {
	for _, path := range []string{"/", "/inference", "/evaluation"} {
		b.open(path)
		b.shows(".notice", "yet", "ixw ingest FOLDER")
	}
}

func storedStates(b *browser) {
	for _, state := range []struct {
		path         string
		status       int
		says, advice string
		gate, reload []string
	}{
		{inference(running), 200, "in progress", "may still arrive", []string{"Pending"}, nil},
		{evaluation(waiting), 200, "in progress", "reloads every minute", []string{"Pending"}, []string{"60"}},
		{inference(cancelled), 200, "was cancelled", "run the sweep again", []string{"Fail"}, nil},
		{details(empty), 200, "has no results", "ingest report", []string{"Fail"}, nil},
		{details(orphan), 200, "The sweep behind run 305 is missing", "ixw ingest --run 999", nil, nil},
		{inference(34429032195), 404, "did you mean", "ixw ingest --run 34429032195", nil, nil},
		{details(77), 404, "Run 77 is unknown", "Check the id", nil, nil},
	} {
		b.openStatus(state.status, state.path)
		b.shows(".notice", state.says, state.advice)
		b.lists(".answer:first-child .headline", state.gate...)
		b.same("reload", b.attributes("meta[http-equiv=refresh]", "content"), state.reload...)
	}
}

func fetchedStates(b *browser, s *store.Store) {
	const slow, expired, unknown, unreachable = 401, 402, 403, 404
	standIn := githubtest.New(b)
	standIn.Add(Files{"run.json": fixture.Unofficial(expired, "2025-06-01"), fixture.Benchmarks: sweep(1)})
	standIn.EachArtifact(func(a *githubtest.Artifact) { a.Expired = true })
	standIn.Add(Files{"run.json": fixture.Unofficial(slow, "2026-05-10"), fixture.Benchmarks: sweep(1.3 * 1.1)})
	github, err := ingest.NewGitHub(s, ingest.GitHubOptions{Token: githubtest.Token, APIURL: standIn.URL, Registries: "none", Backoff: time.Millisecond})
	if err != nil {
		b.Fatal(err)
	}
	fetcher := demand.New(b.Context(), s, github, demand.Limits{})
	b.serve(s, api.Options{GitHub: github, Fetcher: fetcher})

	// On a busy machine a page would give up waiting for these two.
	_, _ = fetcher.Ensure(b.Context(), []int64{expired}), fetcher.Ensure(b.Context(), []int64{unknown})
	b.open(inference(expired))
	b.shows(".notice", "have expired", "Run the sweep again")
	b.openStatus(http.StatusNotFound, evaluation(unknown))
	b.shows(".notice", "Run 403 is unknown", "GitHub has no such run", "/actions/runs/")

	standIn.SetHook(func(w http.ResponseWriter, _ *http.Request) bool {
		githubtest.Refuse(w, http.StatusBadGateway, "Server Error")
		return true
	})
	_ = fetcher.Ensure(b.Context(), []int64{unreachable})
	b.refuses(http.StatusServiceUnavailable, inference(unreachable), "could not be fetched yet")

	held := make(chan struct{})
	release := sync.OnceFunc(func() { close(held) })
	defer release()
	standIn.SetHook(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasPrefix(r.URL.Path, "/blobs/") {
			<-held
		}
		return false
	})
	b.openStatus(http.StatusAccepted, inference(slow))
	b.shows(".notice", "Run 401 is being fetched", "reloads by itself")
	release()
	b.await("main", "Improved +10.0%")
}
