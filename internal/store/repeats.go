package store

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// A pool holds only the newest repeated lines. Noise changes as clusters do,
// and a comparison must not slow down as history grows.
const configPoolLines, hardwarePoolLines = 30, 200

const deltaBytes = 4

// queueRepeats measures each repeat against its earlier point, and queues one row for each line.
func (tx *Tx) queueRepeats(ctx context.Context, batch *pgx.Batch, repeats []repeat) error {
	if len(repeats) == 0 {
		return nil
	}
	earlier, err := tx.measurements(ctx, mapped(repeats, func(r repeat) int64 { return r.earlierID }))
	if err != nil {
		return err
	}
	type line struct {
		curveID, configID, metricSetID, runID int64
		knownAt                               time.Time
		hardware                              string
	}
	deltas := map[line][]byte{}
	for _, r := range repeats {
		old, p := earlier[r.earlierID], r.later
		if digest := p.Image.Digest.Value; digest != "" && old.digest != "" && digest != old.digest { // The tag has moved.
			continue
		}
		key := line{p.curveID, p.configID, p.metricSetID, p.runID, r.knownAt, p.Config.Hardware}
		encoded := deltas[key]
		for i, name := range p.Metrics.Names {
			var before float64
			if old.metricSetID == p.metricSetID {
				before = old.metrics.Values[i]
			} else {
				before, _ = old.metrics.Get(name)
			}
			encoded = binary.LittleEndian.AppendUint32(encoded, math.Float32bits(float32(analysis.RepeatDelta(before, p.Metrics.Values[i]))))
		}
		deltas[key] = encoded
	}
	for key, encoded := range deltas {
		batch.Queue(insertRepeat, key.curveID, key.configID, key.metricSetID, key.runID, key.knownAt, key.hardware, encoded)
	}
	return nil
}

var insertRepeat = columnsOf(`curve_id, config_id, metric_set_id, run_id, known_at, hardware, deltas`).insert("repeats")

// A measurement is as much of a point as a repeat is held against.
type measurement struct {
	id, metricSetID int64
	digest          string
	metrics         domain.Metrics
}

func (tx *Tx) measurements(ctx context.Context, pointIDs []int64) (map[int64]*measurement, error) {
	rows, err := collect(ctx, &tx.Snapshot, func(m *measurement) []any {
		return []any{&m.id, &m.metricSetID, nullText(&m.digest), &m.metrics.Values}
	}, `SELECT p.id, metric_set_id, image_digest, metric_values
		FROM unnest($1::bigint[]) wanted (id), LATERAL (SELECT * FROM points WHERE id = wanted.id OFFSET 0) p`, pointIDs)
	if err != nil {
		return nil, wrap(err, "reading earlier points")
	}
	names, err := tx.metricNamesByID(ctx, mapped(rows, func(m *measurement) int64 { return m.metricSetID }))
	byID := make(map[int64]*measurement, len(rows))
	for i := range names {
		rows[i].metrics.Names, byID[rows[i].id] = *names[i], rows[i]
	}
	return byID, err
}

// Noise returns what repeated measurements said of these configs and their
// hardware when a run was created. Without a run it is what they say now.
func (s *Snapshot) Noise(ctx context.Context, configs []domain.Config, before *domain.Run) (*analysis.Noise, error) {
	noise := analysis.NewNoise()
	if len(configs) == 0 {
		return noise, nil
	}
	byID, hardware := map[int64]domain.Config{}, []string{}
	seen := map[domain.Config]bool{}
	for _, c := range configs {
		if !seen[c] {
			seen[c], byID[contentID(configFields(&c))] = true, c
		}
		if !slices.Contains(hardware, c.Hardware) {
			hardware = append(hardware, c.Hardware)
		}
	}
	type row struct {
		configID, metricSetID int64 // configID is 0 in a hardware's pool
		hardware              string
		deltas                []byte
	}
	const newest = ` AND (known_at, run_id) < ($3, $4) AND run_id <> $4
		ORDER BY known_at DESC, run_id DESC, curve_id, config_id, metric_set_id LIMIT `
	createdAt, runID := creationOf(before)
	rows, err := collect(ctx, s, func(r *row) []any { return []any{&r.configID, &r.metricSetID, &r.hardware, &r.deltas} }, `
		SELECT config_id, metric_set_id, '', deltas
		FROM unnest($1::bigint[]) wanted (id), LATERAL (SELECT * FROM repeats WHERE config_id = wanted.id`+newest+`$5) r
		UNION ALL
		SELECT 0, metric_set_id, hardware, deltas
		FROM unnest($2::text[]) wanted (name), LATERAL (SELECT * FROM repeats WHERE hardware = wanted.name`+newest+`$6) r`,
		keysOf(byID), hardware, createdAt, runID, configPoolLines, hardwarePoolLines)
	if err != nil {
		return nil, wrap(err, "reading repeated measurements")
	}
	names, err := s.metricNamesByID(ctx, mapped(rows, func(r *row) int64 { return r.metricSetID }))
	for i := range names {
		r := rows[i]
		line := analysis.Repeats{Metrics: *names[i], Deltas: make([]float32, len(r.deltas)/deltaBytes)}
		for j := range line.Deltas {
			line.Deltas[j] = math.Float32frombits(binary.LittleEndian.Uint32(r.deltas[j*deltaBytes:]))
		}
		if r.configID == 0 {
			noise.Hardware[r.hardware] = append(noise.Hardware[r.hardware], line)
		} else {
			noise.Configs[byID[r.configID]] = append(noise.Configs[byID[r.configID]], line)
		}
	}
	return noise, err
}
