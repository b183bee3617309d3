package recipe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// maxPlanned is far above a sweep of every recipe. It bounds the work that a branch's master file can cause.
const maxPlanned = 50_000

// A Plan is the results that a changelog asks of the master files.
type Plan struct {
	Points []PlannedPoint
	Evals  []PlannedEval
	// Unknown lists the changelog's keys and patterns that name no recipe.
	Unknown []string
	// TooLarge marks a plan that was cut short.
	TooLarge bool
}

// A PlannedPoint is one concurrency of one entry of a recipe's search space.
type PlannedPoint struct {
	Recipe   *Recipe
	Workload domain.Workload
	Conc     int

	family family
	entry  *entry
}

// NewPlan expands each entry of the changelog. A point that several entries name is planned once.
func NewPlan(names *catalog.Catalog, recipes []Recipe, changelog *domain.Changelog) *Plan {
	plan := &Plan{}
	planned, budget := map[string]bool{}, maxPlanned
	for _, change := range changelog.Entries {
		var points []PlannedPoint
		for _, r := range plan.named(recipes, change.ConfigKeys) {
			points = append(points, r.points(r.family(names), change.ScenarioTypes)...)
			if len(points) > budget {
				return &Plan{TooLarge: true}
			}
		}
		budget -= len(points)
		for _, p := range points {
			if label := p.Line() + fmt.Sprint(" ", p.Conc); !change.EvalsOnly && !planned[label] {
				planned[label], plan.Points = true, append(plan.Points, p)
			}
		}
		plan.addEvals(change, points)
	}
	return plan
}

// named returns the recipes that the keys stand for, and notes the keys that stand for none.
func (plan *Plan) named(recipes []Recipe, keys []string) (named []*Recipe) {
	taken := map[*Recipe]bool{}
	for _, key := range keys {
		pattern, found := NewPattern(key), false
		for i := range recipes {
			if r := &recipes[i]; pattern.Matches(r.Key) {
				if found = true; !taken[r] {
					taken[r], named = true, append(named, r)
				}
			}
		}
		if !found && !slices.Contains(plan.Unknown, key) {
			plan.Unknown = append(plan.Unknown, key)
		}
	}
	return named
}

func (r *Recipe) points(f family, scenarioTypes []string) (points []PlannedPoint) {
	add := func(s scenario, w domain.Workload) {
		for i := range s.Entries {
			if len(points) > maxPlanned {
				return
			}
			for _, conc := range s.Entries[i].concs() {
				points = append(points, PlannedPoint{Recipe: r, Workload: w, Conc: conc, family: f, entry: &s.Entries[i]})
			}
		}
	}
	if len(scenarioTypes) == 0 || slices.Contains(scenarioTypes, "fixed-seq-len") {
		for _, s := range slices.Concat(r.Scenarios.Fixed, r.OldFixed) {
			add(s, domain.Workload{ISL: s.ISL, OSL: s.OSL})
		}
	}
	if len(scenarioTypes) == 0 || slices.Contains(scenarioTypes, "agentic-coding") {
		for _, s := range r.Scenarios.Agentic {
			add(s, domain.Workload{})
		}
	}
	return points
}

// concs doubles from the start of a range, and includes its end.
func (e *entry) concs() []int {
	if len(e.ConcList) > 0 || e.ConcStart <= 0 || e.ConcEnd < e.ConcStart {
		return e.ConcList
	}
	var concs []int
	for c := e.ConcStart; c > 0 && c < e.ConcEnd; c *= 2 {
		concs = append(concs, c)
	}
	return append(concs, e.ConcEnd)
}

func (e *entry) specMethod() string { return cmp.Or(e.SpecDecoding, "none") }

// Line names everything about the point but its concurrency.
func (p PlannedPoint) Line() string {
	words := []string{p.Recipe.Key, p.Workload.Label(), p.entry.topology().Label()}
	if method := p.entry.specMethod(); method != "none" {
		words = append(words, method)
	}
	if offload := cmp.Or(p.entry.KVOffloading, p.entry.Offloading, "none"); offload != "none" {
		words = append(words, "offload "+offload)
	}
	if p.entry.Backend != "" {
		words = append(words, string(p.entry.Backend))
	}
	return strings.Join(words, " ")
}

// topology is good for a label only: a recipe does not state GPU counts.
func (e *entry) topology() domain.Topology {
	prefill := cmp.Or(e.Prefill, &e.Single)
	if e.Decode == nil || e.Decode.Workers == 0 {
		return domain.Topology{Prefill: prefill.asPool(), Decode: prefill.asPool()}
	}
	return domain.Topology{Prefill: prefill.asPool(), Decode: e.Decode.asPool(), GPUs: 1}
}

func (p *pool) asPool() domain.Pool {
	return domain.Pool{TP: p.TP, EP: p.EP, PP: p.PP, DCP: p.DCP, PCP: p.PCP, DPAttention: p.DPAttention, Workers: p.Workers}
}

// Missing returns the planned points that have no result. A result stands for one point only.
// Those that a run keeps from earlier ones count whatever their key, since keys get renamed, if they ran the recipe's image.
func (plan *Plan) Missing(own, kept []*domain.Point) (missing []PlannedPoint) {
	type slot struct {
		family
		workload domain.Workload
		conc     int
	}
	unused, isKept := map[slot][]*domain.Point{}, map[*domain.Point]bool{}
	for i, p := range slices.Concat(own, kept) {
		s := slot{familyOf(&p.Config), p.Workload, p.Conc}
		unused[s], isKept[p] = append(unused[s], p), i >= len(own)
	}
	for _, planned := range plan.Points {
		s := slot{planned.family, planned.Workload, planned.Conc}
		i := slices.IndexFunc(unused[s], func(p *domain.Point) bool {
			ofRecipe := p.Key.Name == planned.Recipe.Key || slices.Contains(p.Key.Candidates, planned.Recipe.Key)
			if isKept[p] {
				ofRecipe = p.Image.Canonical == domain.ParseImage(planned.Recipe.Image).Canonical
			}
			return ofRecipe && planned.entry.produces(p)
		})
		if i < 0 {
			missing = append(missing, planned)
		} else {
			unused[s] = slices.Delete(unused[s], i, i+1)
		}
	}
	return missing
}

func (e *entry) produces(p *domain.Point) bool {
	return e.specMethod() == p.Config.SpecMethod && e.hasTopology(p.Config.Topology) && e.hasOffload(p.OffloadMode, p.Metrics.Labels)
}
