package store

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/inferencex/ixw/internal/domain"
)

// A briefLayer is the points that one published attempt has on one curve, as far as the
// dashboard shows them, in one value. Postgres sends it five times faster than their rows.
type briefLayer struct {
	attempt int
	curveID int64
	packed  []byte
}

var briefColumns = columnsOf(`attempt, curve_id, packed`)

func (l *briefLayer) fields() []any { return []any{&l.attempt, &l.curveID, &l.packed} }

func briefLayers(d domain.Derived, points []pointRow) []briefLayer {
	layers := map[[3]int64]briefLayer{}
	for _, t := range d.Tenures {
		for _, p := range pointersTo(points) {
			if key := [3]int64{int64(t.Attempt), p.curveID}; p.publishedBy(t.Attempt) {
				layers[key] = briefLayer{t.Attempt, p.curveID, p.appendBrief(layers[key].packed)}
			}
		}
	}
	return inKeyOrder(layers)
}

func (p *pointRow) publishedBy(attempt int) bool {
	return !p.Held && !p.Withdrawn && slices.Contains(p.VisibleIn, attempt)
}

// appendBrief and briefReader.point are the stored layout. A change of it needs a migration that empties the table and outdates all runs.
func (p *pointRow) appendBrief(out []byte) []byte {
	for _, n := range []int64{p.ID, p.configID, p.metricSetID, int64(p.Workload.ISL), int64(p.Workload.OSL), int64(p.Conc), int64(len(p.Metrics.Values))} {
		out = binary.AppendVarint(out, n)
	}
	for _, value := range p.Metrics.Values {
		out = binary.LittleEndian.AppendUint64(out, math.Float64bits(value))
	}
	for _, text := range []string{p.OffloadMode, p.Fingerprint, p.Image.Ref, p.Image.Canonical, string(p.labels), string(p.power)} {
		out = append(binary.AppendVarint(out, int64(len(text))), text...)
	}
	return out
}

var errBrokenLayer = errors.New("a row of published_points is damaged; ixw reprocess writes it again")

// A briefReader takes values off the front of a layer. After a failure they are zero.
type briefReader struct {
	rest []byte
	err  error
}

func (r *briefReader) number() int64 {
	n, size := binary.Varint(r.rest)
	if size <= 0 {
		r.rest, r.err = nil, errBrokenLayer
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// items reads a count, and takes that many items of a size.
func (r *briefReader) items(size int) (taken []byte) {
	count := r.number()
	if count < 0 || count > int64(len(r.rest)/size) {
		r.rest, r.err = nil, errBrokenLayer
		return nil
	}
	taken, r.rest = r.rest[:int(count)*size], r.rest[int(count)*size:]
	return taken
}

// text keeps the string that it has if that is the same.
func (r *briefReader) text(into *string) {
	if text := r.items(1); *into != string(text) {
		*into = string(text)
	}
}

func (r *briefReader) json() []byte { return append([]byte(nil), r.items(1)...) }

// point reads the next point into p, which may hold the texts of the one before.
func (r *briefReader) point(p *pointRow) {
	p.ID, p.configID, p.metricSetID = r.number(), r.number(), r.number()
	p.Workload.ISL, p.Workload.OSL, p.Conc = int(r.number()), int(r.number()), int(r.number())
	values := r.items(8)
	p.Metrics.Values = make([]float64, len(values)/8)
	for i := range p.Metrics.Values {
		p.Metrics.Values[i] = math.Float64frombits(binary.LittleEndian.Uint64(values[8*i:]))
	}
	for _, text := range []*string{&p.OffloadMode, &p.Fingerprint, &p.Image.Ref, &p.Image.Canonical} {
		r.text(text)
	}
	p.labels, p.power = r.json(), r.json()
}

// briefRows returns the points of layers, which is a table named "pc".
func (s *Snapshot) briefRows(ctx context.Context, layers string, a args) ([]*pointRow, error) {
	var all slab[pointRow]
	var p pointRow
	var packed pgtype.DriverBytes
	whole := true
	rows, _ := s.tx.Query(ctx, `SELECT pc.run_id, pc.curve_id, (
		SELECT packed FROM published_points WHERE (run_id, attempt, curve_id) = (pc.run_id, pc.attempt, pc.curve_id)) FROM `+layers, a...)
	_, err := pgx.ForEachRow(rows, []any{&p.runID, &p.curveID, &packed}, func() error {
		r := briefReader{rest: packed}
		for whole = whole && packed != nil; len(r.rest) > 0; all.add(&p) {
			r.point(&p)
		}
		return r.err
	})
	if err != nil {
		return nil, wrap(err, "reading published points")
	}
	if !whole { // An upgrade has yet to derive a run again.
		return s.layerRows(ctx, layers, a)
	}
	return all.items, s.complete(ctx, all.items)
}
