package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

// A contribution is what one run adds to the history of its curves.
type contribution struct {
	run    *domain.Run
	since  time.Time
	curves map[int64][]*pointRow
}

func newContribution(run *domain.Run, since time.Time, rows []*pointRow) contribution {
	c := contribution{run, since, map[int64][]*pointRow{}}
	if run == nil || run.Status != domain.Official || run.EvalsOnly {
		return c
	}
	for _, p := range rows {
		if p.publishedBy(run.Attempt) {
			c.curves[p.curveID] = append(c.curves[p.curveID], p)
		}
	}
	return c
}

// storedContribution reads what a run contributes before it is replaced. run may be nil.
func (tx *Tx) storedContribution(ctx context.Context, run *domain.Run) (contribution, error) {
	if run == nil || run.Status != domain.Official {
		return contribution{}, nil
	}
	since, err := tx.publishedSince(ctx, []int64{run.RunID})
	if err != nil {
		return contribution{}, err
	}
	rows, err := tx.pointRows(ctx, `FROM points p WHERE run_id = $1 ORDER BY position`, run.RunID)
	return newContribution(run, since[run.RunID], rows), err
}

// sameOn reports whether both leave a curve's history the same.
func (c contribution) sameOn(curveID int64, o contribution) bool {
	return slices.EqualFunc(c.curves[curveID], o.curves[curveID], func(a, b *pointRow) bool {
		return a.ID == b.ID && seriesOf(a) == seriesOf(b) && a.Metrics.SameValues(b.Metrics) &&
			a.Image.Canonical == b.Image.Canonical && a.Image.Digest.Value == b.Image.Digest.Value
	}) && c.run.CompareRank(o.run) == 0 && c.since.Equal(o.since)
}

// updateSeries brings blips and repeats up to date with a run that has just been replaced.
//
// A curve's newest run only extends its series, at a cost that does not grow with
// their length. A late, changed or withdrawn run has its curves gone through again.
func (tx *Tx) updateSeries(ctx context.Context, before, after contribution) error {
	touched := slices.Concat(slices.Collect(maps.Keys(before.curves)), slices.Collect(maps.Keys(after.curves)))
	if slices.Sort(touched); len(touched) == 0 {
		return nil
	}
	stored, err := tx.loadSeries(ctx, touched)
	if err != nil {
		return err
	}
	changed, found := map[int64]*curveSeries{}, &findings{blips: map[int64]domain.Flag{}}
	var stale []int64
	for _, id := range slices.Compact(touched) {
		switch series := stored[id]; {
		case series != nil && before.curves[id] == nil && after.run.CompareRank(&series.newest) > 0:
			series.extend(after.run, after.since, after.curves[id], found)
			changed[id] = series
		case series != nil && before.sameOn(id, after):
			for _, p := range before.curves[id] { // The new rows lack their blips.
				if flag, flagged := blipOf(p); flagged {
					found.blips[p.ID] = flag
				}
			}
		default:
			stale = append(stale, id)
		}
	}
	batch := &pgx.Batch{}
	if len(stale) > 0 {
		if err := tx.replay(ctx, batch, stale, changed, found); err != nil {
			return err
		}
	}
	return tx.saveFindings(ctx, batch, changed, found)
}

func blipOf(p *pointRow) (domain.Flag, bool) {
	if i := slices.IndexFunc(p.Flags, func(f domain.Flag) bool { return f.Kind == domain.Blip }); i >= 0 {
		return p.Flags[i], true
	}
	return domain.Flag{}, false
}

func (tx *Tx) loadSeries(ctx context.Context, curveIDs []int64) (map[int64]*curveSeries, error) {
	type row struct {
		curveSeries
		curveID int64
		encoded []byte
	}
	rows, err := collect(ctx, &tx.Snapshot, func(r *row) []any {
		return []any{&r.curveID, &r.newest.DatedAt, nullTime(&r.newest.RankedAt), &r.newest.RunID, &r.encoded}
	}, `SELECT curve_id, day, ranked_at, run_id, tails FROM series WHERE curve_id = ANY($1)`, curveIDs)
	series := map[int64]*curveSeries{}
	for _, r := range rows {
		if series[r.curveID] = &r.curveSeries; err == nil {
			err = r.decodeTails(r.encoded)
		}
	}
	return series, wrap(err, "reading series")
}

