package store

import (
	"context"
	"time"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// A Cutoff says how much of a curve's history may be seen: what was published at a time, without one run.
type Cutoff struct {
	Curve domain.Curve
	At    time.Time // zero for now
	RunID int64     // At is its creation, if set
}

// Recent returns the points of each curve's newest analysis.HistoryRuns runs at
// its cutoff, run by run and oldest first. They are brief, but have their config keys' names.
func (s *Snapshot) Recent(ctx context.Context, cutoffs []Cutoff) (map[domain.Curve][][]*domain.Point, error) {
	curveIDs := mapped(cutoffs, func(c Cutoff) int64 { return curveID(c.Curve) })
	runIDs := mapped(cutoffs, func(c Cutoff) int64 { return c.RunID })
	times := mapped(cutoffs, func(c Cutoff) time.Time {
		if c.At.IsZero() {
			return endOfTime
		}
		return c.At
	})
	layers, err := collect(ctx, s, (*curveLayer).fields, `
		SELECT `+layerColumns.of("pc")+`
		FROM unnest($1::bigint[], $2::timestamptz[], $3::bigint[]) cutoff (curve_id, at, run_id), LATERAL (
			SELECT * FROM published_curves pc
			WHERE pc.curve_id = cutoff.curve_id AND pc.day <= (cutoff.at AT TIME ZONE 'UTC')::date
			  AND `+stoodAt("pc", "cutoff.at", "cutoff.run_id")+`
			ORDER BY `+newestFirst+` LIMIT $4) pc
		ORDER BY `+oldestFirst, curveIDs, times, runIDs, analysis.HistoryRuns)
	if err != nil {
		return nil, wrap(err, "listing recent runs")
	}
	var oneKey, manyKeys []*curveLayer // Only whole rows tell which point has which key.
	for _, layer := range layers {
		if len(layer.configKeys) == 1 {
			oneKey = append(oneKey, layer)
		} else {
			manyKeys = append(manyKeys, layer)
		}
	}
	if err := fillLayers(ctx, oneKey, s.briefRows); err != nil {
		return nil, err
	}
	if err := fillLayers(ctx, manyKeys, s.layerRows); err != nil {
		return nil, err
	}
	for _, layer := range oneKey {
		for _, p := range layer.points {
			p.Key.Name = layer.configKeys[0]
		}
	}
	recent := map[domain.Curve][][]*domain.Point{}
	for _, layer := range layers {
		if len(layer.points) > 0 {
			curve := layer.points[0].Curve()
			recent[curve] = append(recent[curve], layer.points)
		}
	}
	return recent, nil
}

// oldestFirst is the reverse of newestFirst.
const oldestFirst = `pc.day, pc.ranked_at, pc.run_id`

// A curveLayer is a row of published_curves, and its points once they are read.
type curveLayer struct {
	runID, curveID int64
	attempt        int
	configKeys     []string
	points         []*domain.Point
}

var layerColumns = columnsOf(`run_id, curve_id, attempt, config_keys`)

func (l *curveLayer) fields() []any { return []any{&l.runID, &l.curveID, &l.attempt, &l.configKeys} }

// fillLayers reads the points of layers. No two are of the same run and curve.
func fillLayers(ctx context.Context, layers []*curveLayer, read func(context.Context, string, args) ([]*pointRow, error)) error {
	if len(layers) == 0 {
		return nil
	}
	rows, err := read(ctx, `unnest($1::bigint[], $2::bigint[], $3::integer[]) pc (run_id, curve_id, attempt)`, args{
		mapped(layers, func(l *curveLayer) int64 { return l.runID }),
		mapped(layers, func(l *curveLayer) int64 { return l.curveID }),
		mapped(layers, func(l *curveLayer) int { return l.attempt }),
	})
	if err != nil {
		return err
	}
	byRunAndCurve := make(map[[2]int64]*curveLayer, len(layers))
	for _, layer := range layers {
		byRunAndCurve[[2]int64{layer.runID, layer.curveID}] = layer
	}
	for _, row := range rows {
		layer := byRunAndCurve[[2]int64{row.runID, row.curveID}]
		layer.points = append(layer.points, &row.Point)
	}
	return nil
}
