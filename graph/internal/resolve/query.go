package resolve

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// Root resolves the fields of Query.
type Root struct{}

// Run finds one run.
func (Root) Run(ctx context.Context, id string) (*Run, error) {
	runID, err := parsed("id", id, parseRunID)
	if err != nil {
		return nil, err
	}
	return read(ctx, func(r *request) (*Run, error) {
		run, err := r.snapshot.Run(ctx, runID)
		if err != nil {
			return nil, r.snapshot.ExplainAbsence(ctx, runID, err)
		}
		return join(newBatch[*Run](), newRun(run)), nil
	})
}

// Runs lists runs.
func (Root) Runs(ctx context.Context, filter Filter, direction string, first int, after *string) (*RunConnection, error) {
	return read(ctx, func(r *request) (*RunConnection, error) {
		sel, err := parametersOf(filter).Runs()
		return connections(ctx, r, sel.Listing(direction == ascending), window{first, after}, inOrder((*request).runs))(""), err
	})
}

// Changelog lists changelog entries.
func (Root) Changelog(ctx context.Context, filter Filter, first int, after *string) (*ChangelogEntryConnection, error) {
	return read(ctx, func(r *request) (*ChangelogEntryConnection, error) {
		sel, err := parametersOf(filter).Runs()
		return connections(ctx, r, sel.Entries(), window{first, after}, (*request).entries)(""), err
	})
}

// Point finds one point.
func (Root) Point(ctx context.Context, id string) (*Point, error) {
	return findResult(ctx, "point", id, (*request).points)
}

// Eval finds one eval.
func (Root) Eval(ctx context.Context, id string) (*Eval, error) {
	return findResult(ctx, "eval", id, (*request).evals)
}

func findResult[T any](ctx context.Context, kind, id string, fetch fetcher[int64, *T]) (*T, error) {
	number, err := parsed("id", id, parseResultID)
	if err != nil {
		return nil, err
	}
	return read(ctx, func(r *request) (*T, error) {
		found, err := fetch(r, ctx, []int64{number})
		if err == nil && found[number] == nil {
			err = domain.NotFoundf("no %s has the id %d", kind, number)
		}
		return found[number], err
	})
}

// Points lists points.
func (Root) Points(ctx context.Context, filter Filter, orderBy *ResultOrder, first int, after *string) (*PointConnection, error) {
	return listResults(ctx, pointKind, resultList{filter, orderBy, window{first, after}})
}

// Evals lists evals.
func (Root) Evals(ctx context.Context, filter Filter, orderBy *ResultOrder, first int, after *string) (*EvalConnection, error) {
	return listResults(ctx, evalKind, resultList{filter, orderBy, window{first, after}})
}

// Flags lists flags.
func (Root) Flags(ctx context.Context, filter Filter, first int, after *string) (*FlagConnection, error) {
	return read(ctx, func(r *request) (*FlagConnection, error) {
		sel, err := r.selection(ctx, filter, reach{})
		return connections(ctx, r, sel.Flags(), window{first, after}, (*request).flags)(""), err
	})
}

// Curves lists the curves of some points.
func (Root) Curves(ctx context.Context, filter Filter, first int, after *string) (*CurveConnection, error) {
	return read(ctx, func(r *request) (*CurveConnection, error) {
		curves, err := distinctOf(ctx, r, filter, store.ByCurve, (*request).curvesByKey)
		if err != nil {
			return nil, err
		}
		return paged(slices.SortedFunc(maps.Values(curves), domain.Curve.Compare), window{first, after}, curveID, newCurve)
	})
}

// Configs lists the configs of some points.
func (Root) Configs(ctx context.Context, filter Filter, first int, after *string) (*ConfigConnection, error) {
	return read(ctx, func(r *request) (*ConfigConnection, error) {
		configs, err := distinctOf(ctx, r, filter, store.ByConfig, (*request).configsByKey)
		if err != nil {
			return nil, err
		}
		sorted := slices.SortedFunc(maps.Values(configs), func(a, b domain.Config) int { return a.Compare(&b) })
		return paged(sorted, window{first, after}, configID, newConfig)
	})
}

// distinctOf reads the values that some points have of an attribute that is an id.
func distinctOf[V any](ctx context.Context, r *request, filter Filter, by store.Attribute, fetch fetcher[int64, V]) (map[int64]V, error) {
	groups, err := r.groups(ctx, filter, store.Grouping{By: []store.Attribute{by}})
	if err != nil {
		return nil, err
	}
	return fetch(r, ctx, mapped(groups, func(g *store.ResultGroup) int64 { return numberOf(g.Values[0]) }))
}

// Images lists the images of some points.
func (Root) Images(ctx context.Context, filter Filter, first int, after *string) (*ImageConnection, error) {
	return read(ctx, func(r *request) (*ImageConnection, error) {
		groups, err := r.groups(ctx, filter, store.Grouping{By: []store.Attribute{store.ByImageBuild}, Sample: true})
		if err != nil {
			return nil, err
		}
		groups = slices.DeleteFunc(groups, func(g *store.ResultGroup) bool { return g.Values[0] == nil })
		samples, err := r.pointsByID(ctx, mapped(groups, func(g *store.ResultGroup) int64 { return g.SampleID }))
		if err != nil {
			return nil, err
		}
		images := mapped(groups, func(g *store.ResultGroup) domain.Image { return samples[g.SampleID].Image })
		slices.SortFunc(images, func(a, b domain.Image) int { return cmp.Compare(store.BuildKey(a), store.BuildKey(b)) })
		return paged(images, window{first, after}, store.BuildKey, newImage)
	})
}
