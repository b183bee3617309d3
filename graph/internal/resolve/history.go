package resolve

import (
	"context"
	"fmt"
	"strings"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/published"
)

// History follows a metric of one config key.
func (Root) History(ctx context.Context, configKey, metric string, conc, isl, osl *int, from, to *string, first int, after *string) (*SeriesConnection, error) {
	filter := parametersOf(Filter{"configKey": &configKey, "conc": conc, "isl": isl, "osl": osl, "from": from, "to": to})
	for _, size := range []*int{conc, isl, osl} {
		if size != nil && *size < 1 {
			return nil, refusal.New(refusal.BadArgument, "conc, isl and osl must be 1 or more, not %d", *size)
		}
	}
	return read(ctx, func(r *request) (*SeriesConnection, error) {
		n, err := r.names(ctx)
		if err == nil {
			err = n.CheckMetric(strings.TrimSpace(metric), false)
		}
		if err != nil {
			return nil, err
		}
		history, err := published.History(ctx, r.snapshot, filter, metric)
		if err != nil {
			return nil, err
		}
		for _, s := range history.Series {
			if err := r.spend(len(s.Values)); err != nil {
				return nil, err
			}
		}
		key := func(s published.Series) string { return fmt.Sprint(s.CurveLabel, s.Label, s.Topology, s.GPUs, s.Conc) }
		return paged(history.Series, window{first, after}, key, func(s published.Series) *Series {
			return &Series{Label: s.Label, Topology: s.Topology, GPUs: s.GPUs, Conc: s.Conc, Band: s.Band, found: s}
		})
	})
}

// A Series is one topology and concurrency through time.
type Series struct {
	inBatch[*Series]
	Label      string
	Topology   Topology
	GPUs, Conc int
	Band       float64

	found published.Series
}

// Curve is the curve that it lies on.
func (s *Series) Curve(ctx context.Context) (*Curve, error) {
	return link(ctx, s, func(s *Series) domain.Curve { return curveNamed(s.found.Curve) }, newCurve)
}

// Values lists its measurements.
func (s *Series) Values(ctx context.Context) ([]*SeriesValue, error) {
	return children(ctx, s, func(s *Series) []*SeriesValue { return mapped(s.found.Values, newSeriesValue) })
}

// Changes lists its change points.
func (s *Series) Changes(ctx context.Context) ([]*ChangePoint, error) {
	return children(ctx, s, func(s *Series) []*ChangePoint {
		return mapped(s.found.Changes, func(c published.Change) *ChangePoint {
			return &ChangePoint{Kind: c.Kind, Reason: c.Reason, Verdict: c.Verdict, Level: c.Level, ChangePct: c.ChangePct, found: c}
		})
	})
}

// A SeriesValue is one run's measurement.
type SeriesValue struct {
	inBatch[*SeriesValue]
	Date         string
	Value        float64
	PR           *int
	ImageChanged bool

	found published.Value
}

func newSeriesValue(v published.Value) *SeriesValue {
	return &SeriesValue{Date: v.Run.Date, Value: v.Value, PR: v.PR, ImageChanged: v.ImageChanged, found: v}
}

// Image is what it ran.
func (v *SeriesValue) Image(ctx context.Context) (*Image, error) {
	return link(ctx, v, func(v *SeriesValue) domain.Image { return imageNamed(v.found.Image) }, newImage)
}

// Run is the run that measured it.
func (v *SeriesValue) Run(ctx context.Context) (*Run, error) {
	return load(ctx, v, func(v *SeriesValue) int64 { return numberOf(&v.found.Run.ID) }, (*request).runs)
}

// Point is the measurement.
func (v *SeriesValue) Point(ctx context.Context) (*Point, error) {
	return load(ctx, v, func(v *SeriesValue) int64 { return numberOf(&v.found.PointID) }, (*request).points)
}

// A ChangePoint is a value that leaves the level of those before it.
type ChangePoint struct {
	inBatch[*ChangePoint]
	Kind, Reason     string
	Verdict          analysis.Verdict
	Level, ChangePct float64

	found published.Change
}

// PreviousImage is the image of the value before.
func (c *ChangePoint) PreviousImage(ctx context.Context) (*Image, error) {
	return link(ctx, c, func(c *ChangePoint) domain.Image { return imageNamed(c.found.PreviousImage) }, newImage)
}

// At is the value.
func (c *ChangePoint) At(ctx context.Context) (*SeriesValue, error) {
	return child(ctx, c, func(c *ChangePoint) *SeriesValue { return newSeriesValue(c.found.Value) })
}
