package resolve

import (
	"context"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/query/view"
)

// A Reading is a frontier's value at some x.
type Reading struct {
	inBatch[*Reading]
	*published.Reading
	of *Frontier
}

// Note says how the value was found.
func (r *Reading) Note() string { return r.Reason }

// Basis says which GPUs its rates count.
func (r *Reading) Basis() *string { return r.of.Basis() }

// Hardware is the one that gives the value.
func (r *Reading) Hardware() *string { return view.Optional(r.Rates.Hardware) }

// Group is what the frontier's points share.
func (r *Reading) Group(ctx context.Context) (*Group, error) {
	return child(ctx, r, func(r *Reading) *Group { return newGroup(r.of.shared) })
}

// Evidence lists the points that it rests on.
func (r *Reading) Evidence(ctx context.Context) ([]*FrontierPoint, error) {
	return children(ctx, r, func(r *Reading) []*FrontierPoint { return mapped(r.Around, r.of.pointAt) })
}

// Cost prices the value.
func (r *Reading) Cost(ctx context.Context, tier string, prices []*Price) (*Cost, error) {
	if y := r.of.drawn.Y; !metric.Of(y).IsRatePerGPU() {
		return nil, refusal.New(refusal.BadArgument, "`cost` needs a y metric in %s, such as %s, and not %s", metric.Of(domain.Throughput).StoredUnit, domain.Throughput, y)
	}
	return costOf(ctx, r.Rates, orZero(r.Figure()), tier, prices)
}

// TokensPerSecondPerMegawatt is the throughput here for the power that it needs.
func (r *Reading) TokensPerSecondPerMegawatt(ctx context.Context) (*float64, error) {
	return perMegawatt(ctx, r.Rates)
}
