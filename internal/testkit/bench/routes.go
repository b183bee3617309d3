package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

// pause lets the server finish with one request before the next is timed.
const pause = 15 * time.Millisecond

// A route is one request.
type route struct {
	name, path, encoding string
	// share is the most of plain SQL's time that a first request may take.
	share float64
}

// routes are the requests of a trial.
type routes struct {
	latest, brotli, asOf, oneDay, history  route
	availability, evaluations, submissions route
	workflowInfo, reliability, unofficial  route
	smallComparison, largeComparison       route
	home, search                           route
	// cheap reads one run's record.
	cheap route
}

func (o options) routesFor(smallID, largeID int64) routes {
	latest := "/api/v1/benchmarks?model=" + o.model
	return routes{
		latest:          route{name: "`benchmarks`, latest", path: latest, share: 0.2},
		brotli:          route{name: "`benchmarks`, latest, in Brotli", path: latest, encoding: "br", share: 0.2},
		asOf:            route{name: "`benchmarks`, as of a day", path: latest + "&date=" + o.asOf, share: 0.2},
		oneDay:          route{name: "`benchmarks`, one day", path: latest + "&exact=true&date=" + o.day, share: 0.2},
		history:         route{name: "`benchmarks/history`", path: "/api/v1/benchmarks/history?isl=8192&osl=1024&model=" + o.model, share: 0.2},
		availability:    route{name: "`availability`", path: "/api/v1/availability", share: 0.25},
		evaluations:     route{name: "`evaluations`", path: "/api/v1/evaluations", share: 0.25},
		submissions:     route{name: "`submissions`", path: "/api/v1/submissions", share: 0.25},
		workflowInfo:    route{name: "`workflow-info`", path: "/api/v1/workflow-info?date=" + o.day, share: 1},
		reliability:     route{name: "`reliability`", path: "/api/v1/reliability", share: 1},
		unofficial:      route{name: fmt.Sprintf("`unofficial-run`, %d points", largeRun), path: fmt.Sprint("/api/unofficial-run?runId=", largeID), share: 1},
		smallComparison: route{name: fmt.Sprintf("comparison, %d points", smallRun), path: comparisonPath(smallID), share: 0.1},
		largeComparison: route{name: fmt.Sprintf("comparison, %d points", largeRun), path: comparisonPath(largeID), share: 1},
		home:            route{name: "`/`", path: "/", share: 0.2},
		search:          route{name: "`/`, with a search", path: "/?q=b200", share: 0.2},
		cheap:           route{name: "one run", path: fmt.Sprint("/api/v2/runs/", smallID)},
	}
}

func comparisonPath(runID int64) string { return fmt.Sprintf("/api/v2/runs/%d/comparison", runID) }

func (r routes) dashboard() []route {
	return []route{r.latest, r.asOf, r.oneDay, r.history, r.availability, r.evaluations, r.submissions, r.workflowInfo, r.reliability}
}

func (r routes) others() []route {
	return []route{r.brotli, r.unofficial, r.smallComparison, r.largeComparison, r.home, r.search}
}

// graphQLRoutes end in an open comment, which takes what makes an address new.
func (o options) graphQLRoutes() ([]route, error) {
	files, err := filepath.Glob(filepath.Join(o.examples, "*.graphql"))
	if err != nil || len(files) == 0 {
		return nil, fmt.Errorf("-examples: %s has no queries", o.examples)
	}
	var all []route
	for _, file := range files {
		query, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		name := strings.TrimSuffix(filepath.Base(file), ".graphql")
		all = append(all, route{name: "GraphQL `" + name + "`", path: "/graphql?query=" + url.QueryEscape(string(query)+"#"), share: 0.6})
	}
	return all, nil
}

var addresses atomic.Int64

// uncached returns the same request at an address that the server has not seen.
func (r route) uncached() route {
	const mostParameters = 5000 // No part asks for one route so often.
	n := addresses.Add(1)
	if strings.HasPrefix(r.path, "/graphql") {
		r.path += fmt.Sprint(n)
		return r
	}
	if !strings.Contains(r.path, "?") {
		r.path += "?"
	}
	r.path += strings.Repeat("&", 1+int(n%mostParameters)) // Empty ones, since /api/v2 refuses any that it does not know.
	return r
}

// timeRequest adds the time of one request, after a pause, and returns the reply as it is sent.
func (s *subject) timeRequest(ctx context.Context, r route, times *timings) (sent []byte, err error) {
	time.Sleep(pause)
	err = times.add(func() error {
		sent, err = s.get(ctx, r.path, cmp.Or(r.encoding, "gzip"), 0)
		return err
	})
	return sent, err
}
