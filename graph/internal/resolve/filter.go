package resolve

import (
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/store"
)

// A Filter is a PointFilter, an EvalFilter or a RunFilter, by the names of its fields.
type Filter = map[string]any

func field[T any](f Filter, name string) T {
	value, _ := f[name].(T)
	return value
}

// ownFields say what only GraphQL can. Every other field is the parameter of its name in the package query.
var ownFields = []string{"scope", "asOf", "concRange", "gpusRange", "metrics"}

var capital = regexp.MustCompile(`[A-Z]`)

// parametersOf leaves out the fields that are null. An empty list stays, and matches nothing.
func parametersOf(f Filter) query.Filter {
	parameters := query.Filter{}
	for name, value := range f {
		given := reflect.ValueOf(value)
		if slices.Contains(ownFields, name) || value == nil || given.IsNil() {
			continue
		}
		texts := []string{}
		if given.Kind() == reflect.Pointer {
			texts = append(texts, fmt.Sprint(given.Elem()))
		} else {
			for _, item := range given.Seq2() {
				texts = append(texts, fmt.Sprint(item))
			}
		}
		if name == "flagKind" {
			name = "kind"
		}
		parameters[strings.ToLower(capital.ReplaceAllString(name, "_$0"))] = texts
	}
	return parameters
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
func (r *request) selection(ctx context.Context, f Filter, in reach) (store.Selection, error) {
	names, err := r.names(ctx)
	if err != nil {
		return store.Selection{}, err
	}
	parameters := parametersOf(f)
	if err := names.Check(parameters); err != nil {
		return store.Selection{}, err
	}
	scope, err := scopeOf(f, in)
	if err != nil {
		return store.Selection{}, err
	}
	sel, err := parameters.Results(ctx, r.snapshot, scope)
	if err != nil {
		return sel, err
	}
	sel.Bounds, err = boundsOf(f, names, in.evals)
	return sel, err
}

func scopeOf(f Filter, in reach) (query.Scope, error) {
	asOf, status := field[*string](f, "asOf"), field[*string](f, "status")
	scope := query.Scope{Evals: in.evals, OfGivenRuns: in.belowRun, AsOf: day(asOf)}
	switch orZero(field[*string](f, "scope")) {
	case scopeLatest:
		scope.Latest = true
	case scopeHistory:
		if asOf != nil {
			return scope, refusal.New(refusal.BadArgument,
				"`asOf` picks the latest results of a day, so it cannot go with `scope: history`; use `to` for the history until a day")
		}
	default:
		official := status == nil || *status == string(domain.Official)
		scope.Latest = asOf != nil || in.latest && official && !in.belowRun && field[[]string](f, "runId") == nil
	}
	return scope, nil
}

func boundsOf(f Filter, names *query.Names, ofEvals bool) ([]store.Bound, error) {
	bounds := slices.Concat(
		mapped(field[[]*MetricLimit](f, "metrics"), orZero),
		field[*IntRange](f, "concRange").bounds(metric.Concurrency),
		field[*IntRange](f, "gpusRange").bounds(metric.GPUs))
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
