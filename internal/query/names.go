package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/store"
)

// Named are the attributes whose values are names, which may be typed in any letter case and by any alias.
var Named = []store.Attribute{store.ByModel, store.ByHardware, store.ByFramework, store.ByPrecision,
	store.BySpecMethod, store.ByOffloadMode, store.ByTask}

// Spell returns the stored values that names stand for. Only a model's display name stands for several.
func Spell(names *catalog.Catalog, by store.Attribute, given ...string) []string {
	keys := []string{}
	for _, name := range given {
		key := plain(name)
		switch {
		case by == store.ByModel && key != "":
			keys = append(keys, names.ModelKeys(key)...)
			continue
		case by == store.ByHardware:
			key, _ = names.HardwareOf(key)
		case by == store.ByFramework:
			key, _ = catalog.Framework(key)
		case by == store.ByPrecision:
			key, _ = catalog.Precision(key)
		}
		keys = append(keys, key)
	}
	return keys
}

// An UnknownName is the domain.ErrInvalid of a name that neither the catalog nor any result has.
type UnknownName struct {
	Kind, Given string
	Near        []string
}

func (e *UnknownName) Error() string {
	return fmt.Sprintf("unknown %s %q%s", e.Kind, e.Given, domain.DidYouMean(e.Near))
}

func (e *UnknownName) Unwrap() error { return domain.ErrInvalid }

// Names tells a slip from a name that merely finds nothing, for the presenters that refuse slips.
type Names struct {
	Catalog *catalog.Catalog
	Stored  store.Vocabulary

	// anyRunHas looks beyond the official runs. It may be nil.
	anyRunHas func(store.NameKind, string) (bool, error)
	accepted  map[kindAndName]bool
}

type kindAndName struct {
	kind store.NameKind
	name string
}

// ReadNames reads those of the catalog and of official runs. The checks may use the snapshot again, for a name that is in neither.
func ReadNames(ctx context.Context, s *store.Snapshot) (*Names, error) {
	listed, err := s.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := s.Vocabulary(ctx)
	anyRunHas := func(kind store.NameKind, name string) (bool, error) { return s.HasName(ctx, kind, name) }
	return &Names{Catalog: listed, Stored: stored, anyRunHas: anyRunHas, accepted: map[kindAndName]bool{}}, err
}

// isUnofficial reports whether a name that is in no list is that of some run all the same.
func (n *Names) isUnofficial(kind store.NameKind, name string) (found bool, err error) {
	key := kindAndName{kind: kind, name: name}
	if n.anyRunHas != nil && !n.accepted[key] {
		n.accepted[key], err = n.anyRunHas(kind, name)
	}
	return n.accepted[key], err
}

// Check returns an UnknownName for the first slip among a filter's names.
func (n *Names) Check(f Filter) error {
	for _, by := range Named {
		if _, err := n.Resolve(by, f[string(by)]); err != nil {
			return err
		}
	}
	for _, vendor := range f["vendor"] {
		if _, hardware := n.Catalog.Vendor(vendor); hardware == nil {
			return &UnknownName{Kind: "vendor", Given: vendor, Near: domain.Near(vendor, n.Catalog.Vendors())}
		}
	}
	return nil
}

// CheckNames is Check for a presenter that needs the names for nothing else.
func (f Filter) CheckNames(ctx context.Context, s *store.Snapshot) error {
	names, err := ReadNames(ctx, s)
	if err != nil {
		return err
	}
	return names.Check(f)
}

// Resolve is Spell for names that must be known. A nil set, which matches everything, stays nil.
func (n *Names) Resolve(by store.Attribute, given []string) ([]string, error) {
	if given == nil {
		return nil, nil
	}
	for _, name := range given {
		if err := n.check(by, name); err != nil {
			return nil, err
		}
	}
	return Spell(n.Catalog, by, given...), nil
}

func (n *Names) check(by store.Attribute, given string) error {
	key := Spell(n.Catalog, by, given)[0]
	kind, listed := string(by), false
	var known []string
	switch by {
	case store.ByModel:
		known = slices.Concat(keysOf(n.Catalog.Models), n.Catalog.DisplayNames(), n.Stored.Models)
	case store.ByHardware:
		known = slices.Concat(keysOf(n.Catalog.Hardware), n.Stored.Hardware)
	case store.ByFramework:
		known, listed = n.Stored.Frameworks, catalog.ListsFramework(key)
	case store.ByPrecision:
		known = n.Stored.Precisions
		_, listed = catalog.Precision(given)
	case store.BySpecMethod:
		kind, known = "decoding method", slices.Concat([]string{"none", "mtp"}, n.Stored.SpecMethods)
	default:
		return nil
	}
	if listed || slices.Contains(known, key) {
		return nil
	}
	if found, err := n.isUnofficial(store.NameKind(by), key); found || err != nil {
		return err
	}
	return &UnknownName{Kind: kind, Given: given, Near: domain.Near(given, known)}
}

func keysOf(entries []catalog.Entry) (keys []string) {
	for _, entry := range entries {
		keys = append(keys, entry.Key)
	}
	return keys
}

// Metrics returns the names that the table lists or that official results have, of points or of evals, sorted.
func (n *Names) Metrics(ofEvals bool) []string {
	all := slices.Concat(metric.OfPoints, n.Stored.PointMetrics)
	if ofEvals {
		all = slices.Concat(metric.OfEvals, n.Stored.EvalMetrics)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// CheckMetric returns an UnknownName for a name that is not among Metrics, and that no other run has.
func (n *Names) CheckMetric(name string, ofEvals bool) error {
	kind, known := store.PointMetric, n.Metrics(ofEvals)
	if slices.Contains(known, name) {
		return nil
	}
	if ofEvals {
		kind = store.EvalMetric
	}
	if found, err := n.isUnofficial(kind, name); found || err != nil {
		return err
	}
	return &UnknownName{Kind: string(kind), Given: name, Near: domain.Near(name, known)}
}

// CheckMeasure is CheckMetric where a size can stand too: on an axis, in a limit and in an order.
func (n *Names) CheckMeasure(name string, ofEvals bool) error {
	if metric.IsSize(name) {
		return nil
	}
	return n.CheckMetric(name, ofEvals)
}
