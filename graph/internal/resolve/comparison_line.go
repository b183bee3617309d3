package resolve

import (
	"context"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
)

// A LineComparison is one line against its baseline.
type LineComparison struct {
	inBatch[*LineComparison]
	review.LineComparison
}

// Image is the new side's image.
func (l *LineComparison) Image(ctx context.Context) (*Image, error) {
	return link(ctx, l, func(l *LineComparison) domain.Image { return imageNamed(l.LineComparison.Image) }, newImage)
}

// BaselineImage is the baseline's.
func (l *LineComparison) BaselineImage(ctx context.Context) (*Image, error) {
	return link(ctx, l, func(l *LineComparison) domain.Image { return imageNamed(l.LineComparison.BaselineImage) }, newImage)
}

// A Movement is how one metric moved along a line.
type Movement struct {
	Name string
	review.Movement
}

// Latencies lists the median latencies, or the means.
func (l *LineComparison) Latencies() []*Movement { return movementsOf(l.LineComparison.Latencies) }

// Tails lists the high percentiles of the latencies.
func (l *LineComparison) Tails() []*Movement { return movementsOf(l.LineComparison.Tails) }

func movementsOf(byName map[string]review.Movement) []*Movement {
	return mapped(slices.Sorted(maps.Keys(byName)), func(name string) *Movement { return &Movement{name, byName[name]} })
}

// Points lists its concurrencies.
func (l *LineComparison) Points(ctx context.Context) ([]*PointComparison, error) {
	return children(ctx, l, func(l *LineComparison) []*PointComparison {
		return mapped(l.LineComparison.Points, func(p review.PointComparison) *PointComparison { return &PointComparison{PointComparison: p} })
	})
}

// A PointComparison is one concurrency of a line.
type PointComparison struct {
	inBatch[*PointComparison]
	review.PointComparison
}

func (p *PointComparison) newNumber() int64      { return numberOf(p.ID) }
func (p *PointComparison) baselineNumber() int64 { return numberOf(p.BaselineID) }

// Flags lists the new point's flags.
func (p *PointComparison) Flags(ctx context.Context) ([]*Flag, error) {
	return children(ctx, p, func(p *PointComparison) []*Flag { return flagsOf(p.newNumber(), p.PointComparison.Flags) })
}

// BaselineFlags lists the baseline point's.
func (p *PointComparison) BaselineFlags(ctx context.Context) ([]*Flag, error) {
	return children(ctx, p, func(p *PointComparison) []*Flag { return flagsOf(p.baselineNumber(), p.PointComparison.BaselineFlags) })
}

// Point is the new point.
func (p *PointComparison) Point(ctx context.Context) (*Point, error) {
	return load(ctx, p, (*PointComparison).newNumber, (*request).points)
}

// BaselinePoint is the baseline point.
func (p *PointComparison) BaselinePoint(ctx context.Context) (*Point, error) {
	return load(ctx, p, (*PointComparison).baselineNumber, (*request).points)
}

// A MetricChange is one metric before and after.
type MetricChange struct {
	Name string
	review.MetricChange
	Reason *string
}

// Metric is one of them.
func (p *PointComparison) Metric(name string) *MetricChange {
	change, compared := p.PointComparison.Metrics[name]
	if !compared {
		return nil
	}
	return &MetricChange{name, change, view.Optional(change.Reason)}
}

// Metrics lists them.
func (p *PointComparison) Metrics(names []string) []*MetricChange {
	compared := slices.Sorted(maps.Keys(p.PointComparison.Metrics))
	return mapped(kept(compared, func(name string) bool { return among(names, name) }), p.Metric)
}
