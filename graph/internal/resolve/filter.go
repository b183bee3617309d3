package resolve

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/domain"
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

var endOfTime = time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)

// selection checks a filter's names and, for the latest points, reads which those are.
func (r *request) selection(ctx context.Context, given *Filter, in reach) (store.Selection, error) {
	f := orZero(given)
	sel := store.Selection{Evals: in.evals, ConfigKeys: trimmed(f.ConfigKey), Status: domain.Status(orZero(f.Status)),
		From: day(f.From), To: day(f.To), Flagged: f.Flagged, FlagKinds: f.FlagKind}
	if err := checkDays(f.From, f.To); err != nil {
		return sel, err
	}
	if f.Image != nil {
		sel.Images = mapped(f.Image, func(ref string) string { return domain.ParseImage(ref).Canonical })
	}
	n, err := r.names(ctx)
	if err != nil {
		return sel, err
	}
	if sel.Matches, err = f.matches(n); err != nil {
		return sel, err
	}
	if sel.Bounds, err = f.bounds(n.metrics(in.evals)); err != nil {
		return sel, err
	}
	ofGivenRuns := in.belowRun || f.RunID != nil
	if !ofGivenRuns {
		sel.Status = cmp.Or(sel.Status, domain.Official)
	}
	latest := f.AsOf != nil || orZero(f.Scope) == scopeLatest || f.Scope == nil && in.latest && !ofGivenRuns && sel.Status == domain.Official
	switch {
	case !latest:
		return sel, nil
	case orZero(f.Scope) == scopeHistory:
		return sel, refusal.New(refusal.BadArgument, "`asOf` picks the latest results of a day, so it cannot go with `scope: history`; use `to` for the history until a day")
	case sel.Status == domain.Unofficial || sel.Status == domain.Withdrawn:
		return sel, refusal.New(refusal.BadArgument, "only official results can be the latest; use `scope: history` with `status: %s`", sel.Status)
	}
	if sel.Status = domain.Official; in.evals {
		sel.NewestEvalsOf = cmp.Or(day(f.AsOf), endOfTime)
		return sel, nil
	}
	sel.Edition, err = r.snapshot.Edition(ctx, f.curves(n), day(f.AsOf))
	return sel, err
}

// curves holds at least the curves that a checked filter's points lie on.
func (f Filter) curves(n *names) (set store.CurveSet) {
	set.Models, _ = n.spellAll(store.ByModel, f.Model)
	if len(f.ConfigKey) == 1 {
		set.ConfigKey = strings.TrimSpace(f.ConfigKey[0])
	}
	if len(f.ISL) == 1 && len(f.OSL) == 1 {
		set.Workload = &domain.Workload{ISL: f.ISL[0], OSL: f.OSL[0]}
	} else if orZero(f.BenchmarkType) == domain.AgenticTraces {
		set.Workload = &domain.Workload{}
	}
	return set
}

type matches []store.Match

func match[T any](all *matches, by store.Attribute, values []T) {
	if values != nil {
		*all = append(*all, store.Match{Attribute: by, Values: values})
	}
}

func matchOne[T any](all *matches, by store.Attribute, value *T) {
	if value != nil {
		match(all, by, []T{*value})
	}
}

func (f Filter) matches(n *names) (all matches, err error) {
	for _, named := range []struct {
		by    store.Attribute
		given []string
	}{{store.ByModel, f.Model}, {store.ByHardware, f.Hardware}, {store.ByFramework, f.Framework}, {store.ByPrecision, f.Precision},
		{store.BySpecMethod, f.SpecMethod}, {store.ByOffloadMode, f.OffloadMode}} {
		keys, err := n.spellAll(named.by, named.given)
		if err != nil {
			return nil, err
		}
		match(&all, named.by, keys)
	}
	runIDs, runErr := parseAll("runId", f.RunID, parseRunID)
	digests, digestErr := parseAll("imageDigest", f.ImageDigest, domain.ParseDigest)
	match(&all, store.ByRun, runIDs)
	match(&all, store.ByImageDigest, digests)
	match(&all, store.ByDataset, f.Dataset)
	match(&all, store.ByTask, f.Task)
	match(&all, store.ByISL, f.ISL)
	match(&all, store.ByOSL, f.OSL)
	match(&all, store.ByConc, f.Conc)
	match(&all, store.ByGPUs, f.GPUs)
	matchOne(&all, store.ByDisagg, f.Disagg)
	matchOne(&all, store.ByMultinode, f.Multinode)
	matchOne(&all, store.ByBenchmarkType, f.BenchmarkType)
	return all, cmp.Or(runErr, digestErr)
}

func (f Filter) bounds(metrics metricSet) ([]store.Bound, error) {
	bounds := slices.Concat(f.Metrics, f.ConcRange.bounds(store.ByConc), f.GPUsRange.bounds(store.ByGPUs))
	for _, b := range bounds {
		if err := metrics.checkMeasure(b.Metric); err != nil {
			return nil, err
		}
		if b.Min != nil && b.Max != nil && *b.Min > *b.Max {
			return nil, refusal.New(refusal.BadArgument, "the limits on %s are reversed: min %g is above max %g", b.Metric, *b.Min, *b.Max)
		}
	}
	return bounds, nil
}

func (r *IntRange) bounds(on store.Attribute) []store.Bound {
	if r == nil {
		return nil
	}
	asFloat := func(n *int) *float64 {
		if n == nil {
			return nil
		}
		return new(float64(*n))
	}
	return []store.Bound{{Metric: string(on), Min: asFloat(r.Min), Max: asFloat(r.Max)}}
}

// A RunFilter picks runs.
type RunFilter struct {
	ID, Status, Branch, ConfigKey []string
	PR                            []int
	HeadSHA, From, To             *string
}

func (given *RunFilter) selection() (store.RunSelection, error) {
	f := orZero(given)
	ids, err := parseAll("id", f.ID, parseRunID)
	return store.RunSelection{IDs: ids, PRs: f.PR, Statuses: f.Status, Branches: f.Branch, ConfigKeys: trimmed(f.ConfigKey),
		HeadSHA: orZero(f.HeadSHA), From: day(f.From), To: day(f.To)}, cmp.Or(err, checkDays(f.From, f.To))
}

func checkDays(from, to *string) error {
	if from != nil && to != nil && day(from).After(day(to)) {
		return refusal.New(refusal.BadArgument, "the days are reversed: `from` %s is after `to` %s", *from, *to)
	}
	return nil
}

func trimmed(texts []string) []string {
	if texts == nil {
		return nil
	}
	return mapped(texts, strings.TrimSpace)
}
