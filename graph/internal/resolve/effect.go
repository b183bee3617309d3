package resolve

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/store"
)

var factors = []string{"hardware", "framework", "precision", "spec_method", "disagg", "offload_mode"}

// level spells a factor's value as groups have it.
func level(n *query.Names, factor store.Attribute, argument, given string) (string, error) {
	only := map[store.Attribute][]string{store.ByDisagg: {"false", "true"}, store.ByOffloadMode: {"off", "on"}}[factor]
	keys, err := n.Resolve(factor, []string{given})
	if err != nil {
		return "", err
	}
	if !among(only, keys[0]) {
		return "", refusal.New(refusal.BadArgument, "%s: %s is %s, not %q", argument, factor, strings.Join(only, " or "), given)
	}
	return keys[0], nil
}

// Effects compares the frontiers that differ in one factor.
func (Root) Effects(ctx context.Context, factor, from, to string, ignoring []string, filter Filter, axes Axes, first int, after *string) (*EffectConnection, error) {
	return read(ctx, func(r *request) (*EffectConnection, error) {
		n, err := r.names(ctx)
		if err != nil {
			return nil, err
		}
		before, fromErr := level(n, store.Attribute(factor), "from", from)
		changed, toErr := level(n, store.Attribute(factor), "to", to)
		if err := cmp.Or(fromErr, toErr); err != nil {
			return nil, err
		}
		if before == changed {
			return nil, refusal.New(refusal.BadArgument, "`from` and `to` are both %s", before)
		}
		equal := kept(factors, func(name string) bool { return name != factor && !slices.Contains(ignoring, name) })
		frontiers, err := r.frontiers(ctx, filter, axes, append(equal, string(store.ByDataset), factor))
		if err != nil {
			return nil, err
		}
		return paged(pairUp(frontiers, before, changed), window{first, after}, func(e *Effect) string { return e.shared.key() }, (*Effect).measured)
	})
}

// pairUp finds the frontiers that differ only in their last dimension, and have these values there.
func pairUp(frontiers []*Frontier, from, to string) (effects []*Effect) {
	split := func(f *Frontier) (rest shared, level string) {
		last := len(f.shared.by) - 1
		return f.shared.first(last), orZero(f.shared.values[last])
	}
	changed := map[string]*Frontier{}
	for _, f := range frontiers {
		if rest, level := split(f); level == to {
			changed[rest.key()] = f
		}
	}
	for _, f := range frontiers {
		if rest, level := split(f); level == from && changed[rest.key()] != nil {
			effects = append(effects, &Effect{shared: rest, before: f, after: changed[rest.key()]})
		}
	}
	return effects
}

// An Effect is what one setting changes.
type Effect struct {
	inBatch[*Effect]
	Frontier *FrontierChange
	Matched  *Change

	shared        shared
	before, after *Frontier
	matches       [][2]analysis.XY
}

// A Change is how a metric differs over pairs of points.
type Change struct {
	analysis.Summary
	PairCount int
}

// A FrontierChange is how two frontiers differ.
type FrontierChange struct {
	analysis.Summary
	Overlap      []float64
	Interpolated bool
}

func (e *Effect) measured() *Effect {
	if change := analysis.CompareFrontiers(e.before.drawn.Best, e.after.drawn.Best); change.Points > 0 {
		e.Frontier = &FrontierChange{change.Summary, []float64{change.From, change.To}, true}
	}
	before, after := e.before.bySetup(), e.after.bySetup()
	for _, xy := range e.before.drawn.All {
		if s := e.before.setupOf(xy); len(before[s]) == 1 && len(after[s]) == 1 && xy.Y > 0 && after[s][0].Y > 0 {
			e.matches = append(e.matches, [2]analysis.XY{xy, after[s][0]})
		}
	}
	pairs := mapped(e.matches, func(m [2]analysis.XY) analysis.Pair { return analysis.Pair{Baseline: m[0].Y, New: m[1].Y} })
	if summary := analysis.Summarize(pairs, analysis.Band{}); summary.Points > 0 {
		e.Matched = &Change{summary, summary.Points}
	}
	return e
}

type setup struct {
	domain.Topology
	conc int
}

func (f *Frontier) setupOf(xy analysis.XY) setup {
	p := f.drawn.Points[xy.Index]
	return setup{p.Config.Topology, p.Conc}
}

func (f *Frontier) bySetup() map[setup][]analysis.XY { return grouped(f.drawn.All, f.setupOf) }

// Group is what both sides share.
func (e *Effect) Group(ctx context.Context) (*Group, error) {
	return child(ctx, e, func(e *Effect) *Group { return newGroup(e.shared) })
}

// From is the frontier before.
func (e *Effect) From(ctx context.Context) (*Frontier, error) {
	return child(ctx, e, func(e *Effect) *Frontier { return e.before.copy() })
}

// To is the frontier after.
func (e *Effect) To(ctx context.Context) (*Frontier, error) {
	return child(ctx, e, func(e *Effect) *Frontier { return e.after.copy() })
}

// Pairs lists the matched points.
func (e *Effect) Pairs(ctx context.Context) ([]*Pair, error) {
	return children(ctx, e, func(e *Effect) []*Pair {
		return mapped(e.matches, func(m [2]analysis.XY) *Pair {
			_, deltaPct := analysis.ComparePoint(m[0].Y, m[1].Y, analysis.Band{})
			return &Pair{Conc: e.before.setupOf(m[0]).conc, DeltaPct: deltaPct, effect: e, match: m}
		})
	})
}

// A Pair is two points of the same topology and concurrency.
type Pair struct {
	inBatch[*Pair]
	Conc     int
	DeltaPct float64

	effect *Effect
	match  [2]analysis.XY
}

// From is the point before.
func (p *Pair) From(ctx context.Context) (*FrontierPoint, error) {
	return child(ctx, p, func(p *Pair) *FrontierPoint { return p.effect.before.pointAt(p.match[0]) })
}

// To is the point after.
func (p *Pair) To(ctx context.Context) (*FrontierPoint, error) {
	return child(ctx, p, func(p *Pair) *FrontierPoint { return p.effect.after.pointAt(p.match[1]) })
}
