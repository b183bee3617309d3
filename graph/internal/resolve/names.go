package resolve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/store"
)

// names turns what a user wrote into stored names, and refuses what neither the catalog nor any result knows.
type names struct {
	catalog *catalog.Catalog
	stored  store.Vocabulary
}

func (r *request) names(ctx context.Context) (*names, error) {
	if r.known != nil {
		return r.known, nil
	}
	listed, err := r.snapshot.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := r.snapshot.Vocabulary(ctx)
	if err != nil {
		return nil, err
	}
	r.known = &names{listed, stored}
	return r.known, nil
}

func keysOf(entries []catalog.Entry) []string {
	return mapped(entries, func(e catalog.Entry) string { return e.Key })
}

// spellAll is spell for a set. A nil set, which matches everything, stays nil.
func (n *names) spellAll(by store.Attribute, given []string) ([]string, error) {
	if given == nil {
		return nil, nil
	}
	all := []string{}
	for _, name := range given {
		keys, err := n.spell(by, name)
		if err != nil {
			return nil, err
		}
		all = append(all, keys...)
	}
	return all, nil
}

// spell returns the stored values that a name stands for. Only a model's display name can have several.
func (n *names) spell(by store.Attribute, given string) ([]string, error) {
	name := strings.ToLower(strings.TrimSpace(given))
	accept := func(key string, listed bool, known []string, kind, list string) ([]string, error) {
		if listed || slices.Contains(known, key) {
			return []string{key}, nil
		}
		return nil, refusal.Unknown(kind, given, known, list)
	}
	switch by {
	case store.ByModel:
		keys := n.catalog.ModelKeys(name)
		if len(keys) > 1 {
			return keys, nil
		}
		return accept(cmp.Or(keys...), false, slices.Concat(keysOf(n.catalog.Models), n.catalog.DisplayNames(), n.stored.Models), "model", "models { key name }")
	case store.ByHardware:
		key, listed := n.catalog.HardwareOf(name)
		return accept(key, listed, slices.Concat(keysOf(n.catalog.Hardware), n.stored.Hardware), "hardware", "hardware { key }")
	case store.ByFramework:
		key, _ := catalog.Framework(name)
		return accept(key, catalog.ListsFramework(key), n.stored.Frameworks, "framework", "frameworks")
	case store.ByPrecision:
		key, listed := catalog.Precision(name)
		return accept(key, listed, n.stored.Precisions, "precision", "precisions")
	case store.BySpecMethod:
		return accept(name, false, slices.Concat([]string{"none", "mtp"}, n.stored.SpecMethods), "decoding method", "specMethods")
	}
	return []string{name}, nil
}

// A metricSet is the metrics of points, or those of evals.
type metricSet struct {
	described []string
	stored    []string
	list      string
}

func (n *names) metrics(ofEvals bool) metricSet {
	if ofEvals {
		return metricSet{metric.OfEvals, n.stored.EvalMetrics, "evalMetrics { name }"}
	}
	return metricSet{metric.OfPoints, n.stored.PointMetrics, "metrics { name }"}
}

func (set metricSet) all() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(set.stored, set.described))))
}

func (set metricSet) check(name string) error {
	if slices.Contains(set.described, name) || slices.Contains(set.stored, name) {
		return nil
	}
	return refusal.Unknown("metric", name, set.all(), set.list)
}

// checkMeasure also accepts a size.
func (set metricSet) checkMeasure(name string) error {
	if metric.IsSize(name) {
		return nil
	}
	return set.check(name)
}

// CheckMetricNames refuses an unknown metric that a field of a point or eval asks for.
// It is called before the query runs, so that a slip shows even where no row would reach the field.
func CheckMetricNames(ctx context.Context, owner, field string, arguments map[string]any) error {
	if field != "metric" && field != "metrics" {
		return nil
	}
	asked, isList := arguments["names"].([]any)
	if !isList {
		asked = []any{cmp.Or(arguments["name"], arguments["names"])}
	}
	for _, name := range asked {
		if name == nil {
			continue
		}
		n, err := readNames(ctx)
		if err == nil {
			err = n.metrics(owner == "Eval").check(fmt.Sprint(name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readNames(ctx context.Context) (*names, error) {
	return read(ctx, func(r *request) (*names, error) { return r.names(ctx) })
}
