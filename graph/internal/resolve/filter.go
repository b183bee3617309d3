package resolve

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/store"
)

// A Filter is a PointFilter or an EvalFilter.
type Filter struct {
	Scope, AsOf, Status, From, To, BenchmarkType *string

	RunID, ConfigKey, Model, Hardware, Framework, Precision, SpecMethod []string
	OffloadMode, Dataset, Image, ImageDigest, FlagKind, Task            []string

	Disagg, Multinode, Flagged *bool
	ISL, OSL, Conc, GPUs       []int
	ConcRange, GPUsRange       *IntRange
	Metrics                    []MetricLimit
}

func (f Filter) parameters() query.Filter {
	return given(query.Filter{
		"status":         text(f.Status),
		"from":           text(f.From),
		"to":             text(f.To),
		"benchmark_type": text(f.BenchmarkType),
		"run_id":         f.RunID,
		"config_key":     f.ConfigKey,
		"model":          f.Model,
		"hardware":       f.Hardware,
		"framework":      f.Framework,
		"precision":      f.Precision,
		"spec_method":    f.SpecMethod,
		"offload_mode":   f.OffloadMode,
		"dataset":        f.Dataset,
		"image":          f.Image,
		"image_digest":   f.ImageDigest,
		"kind":           f.FlagKind,
		"task":           f.Task,
		"disagg":         text(f.Disagg),
		"multinode":      text(f.Multinode),
		"flagged":        text(f.Flagged),
		"isl":            texts(f.ISL),
		"osl":            texts(f.OSL),
		"conc":           texts(f.Conc),
		"gpus":           texts(f.GPUs),
	})
}

// A RunFilter picks runs.
type RunFilter struct {
	ID, Status, Branch, ConfigKey []string
	PR                            []int
	HeadSHA, From, To             *string
}

func (f *RunFilter) selection() (store.RunSelection, error) {
	if f == nil {
		return store.RunSelection{}, nil
	}
	return given(query.Filter{
		"id":         f.ID,
		"status":     f.Status,
		"branch":     f.Branch,
		"config_key": f.ConfigKey,
		"pr":         texts(f.PR),
		"head_sha":   text(f.HeadSHA),
		"from":       text(f.From),
		"to":         text(f.To),
	}).Runs()
}

// given drops the arguments that are null. An empty list stays, and matches nothing.
func given(f query.Filter) query.Filter {
	maps.DeleteFunc(f, func(_ string, values []string) bool { return values == nil })
	return f
}

func text[T any](value *T) []string {
	if value == nil {
		return nil
	}
	return []string{fmt.Sprint(*value)}
}

func texts(numbers []int) []string {
	if numbers == nil {
		return nil
	}
	return mapped(numbers, strconv.Itoa)
}

// An IntRange includes both limits.
type IntRange struct{ Min, Max *int }

// A MetricLimit includes both limits.
type MetricLimit = store.Bound

// A reach is what a field selects from, before its filter narrows it.
type reach struct {
	evals    bool
	latest   bool // the default scope
	belowRun bool // the results of given runs, whatever their status
}

const (
	scopeLatest  = "latest"
	scopeHistory = "history"
)

// selection resolves a filter, and refuses the names in it that nothing knows.
func (r *request) selection(ctx context.Context, filter *Filter, in reach) (store.Selection, error) {
	f := orZero(filter)
	names, err := r.names(ctx)
	if err != nil {
		return store.Selection{}, err
	}
	parameters := f.parameters()
	if err := names.Check(parameters); err != nil {
		return store.Selection{}, err
	}
	scope, err := f.scope(in)
	if err != nil {
		return store.Selection{}, err
	}
	sel, err := parameters.Results(ctx, r.snapshot, scope)
	if err != nil {
		return sel, err
	}
	sel.Bounds, err = f.bounds(names, in.evals)
	return sel, err
}

func (f Filter) scope(in reach) (query.Scope, error) {
	scope := query.Scope{Evals: in.evals, OfGivenRuns: in.belowRun, AsOf: day(f.AsOf)}
	switch orZero(f.Scope) {
	case scopeLatest:
		scope.Latest = true
	case scopeHistory:
		if f.AsOf != nil {
			return scope, refusal.New(refusal.BadArgument,
				"`asOf` picks the latest results of a day, so it cannot go with `scope: history`; use `to` for the history until a day")
		}
	default:
		official := f.Status == nil || *f.Status == string(domain.Official)
		scope.Latest = f.AsOf != nil || in.latest && official && !in.belowRun && f.RunID == nil
	}
	return scope, nil
}

func (f Filter) bounds(names *query.Names, ofEvals bool) ([]store.Bound, error) {
	bounds := slices.Concat(f.Metrics, f.ConcRange.bounds(metric.Concurrency), f.GPUsRange.bounds(metric.GPUs))
	for _, b := range bounds {
		if err := names.CheckMeasure(b.Metric, ofEvals); err != nil {
			return nil, err
		}
		if b.Min != nil && b.Max != nil && *b.Min > *b.Max {
			return nil, refusal.New(refusal.BadArgument, "the limits on %s are reversed: min %g is above max %g", b.Metric, *b.Min, *b.Max)
		}
	}
	return bounds, nil
}

func (r *IntRange) bounds(size string) []store.Bound {
	if r == nil {
		return nil
	}
	asFloat := func(n *int) *float64 {
		if n == nil {
			return nil
		}
		return new(float64(*n))
	}
	return []store.Bound{{Metric: size, Min: asFloat(r.Min), Max: asFloat(r.Max)}}
}
