package pages

import (
	"context"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	reads "github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
)

// A choice is a list that a form offers.
type choice struct {
	Name, Label, Chosen string
	Options             []option
}

type option struct{ Value, Text string }

// A facet is a parameter that narrows a list of T to those with one value.
type facet[T any] struct {
	name, label string
	valueOf     func(T) string
}

// text spells verdicts as words. Names stay as they are.
func (f facet[T]) text(value string) string {
	if f.name == "verdict" {
		return strings.ReplaceAll(value, "_", " ")
	}
	return value
}

// curveControls are the API's filters among curveFacets.
var curveControls = []string{"model", "hardware", "framework", "precision"}

// curveFacets are those of anything that belongs to a curve.
func curveFacets[T any](curveOf func(T) view.Curve) []facet[T] {
	by := func(name, label string, value func(view.Curve) string) facet[T] {
		return facet[T]{name, label, func(item T) string { return value(curveOf(item)) }}
	}
	return []facet[T]{
		by("model", "Model", func(c view.Curve) string { return c.Model }),
		by("hardware", "Hardware", func(c view.Curve) string { return c.Hardware }),
		by("framework", "Framework", func(c view.Curve) string { return c.Framework }),
		by("precision", "Precision", func(c view.Curve) string { return c.Precision }),
		by("workload", "Workload", func(c view.Curve) string { return workloadOf(c).Label() }),
	}
}

func workloadOf(c view.Curve) domain.Workload {
	return domain.Workload{ISL: valueOf(c.ISL), OSL: valueOf(c.OSL)}
}

// A filter is the form that narrows a list.
type filter struct {
	Choices []choice
	// Rest is the address without the filter.
	Rest   query
	Active bool
}

// spellNames lets the address have names in any form that the API takes.
func (r *request) spellNames(ctx context.Context) error {
	names, err := r.snapshot.Catalog(ctx)
	if err != nil {
		return err
	}
	r.Query.spelled = map[string][]string{}
	for _, by := range reads.Named {
		if given := r.Query.Get(string(by)); given != "" {
			r.Query.spelled[string(by)] = reads.Spell(names, by, given)
		}
	}
	return nil
}

// narrow returns the items that fit the address, and a form with the facets in which they differ.
func narrow[T any](q query, items []T, facets []facet[T]) ([]T, filter) {
	kept, f := slices.Clone(items), filter{Rest: q.atList().Without("page")}
	for _, facet := range facets {
		c := choice{Name: facet.name, Label: facet.label, Chosen: q.Get(facet.name), Options: []option{{"", "All"}}}
		if keys := q.spelled[facet.name]; len(keys) == 1 {
			c.Chosen = keys[0]
		}
		values := []string{c.Chosen}
		for _, item := range items {
			values = append(values, facet.valueOf(item))
		}
		values = slices.DeleteFunc(slices.Compact(slices.SortedFunc(slices.Values(values), compareNaturally)), func(value string) bool { return value == "" })
		for _, value := range values {
			c.Options = append(c.Options, option{value, facet.text(value)})
		}
		if c.Chosen != "" {
			f.Active = true
			kept = slices.DeleteFunc(kept, func(item T) bool { return !q.picks(facet.name, facet.valueOf(item)) })
		}
		if f.Rest = f.Rest.Without(facet.name); len(values) > 1 || c.Chosen != "" {
			f.Choices = append(f.Choices, c)
		}
	}
	return kept, f
}
