package resolve

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// A Point is one benchmark measurement.
type Point struct {
	inBatch[*Point]
	Result
	ConfigKeySource            string
	ConfigKeyCandidates        []string
	OffloadMode, Runner        string
	Conc                       int
	Dataset, RecipeFingerprint *string

	stored *domain.Point
}

func newPoint(p *domain.Point) *Point {
	return &Point{Result: resultOf(&p.Result), ConfigKeySource: p.Key.Source, ConfigKeyCandidates: p.Key.Candidates,
		OffloadMode: p.OffloadMode, Runner: p.Runner, Conc: p.Conc, Dataset: view.Optional(p.Dataset), RecipeFingerprint: view.Optional(p.Fingerprint), stored: p}
}

var pointKind = resultKind[*Point]{present: inOrder((*request).points)}

func (r *request) points(ctx context.Context, ids []int64) (map[int64]*Point, error) {
	points, err := r.pointsByID(ctx, ids)
	return presentAll(points, newPoint), err
}

// A Setting is a text among a point's metrics.
type Setting struct{ Name, Value string }

// Settings lists those texts.
func (p *Point) Settings() []*Setting {
	labels := p.stored.Metrics.Labels
	return mapped(slices.Sorted(maps.Keys(labels)), func(name string) *Setting { return &Setting{name, labels[name]} })
}

// Cost prices its throughput.
func (p *Point) Cost(ctx context.Context, tier string, prices []*Price) (*Cost, error) {
	return costOf(ctx, published.RatesOf(p.stored), p.stored.Throughput(), tier, prices)
}

// TokensPerSecondPerMegawatt is its throughput for the power that it needs.
func (p *Point) TokensPerSecondPerMegawatt(ctx context.Context) (*float64, error) {
	return perMegawatt(ctx, published.RatesOf(p.stored))
}

// Flags lists what is suspect about it.
func (p *Point) Flags(ctx context.Context) ([]*Flag, error) {
	return children(ctx, p, func(p *Point) []*Flag { return flagsOf(p.stored.ID, p.stored.Flags) })
}

// Current says whether it is published now.
func (p *Point) Current(ctx context.Context) (bool, error) {
	return load(ctx, p, func(p *Point) *domain.Point { return p.stored }, func(r *request, ctx context.Context, points []*domain.Point) (map[*domain.Point]bool, error) {
		edition, err := r.snapshot.Edition(ctx, store.CurveSet{Curves: domain.Distinct(mapped(points, (*domain.Point).Curve))}, time.Time{})
		if err != nil {
			return nil, err
		}
		current := map[*domain.Point]bool{}
		for _, p := range points {
			current[p] = edition.Has(p)
		}
		return current, nil
	})
}

// Run is the run that measured it.
func (p *Point) Run(ctx context.Context) (*Run, error) {
	return link(ctx, p, func(p *Point) *domain.Run { return p.stored.Run }, newRun)
}

// Attempt is the attempt that uploaded it.
func (p *Point) Attempt(ctx context.Context) (*Attempt, error) {
	attempts, err := load(ctx, p, func(p *Point) int64 { return p.stored.Run.RunID }, (*request).attempts)
	if i := slices.IndexFunc(attempts, func(a *Attempt) bool { return a.Number == p.Source.Attempt }); i >= 0 {
		return attempts[i], nil
	}
	return nil, err
}

// Image is what it ran.
func (p *Point) Image(ctx context.Context) (*Image, error) {
	return link(ctx, p, func(p *Point) domain.Image { return p.stored.Image }, newImage)
}

// Config is what was measured.
func (p *Point) Config(ctx context.Context) (*Config, error) {
	return link(ctx, p, func(p *Point) domain.Config { return p.stored.Config }, newConfig)
}

// Curve is the curve that it lies on.
func (p *Point) Curve(ctx context.Context) (*Curve, error) {
	return link(ctx, p, func(p *Point) domain.Curve { return p.stored.Curve() }, newCurve)
}

// Line is the line that it is part of.
func (p *Point) Line(ctx context.Context) (*Line, error) {
	return load(ctx, p, func(p *Point) lineKey { return lineKeyOf(p.stored) }, (*request).lines)
}

// Evals lists the evals of its deployment.
func (p *Point) Evals(ctx context.Context) ([]*Eval, error) {
	return load(ctx, p, func(p *Point) deployment { return deploymentOf(&p.stored.Result, p.stored.Curve()) }, (*request).evalsOn)
}

// A Flag is one doubt about a point.
type Flag struct {
	inBatch[*Flag]
	domain.Flag
	Ratio       *float64
	ImpliedGPUs *int

	pointID int64
}

func flagsOf(pointID int64, flags []domain.Flag) []*Flag {
	return mapped(flags, func(f domain.Flag) *Flag {
		return &Flag{Flag: f, Ratio: view.Optional(f.Ratio), ImpliedGPUs: view.Optional(f.ImpliedGPUs), pointID: pointID}
	})
}

func (r *request) flags(ctx context.Context, items []store.ListItem) ([]*Flag, error) {
	points, err := r.pointsByID(ctx, idsOf(items))
	if err != nil {
		return nil, err
	}
	return together(items, func(item store.ListItem) *Flag { return flagsOf(item.ID, points[item.ID].Flags)[item.Part] }), nil
}

// Point is the flagged point.
func (f *Flag) Point(ctx context.Context) (*Point, error) {
	return load(ctx, f, func(f *Flag) int64 { return f.pointID }, (*request).points)
}
