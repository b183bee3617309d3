package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// spotsAtOnce bounds how many layers are in memory.
const spotsAtOnce = 200

// A spot is where a run stands, or stood, in the history of one curve.
type spot struct {
	curveID, runID int64
	day            pgtype.Date
	rankedAt       pgtype.Timestamptz
}

// noteSpots notes where some runs stand now, for updateBlips.
func (tx *Tx) noteSpots(ctx context.Context, runIDs ...int64) error {
	if len(runIDs) == 0 {
		return nil
	}
	spots, err := collect(ctx, &tx.Snapshot, func(s *spot) []any { return []any{&s.curveID, &s.runID, &s.day, &s.rankedAt} }, `
		SELECT pc.* FROM unnest($1::bigint[]) run (id), LATERAL (
			SELECT curve_id, run_id, day, ranked_at FROM published_curves WHERE run_id = run.id AND until IS NULL OFFSET 0) pc`, runIDs)
	for _, s := range spots {
		tx.spots[*s] = true
	}
	return wrap(err, "reading the curves of runs")
}

// updateBlips ends a write. It flags the runs around those that were replaced: where they stood before, and where they stand.
func (tx *Tx) updateBlips(ctx context.Context) error {
	if err := tx.noteSpots(ctx, keysOf(tx.publishedRuns)...); err != nil {
		return err
	}
	spots := keysOf(tx.spots)
	slices.SortFunc(spots, func(a, b spot) int { return cmp.Compare(a.curveID, b.curveID) }) // Those of a curve share layers.
	for some := range slices.Chunk(spots, spotsAtOnce) {
		if err := tx.flagBlipsAround(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

// A stretch is the layers around a spot, oldest first.
type stretch struct {
	layers  []*curveLayer
	earlier int // how many come before the spot
}

// stretchesAround lists a fixed number of runs on each side, so its cost does not grow with a curve's history.
// It also returns each of their layers once.
func (tx *Tx) stretchesAround(ctx context.Context, spots []spot) ([]stretch, []*curveLayer, error) {
	type neighbour struct {
		curveLayer
		spot    int
		earlier bool
	}
	const (
		side = `SELECT * FROM published_curves pc WHERE pc.curve_id = s.curve_id AND pc.until IS NULL AND (` + oldestFirst + `)`
		here = `(s.day, s.ranked_at, s.run_id)`
	)
	neighbours, err := collectMany(ctx, &tx.Snapshot, func(n *neighbour) []any { return append(n.fields(), &n.spot, &n.earlier) }, `
		SELECT `+layerColumns.of("pc")+`, s.number - 1, (`+oldestFirst+`) < `+here+`
		FROM unnest($1::bigint[], $2::bigint[], $3::date[], $4::timestamptz[]) WITH ORDINALITY s (curve_id, run_id, day, ranked_at, number), LATERAL (
			(`+side+` < `+here+` ORDER BY `+newestFirst+` LIMIT $5)
			UNION ALL
			(`+side+` >= `+here+` ORDER BY `+oldestFirst+` LIMIT $5 + 1)) pc
		ORDER BY `+oldestFirst,
		mapped(spots, func(s spot) int64 { return s.curveID }),
		mapped(spots, func(s spot) int64 { return s.runID }),
		mapped(spots, func(s spot) pgtype.Date { return s.day }),
		mapped(spots, func(s spot) pgtype.Timestamptz { return s.rankedAt }),
		analysis.BlipRunsBefore+analysis.BlipRunsAfter)
	stretches := make([]stretch, len(spots))
	layers := map[[3]int64]*curveLayer{}
	for _, n := range neighbours {
		key := [3]int64{n.runID, n.curveID}
		layers[key] = cmp.Or(layers[key], &n.curveLayer)
		around := &stretches[n.spot]
		around.layers = append(around.layers, layers[key])
		if n.earlier {
			around.earlier++
		}
	}
	return stretches, inKeyOrder(layers), wrap(err, "listing the neighbours of runs")
}

func (tx *Tx) flagBlipsAround(ctx context.Context, spots []spot) error {
	stretches, layers, err := tx.stretchesAround(ctx, spots)
	if err != nil {
		return err
	}
	err = fillLayers(ctx, layers, tx.briefRows)
	if errors.Is(err, errBrokenLayer) { // A neighbour's damaged copy must not stop the writes that mend it.
		err = fillLayers(ctx, layers, tx.layerRows)
	}
	if err != nil {
		return err
	}
	affected := map[*curveLayer]bool{}
	blips := map[int64]domain.Flag{}
	for _, around := range stretches {
		from := max(0, around.earlier-analysis.BlipRunsAfter)
		to := min(len(around.layers), around.earlier+analysis.BlipRunsBefore+1)
		for _, layer := range around.layers[from:to] {
			affected[layer] = true
		}
		for key, series := range seriesOf(around.layers) {
			for i := from; i < to; i++ {
				if flag, found := analysis.BlipAt(series.throughputs, i, key.conc); found {
					blips[series.pointIDs[i]] = flag
				}
			}
		}
	}
	return tx.replaceBlips(ctx, keysOf(affected), blips)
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
