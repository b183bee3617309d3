package store

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// A footprint is where a run stands in the history of its curves.
type footprint struct {
	runID    int64
	day      pgtype.Date
	rankedAt pgtype.Timestamptz
	curveIDs []int64 // ascending
}

// footprintOf reads a run's footprint from what is stored. run may be nil.
func (tx *Tx) footprintOf(ctx context.Context, run *domain.Run) (footprint, error) {
	if run == nil || run.Status != domain.Official {
		return footprint{}, nil
	}
	f := footprint{runID: run.RunID}
	err := tx.tx.QueryRow(ctx, `
		SELECT max(day), max(ranked_at), array_agg(curve_id ORDER BY curve_id)
		FROM published_curves WHERE run_id = $1 AND until IS NULL`, run.RunID).Scan(&f.day, &f.rankedAt, &f.curveIDs)
	return f, wrap(err, "reading the curves of run %d", run.RunID)
}

// updateBlips flags the runs around one that has just been replaced: where it stood before, and where it stands.
func (tx *Tx) updateBlips(ctx context.Context, before footprint, run *domain.Run) error {
	after, err := tx.footprintOf(ctx, run)
	if err != nil {
		return err
	}
	stayed := before.day.Time.Equal(after.day.Time) && before.rankedAt.Time.Equal(after.rankedAt.Time) && slices.Equal(before.curveIDs, after.curveIDs)
	if !stayed {
		if err := tx.flagBlipsAround(ctx, before); err != nil {
			return err
		}
	}
	return tx.flagBlipsAround(ctx, after)
}

// flagBlipsAround reads a fixed number of runs on each side, so its cost does not grow with a curve's history.
func (tx *Tx) flagBlipsAround(ctx context.Context, f footprint) error {
	if len(f.curveIDs) == 0 {
		return nil
	}
	type neighbour struct {
		curveLayer
		earlier bool
	}
	const side = `SELECT * FROM published_curves pc WHERE pc.curve_id = curve.id AND pc.until IS NULL AND (` + oldestFirst + `)`
	neighbours, err := collect(ctx, &tx.Snapshot, func(n *neighbour) []any { return append(n.fields(), &n.earlier) }, `
		SELECT `+layerColumns.of("pc")+`, (`+oldestFirst+`) < ($2, $3, $4)
		FROM unnest($1::bigint[]) curve (id), LATERAL (
			(`+side+` < ($2::date, $3::timestamptz, $4::bigint) ORDER BY `+newestFirst+` LIMIT $5)
			UNION ALL
			(`+side+` >= ($2, $3, $4) ORDER BY `+oldestFirst+` LIMIT $5 + 1)) pc
		ORDER BY `+oldestFirst, f.curveIDs, f.day, f.rankedAt, f.runID, analysis.BlipRunsBefore+analysis.BlipRunsAfter)
	if err != nil {
		return wrap(err, "listing the runs around run %d", f.runID)
	}
	curves, place := map[int64][]*curveLayer{}, map[int64]int{}
	for _, n := range neighbours {
		curves[n.curveID] = append(curves[n.curveID], &n.curveLayer)
		if n.earlier {
			place[n.curveID]++
		}
	}
	layers := mapped(neighbours, func(n *neighbour) *curveLayer { return &n.curveLayer })
	err = fillLayers(ctx, layers, tx.briefRows)
	if errors.Is(err, errBrokenLayer) { // A neighbour's damaged copy must not stop the writes that mend it.
		err = fillLayers(ctx, layers, tx.layerRows)
	}
	if err != nil {
		return err
	}
	var affected []*curveLayer
	blips := map[int64]domain.Flag{}
	for id, layers := range curves {
		from := max(0, place[id]-analysis.BlipRunsAfter)
		to := min(len(layers), place[id]+analysis.BlipRunsBefore+1)
		affected = append(affected, layers[from:to]...)
		for key, series := range seriesOf(layers) {
			for i := from; i < to; i++ {
				if flag, found := analysis.BlipAt(series.throughputs, i, key.conc); found {
					blips[series.pointIDs[i]] = flag
				}
			}
		}
	}
	return tx.replaceBlips(ctx, affected, blips)
}

// A seriesKey names one point of a curve through time. Like the matching of
// lines it disregards image, fingerprint and config key, which all change.
type seriesKey struct {
	shape, conc int
}

// A series is one point in each layer of its curve. Its throughput is 0 where a layer has no single one.
type series struct {
	pointIDs    []int64
	throughputs []float64
}

func seriesOf(layers []*curveLayer) map[seriesKey]series {
	all := map[seriesKey]series{}
	var shapes domain.ShapeNumbers
	throughput := domain.MetricFinder{Name: domain.Throughput}
	for i, layer := range layers {
		for _, p := range layer.points {
			key := seriesKey{shape: shapes.Of(p), conc: p.Conc}
			s, found := all[key]
			if !found {
				s = series{pointIDs: make([]int64, len(layers)), throughputs: make([]float64, len(layers))}
				all[key] = s
			}
			if s.pointIDs[i] == 0 {
				s.pointIDs[i] = p.ID
				s.throughputs[i], _ = throughput.In(p.Metrics)
			} else {
				s.throughputs[i] = 0
			}
		}
	}
	return all
}

// replaceBlips makes blips, by point id, the only ones in these layers. It writes
// only what differs, and by id, so that no plan can come to scan all points.
func (tx *Tx) replaceBlips(ctx context.Context, layers []*curveLayer, blips map[int64]domain.Flag) error {
	stored, err := tx.storedBlips(ctx, layers)
	if err != nil {
		return err
	}
	const otherFlags = `coalesce(jsonb_path_query_array(flags, '$[*] ? (@.kind != "blip")'), '[]')`
	batch := &pgx.Batch{}
	for id := range stored {
		if _, stays := blips[id]; !stays {
			batch.Queue(`UPDATE points SET flags = nullif(`+otherFlags+`, '[]') WHERE id = $1`, id)
		}
	}
	for id, blip := range blips {
		if blip != stored[id] {
			batch.Queue(`UPDATE points SET flags = `+otherFlags+` || $2::jsonb WHERE id = $1`, id, blip)
		}
	}
	if batch.Len() == 0 {
		return nil
	}
	return wrap(tx.tx.SendBatch(ctx, batch).Close(), "storing blips")
}

func (tx *Tx) storedBlips(ctx context.Context, layers []*curveLayer) (map[int64]domain.Flag, error) {
	type row struct {
		id   int64
		blip domain.Flag
	}
	rows, err := collect(ctx, &tx.Snapshot, func(r *row) []any { return []any{&r.id, &r.blip} }, `
		SELECT p.id, jsonb_path_query(p.flags, '$[*] ? (@.kind == "blip")')
		FROM unnest($1::bigint[], $2::bigint[]) pc (run_id, curve_id), LATERAL (
			SELECT id, flags FROM points WHERE run_id = pc.run_id AND curve_id = pc.curve_id AND flags IS NOT NULL OFFSET 0) p`,
		mapped(layers, func(l *curveLayer) int64 { return l.runID }), mapped(layers, func(l *curveLayer) int64 { return l.curveID }))
	blips := make(map[int64]domain.Flag, len(rows))
	for _, r := range rows {
		blips[r.id] = r.blip
	}
	return blips, wrap(err, "reading blips")
}
