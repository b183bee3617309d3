package v1

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/store"
)

var (
	paretoRequired = []string{"model", "rawModel", "sequence", "xMetric", "yMetric", "xDirection", "yDirection"}
	// passedOn are the parameters that select the rows as on the route benchmarks.
	passedOn       = []string{"model", "date", "exact", "runId", "exactRun", "powerValid"}
	paretoAccepted = slices.Concat(paretoRequired, []string{"hardware", "framework", "precision"}, passedOn[1:])
)

type paretoReply struct {
	SourceURL  string            `json:"source_url"`
	Selection  map[string]string `json:"selection"`
	Counts     map[string]int    `json:"counts"`
	Frontier   []edgePoint       `json:"frontier"`
	Hinterland []edgePoint       `json:"hinterland"`
}

type edgePoint struct {
	X            float64         `json:"x"`
	Y            float64         `json:"y"`
	Observations json.RawMessage `json:"observations"` // the benchmark rows that lie there
}

// pareto returns the best and the worst edge of the published points on any two metrics.
func pareto(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
	if err := checkPareto(query); err != nil {
		return nil, err
	}
	source, selection := url.Values{}, map[string]string{}
	for name := range query {
		if selection[name] = query.Get(name); slices.Contains(passedOn, name) {
			source[name] = query[name]
		}
	}
	rows, request, err := selectRows(ctx, s, source)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(request.curves.Models, query.Get("rawModel")) {
		return nil, badParameter("rawModel", "rawModel must be a key of the model", request.curves.Models)
	}
	fits := func(name, value string) bool { return cmp.Or(selection[name], value) == value }
	counts, places := map[string]int{"returned": len(rows), "selected": 0, "eligible": 0, "missing_metrics": 0}, map[[2]float64][]benchmarkRow{}
	for _, row := range rows {
		if c := &row.Config; row.Workload != sequences[selection["sequence"]] ||
			!fits("rawModel", c.Model) || !fits("hardware", c.Hardware) || !fits("framework", c.Framework) || !fits("precision", c.Precision) {
			continue
		}
		x, hasX := row.Metrics.Get(selection["xMetric"])
		y, hasY := row.Metrics.Get(selection["yMetric"])
		if counts["selected"]++; !hasX || !hasY {
			counts["missing_metrics"]++
			continue
		}
		counts["eligible"]++
		places[[2]float64{x, y}] = append(places[[2]float64{x, y}], row)
	}
	lowerX, lowerY := selection["xDirection"] == "min", selection["yDirection"] == "min"
	return paretoReply{"/api/v1/benchmarks?" + source.Encode(), selection, counts, edgeOf(places, lowerX, lowerY), edgeOf(places, !lowerX, !lowerY)}, nil
}

func checkPareto(query url.Values) error {
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !slices.Contains(paretoAccepted, name) {
			return badParameter(name, fmt.Sprintf("Unknown parameter %q", name), paretoAccepted)
		}
		if len(query[name]) > 1 || strings.TrimSpace(query.Get(name)) == "" {
			return badParameter(name, name+" must have one value that is not empty", nil)
		}
	}
	for _, name := range paretoRequired {
		if !query.Has(name) {
			return badParameter(name, name+" is required", nil)
		}
	}
	for _, name := range []string{"xDirection", "yDirection"} {
		if !slices.Contains(directions, query.Get(name)) {
			return badParameter(name, name+" must be min or max", directions)
		}
	}
	if _, named := sequences[query.Get("sequence")]; !named {
		return badParameter("sequence", "Unknown sequence", sequenceNames())
	}
	return nil
}

var directions = []string{"min", "max"}

func sequenceNames() []string { return slices.Sorted(maps.Keys(sequences)) }

// edgeOf compares ranks, since analysis takes positive values only and a rate of 0 is a measurement too.
func edgeOf(places map[[2]float64][]benchmarkRow, lowerX, lowerY bool) []edgePoint {
	all := slices.Collect(maps.Keys(places))
	xs, ys := make([]float64, len(all)), make([]float64, len(all))
	for i, place := range all {
		xs[i], ys[i] = place[0], place[1]
	}
	slices.Sort(xs)
	slices.Sort(ys)
	ranked := make([]analysis.XY, len(all))
	for i, place := range all {
		x, _ := slices.BinarySearch(xs, place[0])
		y, _ := slices.BinarySearch(ys, place[1])
		ranked[i] = analysis.XY{X: float64(x + 1), Y: float64(y + 1), Index: i}
	}
	edge := []edgePoint{}
	for _, p := range analysis.ParetoBy(ranked, lowerX, lowerY) {
		place := all[p.Index]
		edge = append(edge, edgePoint{place[0], place[1], encodeRows(places[place], fullView)})
	}
	return edge
}
