package recipe

import (
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// The producer checks accuracy on this workload, from this concurrency up.
var evalWorkload = domain.Workload{ISL: 8192, OSL: 1024}

const minEvalConc = 16

// A PlannedEval is a group of points of which the producer checks at least one for accuracy.
// Which ones it picks has changed over time, so a plan does not say.
type PlannedEval struct {
	// Label names the first line of the group.
	Label string

	group evalGroup
	entry *entry // set when this very topology is to be checked
}

type evalGroup struct {
	family
	specMethod            string
	prefillDPA, decodeDPA bool
}

func (plan *Plan) addEvals(change domain.ChangelogEntry, points []PlannedPoint) {
	if change.AppendOnly { // Its evals belong to the run that it extends.
		return
	}
	planned := map[PlannedEval]bool{}
	for _, e := range plan.Evals {
		e.Label = ""
		planned[e] = true
	}
	for _, p := range points {
		t := p.entry.topology()
		if p.Workload != evalWorkload || p.Conc < minEvalConc || p.family.multinode && max(t.Prefill.EP, 1) < change.EvalMinPrefillEP {
			continue
		}
		e := PlannedEval{group: evalGroup{p.family, p.entry.specMethod(), t.Prefill.DPAttention, t.Decode.DPAttention}}
		if change.AllEvals {
			e.entry = p.entry
		}
		if !planned[e] {
			planned[e] = true
			e.Label = p.Line()
			plan.Evals = append(plan.Evals, e)
		}
	}
}

// MissingEvals returns the planned evals that have no result.
func (plan *Plan) MissingEvals(evals []*domain.Eval) []PlannedEval {
	groups := map[evalGroup][]*domain.Eval{}
	for _, e := range evals {
		c := &e.Config
		group := evalGroup{familyOf(c), c.SpecMethod, c.Prefill.DPAttention, c.Decode.DPAttention}
		if e.Workload == evalWorkload {
			groups[group] = append(groups[group], e)
		}
	}
	return slices.DeleteFunc(slices.Clone(plan.Evals), func(planned PlannedEval) bool {
		return slices.ContainsFunc(groups[planned.group], func(e *domain.Eval) bool {
			return planned.entry == nil || planned.entry.hasTopology(e.Config.Topology)
		})
	})
}
