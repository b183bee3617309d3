package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

var (
	curveColumns  = columnsOf(`model, hardware, framework, precision, isl, osl, spec_method, disagg, offload_mode`)
	configColumns = columnsOf(`model, hardware, framework, precision, spec_method, disagg, is_multinode, gpus,
		prefill_tp, prefill_ep, prefill_pp, prefill_dcp_size, prefill_pcp_size, prefill_dp_attention, prefill_num_workers, num_prefill_gpu,
		decode_tp, decode_ep, decode_pp, decode_dcp_size, decode_pcp_size, decode_dp_attention, decode_num_workers, num_decode_gpu`)

	// Naming the constraint makes a collision of two hashes an error instead of a wrong join.
	insertCurve  = append(columns{"id"}, curveColumns...).insert("curves") + ` ON CONFLICT ON CONSTRAINT curves_identity DO NOTHING`
	insertConfig = append(columns{"id"}, configColumns...).insert("configs") + ` ON CONFLICT ON CONSTRAINT configs_identity DO NOTHING`
)

const insertMetricSet = `
	INSERT INTO metric_sets (id, names) SELECT $1::bigint, $2::text[]
	WHERE NOT EXISTS (SELECT FROM metric_sets WHERE id = $1 AND names = $2)`

func curveFields(c *domain.Curve) []any {
	return []any{&c.Model, &c.Hardware, &c.Framework, &c.Precision, nullInt(&c.ISL), nullInt(&c.OSL),
		nullText(&c.SpecMethod), &c.Disagg, nullText(&c.OffloadMode)}
}

func configFields(c *domain.Config) []any {
	fields := []any{&c.Model, &c.Hardware, &c.Framework, &c.Precision, &c.SpecMethod, &c.Disagg, &c.Multinode, &c.GPUs}
	for _, p := range []*domain.Pool{&c.Prefill, &c.Decode} {
		fields = append(fields, &p.TP, &p.EP, &p.PP, &p.DCP, &p.PCP, &p.DPAttention, &p.Workers, &p.GPUs)
	}
	return fields
}

// contentID hashes a dimension's fields. Stored data depends on it, so neither
// the encoding nor the order of fields can change without a migration.
func contentID(fields any) int64 {
	encoded, _ := json.Marshal(fields) // text, integers and booleans
	sum := sha256.Sum256(encoded)
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

func curveID(c domain.Curve) int64 { return contentID(curveFields(&c)) }

// writtenDimensions are the ids of the rows that need not be written again.
type writtenDimensions struct {
	curves  map[domain.Curve]int64
	configs map[domain.Config]int64
	// metricSets go by the hash of their names, which a run may have a million of.
	metricSets map[[sha256.Size]byte]int64
	// erasures is how many there were at the last write.
	erasures int
}

func newWrittenDimensions() *writtenDimensions {
	return &writtenDimensions{curves: map[domain.Curve]int64{}, configs: map[domain.Config]int64{}, metricSets: map[[sha256.Size]byte]int64{}}
}

// forget follows a write that may not have been committed.
func (w *writtenDimensions) forget() {
	clear(w.curves)
	clear(w.configs)
	clear(w.metricSets)
}

// dimensionWriter queues each dimension row of a run once.
type dimensionWriter struct {
	*writtenDimensions
	batch     *pgx.Batch
	nameLists map[*string]int64 // by first element, since results share their list of names
}

func newDimensionWriter(batch *pgx.Batch, written *writtenDimensions) *dimensionWriter {
	return &dimensionWriter{writtenDimensions: written, batch: batch, nameLists: map[*string]int64{}}
}

// link fills in the ids of a result's dimensions.
func (w *dimensionWriter) link(keys *resultKeys, r *domain.Result, curve domain.Curve) {
	keys.curveID = writeOnce(w.batch, w.curves, curve, insertCurve, func() []any { return curveFields(&curve) })
	keys.configID = writeOnce(w.batch, w.configs, r.Config, insertConfig, func() []any { return configFields(&r.Config) })
	keys.metricSetID = w.metricSetID(r.Metrics.Names)
}

func (w *dimensionWriter) metricSetID(names []string) int64 {
	id, found := w.nameLists[&names[0]]
	if !found {
		hash := sha256.Sum256([]byte(strings.Join(names, "\x00")))
		id = writeOnce(w.batch, w.metricSets, hash, insertMetricSet, func() []any { return []any{names} })
		w.nameLists[&names[0]] = id
	}
	return id
}

func writeOnce[K comparable](batch *pgx.Batch, written map[K]int64, key K, insert string, fields func() []any) int64 {
	id, found := written[key]
	if !found {
		values := fields()
		id = contentID(values)
		written[key] = id
		batch.Queue(insert, append([]any{id}, values...)...)
	}
	return id
}

// A dimension caches rows by id. An id is a hash of its row, so an entry never goes stale.
type dimension[T any] struct{ rows *lru.Cache[int64, *T] }

// These are far above real use, and keep a run with a million names from staying in memory.
const cachedConfigs, cachedMetricSets = 20_000, 256

func newDimension[T any](size int) dimension[T] {
	rows, _ := lru.New[int64, *T](size) // Only a size below 1 is an error.
	return dimension[T]{rows}
}

// resolve returns the row of each id, in order, reading those that it lacks from table.
func (d *dimension[T]) resolve(ctx context.Context, s *Snapshot, ids []int64, table string, cols columns, fields func(*T) []any) ([]*T, error) {
	found := map[int64]*T{}
	var missing []int64
	for _, id := range ids {
		if _, seen := found[id]; seen {
			continue
		}
		found[id], _ = d.rows.Get(id)
		if found[id] == nil {
			missing = append(missing, id)
		}
	}
	if len(missing) > 0 {
		type row struct {
			id    int64
			value T
		}
		rows, err := collect(ctx, s, func(r *row) []any { return append([]any{&r.id}, fields(&r.value)...) },
			`SELECT id, `+cols.String()+` FROM `+table+` WHERE id = ANY($1)`, missing)
		if err != nil {
			return nil, wrap(err, "reading %s", table)
		}
		if len(rows) != len(missing) {
			return nil, fmt.Errorf("%s lacks %d rows that results refer to", table, len(missing)-len(rows))
		}
		for _, r := range rows {
			found[r.id] = &r.value
			d.rows.Add(r.id, &r.value)
		}
	}
	resolved := make([]*T, len(ids))
	for i, id := range ids {
		resolved[i] = found[id]
	}
	return resolved, nil
}

func (s *Snapshot) configsByID(ctx context.Context, ids []int64) ([]*domain.Config, error) {
	return s.store.configs.resolve(ctx, s, ids, "configs", configColumns, configFields)
}

func (s *Snapshot) metricNamesByID(ctx context.Context, ids []int64) ([]*[]string, error) {
	return s.store.metricSets.resolve(ctx, s, ids, "metric_sets", columns{"names"}, func(names *[]string) []any { return []any{names} })
}