// replay goes through the whole history of curves, and queues the removal of what was found in it before.
func (tx *Tx) replay(ctx context.Context, batch *pgx.Batch, curveIDs []int64, changed map[int64]*curveSeries, found *findings) error {
	rows, err := tx.pointRows(ctx, `FROM published_curves pc, `+pointsOfLayer+`
		WHERE pc.curve_id = ANY($1) AND pc.until IS NULL ORDER BY pc.curve_id, pc.day, pc.ranked_at, pc.run_id, p.position`, curveIDs)
	if err != nil {
		return err
	}
	since, err := tx.publishedSince(ctx, mapped(rows, func(p *pointRow) int64 { return p.runID }))
	if err != nil {
		return err
	}
	var hadBlip []int64
	start := 0
	for i, p := range rows {
		if _, flagged := blipOf(p); flagged {
			hadBlip = append(hadBlip, p.ID)
		}
		if i+1 < len(rows) && rows[i+1].curveID == p.curveID && rows[i+1].runID == p.runID {
			continue
		}
		if changed[p.curveID] == nil {
			changed[p.curveID] = &curveSeries{tails: map[seriesKey]tail{}}
		}
		changed[p.curveID].extend(p.Run, since[p.runID], rows[start:i+1], found)
		start = i + 1
	}
	batch.Queue(`DELETE FROM series WHERE curve_id = ANY($1)`, curveIDs)
	batch.Queue(`DELETE FROM repeats WHERE curve_id = ANY($1)`, curveIDs)
	if len(hadBlip) > 0 {
		batch.Queue(`UPDATE points SET flags = nullif(jsonb_path_query_array(flags, '$[*] ? (@.kind != "blip")'), '[]') WHERE id = ANY($1)`, hadBlip)
	}
	return nil
}

// publishedSince returns when each run's published attempt became that.
func (tx *Tx) publishedSince(ctx context.Context, runIDs []int64) (map[int64]time.Time, error) {
	slices.Sort(runIDs)
	rows, _ := tx.tx.Query(ctx, `SELECT run_id, since FROM published_attempts WHERE run_id = ANY($1) AND until IS NULL`, slices.Compact(runIDs))
	since := map[int64]time.Time{}
	var runID int64
	var at time.Time
	_, err := pgx.ForEachRow(rows, []any{&runID, &at}, func() error { since[runID] = at; return nil })
	return since, wrap(err, "reading published attempts")
}

func (tx *Tx) saveFindings(ctx context.Context, batch *pgx.Batch, changed map[int64]*curveSeries, found *findings) error {
	for id, series := range changed {
		tails, err := series.encodeTails()
		if err != nil {
			return err
		}
		batch.Queue(upsertSeries, id, series.newest.Midnight().UTC(), nullTime(&series.newest.RankedAt), series.newest.RunID, tails)
	}
	if ids := slices.Sorted(maps.Keys(found.blips)); len(ids) > 0 {
		batch.Queue(`
			UPDATE points p SET flags = coalesce(p.flags, '[]') || blip.flag
			FROM unnest($1::bigint[], $2::jsonb[]) blip (id, flag) WHERE p.id = blip.id AND p.id = ANY($1)`,
			ids, mapped(ids, func(id int64) domain.Flag { return found.blips[id] }))
	}
	if err := tx.queueRepeats(ctx, batch, found.repeats); err != nil {
		return err
	}
	return wrap(tx.tx.SendBatch(ctx, batch).Close(), "storing series")
}

var upsertSeries = columnsOf(`curve_id, day, ranked_at, run_id, tails`).upsert("series", "curve_id")
