package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// checkPublication works out in Go what publish has Postgres write, so the two also check each other.
func checkPublication(ctx context.Context, c *rowCheck, d domain.Derived, points []pointRow) {
	if d.Run.Status != domain.Official {
		d.Tenures, d.Attempts, d.Jobs = nil, nil, nil
	}
	if d.Run.EvalsOnly {
		points, d.Jobs = nil, nil
	}
	checkTable(ctx, c, "published_attempts", columnsOf(`attempt, since, until, ranked_at`), `attempt`, func(t *domain.Tenure) []any {
		return []any{&t.Attempt, nullTime(&t.Since), nullTime(&t.Until), nullTime(&t.RankedAt)}
	}, d.Tenures)

	jobs := slices.SortedFunc(slices.Values(d.Jobs), func(a, b domain.JobCount) int { return cmp.Compare(a.Hardware, b.Hardware) })
	checkTable(ctx, c, "published_jobs", columnsOf(`hardware, day, succeeded, total`), `hardware COLLATE "C"`, func(j *dated[domain.JobCount]) []any {
		return []any{&j.row.Hardware, &j.at, &j.row.Succeeded, &j.row.Total}
	}, allDated(jobs, d.Run.Midnight().UTC()))

	checkTable(ctx, c, "cluster_jobs", clusterJobColumns, `cluster COLLATE "C"`, clusterJobFields, publishedClusterJobs(d))

	withThresholds := slices.DeleteFunc(slices.Clone(d.Attempts), func(a domain.Attempt) bool { return a.Attempt != d.Run.Attempt || a.Thresholds == nil })
	checkTable(ctx, c, "published_thresholds", columnsOf(`run_id, dated_at, thresholds`), `run_id`, func(a *dated[domain.Attempt]) []any {
		return []any{&a.row.RunID, nullTime(&a.at), &a.row.Thresholds}
	}, allDated(withThresholds, d.Run.DatedAt))

	curves, lines := outlinePublished(d, points)
	checkTable(ctx, c, "published_curves", publishedCurveColumns, `attempt, curve_id`, (*publishedCurve).fields, curves)
	checkTable(ctx, c, "published_points", briefColumns, `attempt, curve_id`, (*briefLayer).fields, briefLayers(d, points))
	checkTable(ctx, c, "published_lines", publishedLineColumns, `config_id, isl NULLS FIRST, osl NULLS FIRST`, (*publishedLine).fields, lines)
	checkCurveKeys(ctx, c)
}

// checkCurveKeys looks only for missing rows, since a spare one does no harm.
func checkCurveKeys(ctx context.Context, c *rowCheck) {
	if c.err != nil {
		return
	}
	var missing int
	c.err = wrap(c.snapshot.tx.QueryRow(ctx, `
		SELECT count(*) FROM published_curves pc, unnest(config_keys) key
		WHERE run_id = $1 AND NOT EXISTS (SELECT FROM curve_keys k WHERE (k.config_key, k.curve_id) = (key, pc.curve_id))`,
		c.runID).Scan(&missing), "reading curve_keys")
	if missing > 0 {
		c.differences = append(c.differences, fmt.Sprintf("curve_keys: %d missing", missing))
	}
}

type dated[T any] struct {
	row T
	at  time.Time
}

func allDated[T any](rows []T, at time.Time) []dated[T] {
	return mapped(rows, func(row T) dated[T] { return dated[T]{row, at} })
}

var (
	publishedCurveColumns = append(columnsOf(`curve_id, attempt, day, since, until, append_only`),
		`nullif(ranked_at, '-infinity') AS ranked_at`, `array(SELECT unnest(config_keys) COLLATE "C" ORDER BY 1) AS config_keys`)
	publishedLineColumns = append(columnsOf(`config_id, isl, osl, day, concluded, image`), `array(SELECT unnest(concs) ORDER BY 1) AS concs`)
)

type publishedCurve struct {
	domain.Tenure
	curveID    int64
	day        time.Time
	appendOnly bool
	keys       []string
}

func (c *publishedCurve) fields() []any {
	return []any{&c.curveID, &c.Attempt, &c.day, nullTime(&c.Since), nullTime(&c.Until), &c.appendOnly, nullTime(&c.RankedAt), &c.keys}
}

type publishedLine struct {
	configID  int64
	isl, osl  int
	day       time.Time
	concluded bool
	image     string
	concs     []int
}

func (l *publishedLine) fields() []any {
	return []any{&l.configID, nullInt(&l.isl), nullInt(&l.osl), &l.day, &l.concluded, nullText(&l.image), &l.concs}
}

func outlinePublished(d domain.Derived, points []pointRow) ([]publishedCurve, []publishedLine) {
	curves, lines, day := map[[3]int64]publishedCurve{}, map[[3]int64]publishedLine{}, d.Run.Midnight().UTC()
	for _, t := range d.Tenures {
		for _, p := range pointersTo(points) {
			if !p.publishedBy(t.Attempt) {
				continue
			}
			key := [3]int64{int64(t.Attempt), p.curveID}
			curves[key] = publishedCurve{t, p.curveID, day, d.Run.AppendOnly, append(curves[key].keys, p.Key.Name)}
			if key = [3]int64{p.configID, int64(p.Workload.ISL), int64(p.Workload.OSL)}; t.Until.IsZero() {
				lines[key] = publishedLine{p.configID, p.Workload.ISL, p.Workload.OSL, day, d.Run.Conclusion != "",
					max(lines[key].image, p.Image.Ref), append(lines[key].concs, p.Conc)}
			}
		}
	}
	for key, curve := range curves {
		curve.keys = slices.Compact(slices.Sorted(slices.Values(curve.keys)))
		curves[key] = curve
	}
	for _, line := range lines {
		slices.Sort(line.concs)
	}
	return inKeyOrder(curves), inKeyOrder(lines)
}

func inKeyOrder[T any](rows map[[3]int64]T) []T {
	keys := slices.SortedFunc(maps.Keys(rows), func(a, b [3]int64) int { return slices.Compare(a[:], b[:]) })
	return mapped(keys, func(key [3]int64) T { return rows[key] })
}
