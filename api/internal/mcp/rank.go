package mcp

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/store"
)

const workloadHint = "graphql lists the published models and workloads: " +
	"{ aggregates(groupBy: [model, isl, osl]) { nodes { group { model isl osl } } } }."

var rankHardware = &tool{
	name: "rank_hardware",
	description: "Rank hardware by its best published throughput per GPU at one interactivity, with cost per million tokens and tokens per megawatt. " +
		"Name a model and a workload: isl and osl, or benchmark_type agentic_traces. Without at, it gives each hardware's frontier instead.",
	filters: query.Frontiers,
	own: []parameter{
		{Name: "at", Kind: "number", Doc: "The x at which to rank, such as 50 for 50 tokens/s per user. Latencies are in seconds"},
		{Name: "x", Doc: "Any metric, or conc or gpus. Default: median_intvty, or the interactivity that agentic results have"},
		{Name: "y", Doc: "Default: tput_per_gpu"},
		{Name: "tier", Choices: []string{published.Hyperscaler, published.Retail}, Doc: "Which of the catalog's prices. Default: hyperscaler"},
		{Name: "prices", Doc: "Your own, in US dollars for one GPU and hour, such as b200=3.20,h100=2"},
		dateParameter,
	},
	required: []string{"model"},
	parts:    []string{"frontiers"},
	hint:     workloadHint,
	do:       reader(readRanking).admitted,
}

func (c call) frontierQuery() (q published.FrontierQuery, err error) {
	q = published.FrontierQuery{Filter: c.filter, Plane: analysis.PlaneOf(c.Get("x"), c.Get("y")), AnyInteractivity: c.Get("x") == ""}
	if text := strings.TrimSpace(c.Get("at")); text != "" {
		q.At, _ = strconv.ParseFloat(text, 64)
		if usable := q.At > 0 && q.At <= 1e15; !usable {
			return q, domain.Invalidf("at: expected a number above 0, got %.100q", text)
		}
	}
	q.Day, err = query.Day("date", c.Get("date"))
	if err != nil {
		return q, err
	}
	q.Pricing, err = published.ParsePricing(c.Get("tier"), c.Get("prices"))
	return q, err
}

func readRanking(ctx context.Context, s *store.Snapshot, c call) (*answer, error) {
	q, err := c.frontierQuery()
	if err != nil {
		return nil, err
	}
	frontiers, err := published.Frontiers(ctx, s, q)
	if err == nil && len(frontiers) == 0 {
		err = c.checkNames(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	if len(frontiers) > 0 {
		q.X = frontiers[0].XMetric
	}
	x, y := metric.Of(q.X), metric.Of(q.Y)
	summary := rankingSummary(q.At, frontiers, x, y)
	a := c.answer(data(summary), "summary", summary, "x_metric", q.X, "y_metric", q.Y, "units", unitsNotice)
	switch {
	case len(frontiers) == 0:
		a.suggest("%s", workloadHint)
	case q.At == 0:
		a.suggest("Add at to rank them at one x.")
	default:
		a.suggest("tier and prices change the costs. Without at, this tool gives all points of each frontier.")
	}
	if len(frontiers) > 0 && frontiers[0].Basis != nil {
		a.add("\n%s", *frontiers[0].Basis)
		a.set("basis", frontiers[0].Basis)
	}
	list(a, "frontiers", "Hardware", frontiers, maxBytes, func(f published.Frontier) entry { return frontierEntry(f, x, y) })
	return a, nil
}

func rankingSummary(at float64, frontiers []published.Frontier, x, y metric.Metric) string {
	if len(frontiers) == 0 {
		return "Nothing that is published matches."
	}
	if at == 0 {
		return fmt.Sprintf("%s by %s, for %s.", y.Title(), x.Title(), domain.Count(len(frontiers), "frontier"))
	}
	var best []string
	for _, f := range frontiers {
		if f.At.Rank != nil && *f.At.Rank == 1 {
			best = append(best, f.Name)
		}
	}
	if best == nil {
		return fmt.Sprintf("No hardware has a value at this x. %s.", x.Describe(at))
	}
	return fmt.Sprintf("Best: %s. %s: %s %s. %s.", strings.Join(best, " and "), y.Label, frontiers[0].At.Text(y), y.Unit, x.Describe(at))
}

// frontierEntry lists the points that a reading rests on or, without one, all of them.
func frontierEntry(f published.Frontier, x, y metric.Metric) entry {
	e := entry{text: data(f.Name), facts: object{"hardware", f.Hardware, "name", f.Name}}
	points := f.Points
	if r := f.At; r != nil {
		points = slices.DeleteFunc(slices.Clone(points), func(p published.FrontierPoint) bool { return !slices.Contains(r.Evidence, p.ID) })
		e.addReading(r, y)
	}
	nest(&e, "points", points, func(p published.FrontierPoint) entry {
		text := fmt.Sprintf("%s at %s: %s, conc %d, %s, run %s, point %s",
			withUnit(y, p.Y), withUnit(x, p.X), data(p.ConfigKey), p.Conc, domain.Count(p.GPUs, "GPU"), p.Run.ID, p.ID)
		return entry{text: text, facts: object{"x", p.X, "y", p.Y, "config_key", p.ConfigKey, "conc", p.Conc, "gpus", p.GPUs, "run_id", p.Run.ID, "id", p.ID}}
	})
	return e
}

func (e *entry) addReading(r *published.Reading, y metric.Metric) {
	if r.Rank != nil {
		e.add(", rank %d: %s %s", *r.Rank, r.Text(y), y.Unit)
	}
	e.add(". %s", r.Reason)
	if r.Interpolated {
		e.add(" Measured at this x or better: %s.", r.MeasuredText(y))
	}
	e.set("rank", r.Rank, "y", r.Y, "at_least", r.AtLeast, "measured", r.Measured, "interpolated", r.Interpolated, "reason", r.Reason)
	if cost := r.Cost; cost != nil {
		e.add(" A million tokens cost %s, and a million output tokens %s, at the %s price of $%.2f a GPU-hour.", cost.TotalText(), cost.OutputText(), cost.Basis, cost.Price)
		e.set("cost", object{"usd_per_million_total_tokens", cost.Total, "usd_per_million_output_tokens", cost.Output,
			"usd_per_gpu_hour", cost.Price, "price_basis", cost.Basis, "at_most", cost.AtMost})
	}
	if r.PerMegawatt != nil {
		e.add(" %s tokens/s per megawatt.", r.PerMegawattText())
		e.set("tokens_per_second_per_megawatt", r.PerMegawatt)
	}
}
