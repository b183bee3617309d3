package resolve

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

var ofPointsAlone = []store.Attribute{store.ByOffloadMode, store.ByDataset, store.ByImage, store.ByImageDigest}

// EvalAggregates sums up groups of evals.
func (Root) EvalAggregates(ctx context.Context, filter Filter, groupBy []string, first int, after *string) (*EvalAggregateConnection, error) {
	by := domain.Distinct(append([]store.Attribute{store.ByModel, store.ByTask}, attributesOf(groupBy)...))
	for _, dimension := range by {
		if slices.Contains(ofPointsAlone, dimension) {
			return nil, refusal.New(refusal.BadArgument, "groupBy: evals have no `%s`", dimension)
		}
	}
	return read(ctx, func(r *request) (*EvalAggregateConnection, error) {
		sel, err := r.selection(ctx, filter, reach{evals: true, latest: true})
		if err != nil {
			return nil, err
		}
		groups, err := r.groupsOf(ctx, store.Grouping{Selection: sel, By: by, Members: true})
		if err != nil {
			return nil, err
		}
		ids := membersOf(groups)
		if len(ids) > r.rowsLeft {
			return nil, r.spend(len(ids))
		}
		evals, err := r.evals(ctx, ids)
		if err != nil {
			return nil, err
		}
		key := func(g *store.ResultGroup) string { return shared{by, g.Values}.key() }
		return paged(groups, window{first, after}, key, func(g *store.ResultGroup) *EvalAggregate {
			return sumUpEvals(shared{by, g.Values}, mapped(g.MemberIDs, func(id int64) *Eval { return evals[id] }))
		})
	})
}

// An EvalAggregate is one group of evals, summed up.
type EvalAggregate struct {
	inBatch[*EvalAggregate]
	Count, FailCount int
	Min, Mean, Max   float64
	TypicalSE        *float64

	shared shared
}

func sumUpEvals(s shared, evals []*Eval) *EvalAggregate {
	a := &EvalAggregate{Count: len(evals), shared: s}
	var scores, standardErrors []float64
	for _, e := range evals {
		scores = append(scores, e.Score)
		if e.SE != nil {
			standardErrors = append(standardErrors, *e.SE)
		}
		if e.Gate == "fail" {
			a.FailCount++
		}
	}
	a.Min, a.Mean, a.Max = slices.Min(scores), mean(scores), slices.Max(scores)
	if standardErrors != nil {
		a.TypicalSE = new(mean(standardErrors))
	}
	return a
}

// mean adds in ascending order, so that its last digits do not depend on the order of storing.
func mean(values []float64) (sum float64) {
	for _, value := range slices.Sorted(slices.Values(values)) {
		sum += value
	}
	return sum / float64(len(values))
}

// Group is what its evals share.
func (a *EvalAggregate) Group(ctx context.Context) (*Group, error) {
	return child(ctx, a, func(a *EvalAggregate) *Group { return newGroup(a.shared) })
}
