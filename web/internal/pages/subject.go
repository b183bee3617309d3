package pages

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	reads "github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/store"
)

// A subject is the model and workload whose frontiers are shown, with links to the others that are published.
type subject struct {
	Model             string // its display name
	Workload          domain.Workload
	Models, Workloads []tab

	names  *catalog.Catalog
	models []string
	curves []domain.Curve
}

// workloadParameters are how the API names a workload.
var workloadParameters = []string{"benchmark_type", "isl", "osl"}

// chooseSubject takes, of what the address leaves open, that with the most curves.
func (r *request) chooseSubject(ctx context.Context, standings []domain.Standing) (s *subject, err error) {
	q, s := r.Query, &subject{}
	if s.names, err = r.snapshot.Catalog(ctx); err != nil {
		return nil, err
	}
	for _, standing := range standings {
		s.curves = append(s.curves, standing.Curve)
	}
	modelOf, workloadOf := func(c domain.Curve) string { return c.Model }, func(c domain.Curve) string { return c.Workload.Label() }
	models := distinct(s.curves, modelOf)
	model := cmp.Or(q.Get("model"), commonest(s.curves, modelOf))
	s.models = reads.Spell(s.names, store.ByModel, model)
	if s.curves = slices.DeleteFunc(s.curves, func(c domain.Curve) bool { return !slices.Contains(s.models, c.Model) }); len(s.curves) == 0 {
		return nil, domain.NotFoundf("model: nothing is published for %q, only for %s", model, strings.Join(models, ", "))
	}
	s.Model = nameIn(s.names.Models, s.models[0])
	plain := q.Without("hardware", "framework", "precision").Without(workloadParameters...)
	for _, key := range models {
		s.Models = append(s.Models, tab{link{key, plain.with("model", key).Without("workload").String()}, slices.Contains(s.models, key)})
	}

	workloads := distinct(s.curves, workloadOf)
	s.curves = slices.DeleteFunc(s.curves, func(c domain.Curve) bool { return !q.fits(c.Workload) })
	if len(s.curves) == 0 {
		return nil, domain.NotFoundf("workload: nothing is published for %s at that workload, only at %s", model, strings.Join(workloads, ", "))
	}
	workload := commonest(s.curves, workloadOf)
	s.curves = slices.DeleteFunc(s.curves, func(c domain.Curve) bool { return workloadOf(c) != workload })
	s.Workload = s.curves[0].Workload
	for _, label := range workloads {
		s.Workloads = append(s.Workloads, tab{link{label, plain.with("model", model, "workload", label).String()}, label == workload})
	}
	// Forms and links then keep to this subject, even once another has more curves.
	r.Query = q.Without(workloadParameters...).with("model", model, "workload", workload)
	return s, nil
}

// fits reports whether the address allows a workload, in the pages' spelling and in the API's.
func (q query) fits(w domain.Workload) bool {
	values := map[string]string{"workload": w.Label(), "benchmark_type": w.BenchmarkType(), "isl": strconv.Itoa(w.ISL), "osl": strconv.Itoa(w.OSL)}
	for name, value := range values {
		if q.Get(name) != "" && !q.picks(name, value) {
			return false
		}
	}
	return true
}

// commonest needs at least one item.
func commonest[T any](items []T, keyOf func(T) string) string {
	return keyOf(slices.MaxFunc(groupBy(items, keyOf), func(a, b []T) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(keyOf(a[0]), keyOf(b[0])))
	})[0])
}

// nameIn returns a key's display name.
func nameIn(entries []catalog.Entry, key string) string {
	if i := slices.IndexFunc(entries, func(e catalog.Entry) bool { return e.Key == key }); i >= 0 {
		return cmp.Or(entries[i].Name, key)
	}
	return key
}
