package store

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"maps"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// A seriesKey names one point of a curve through time. Like the matching of
// lines it disregards image, fingerprint and config key, which all change.
type seriesKey struct {
	ConfigID, Conc int64
	OffloadMode    uint64
}

func seriesOf(p *pointRow) seriesKey {
	return seriesKey{p.configID, int64(p.Conc), hashText(p.OffloadMode)}
}

func hashText(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	return hash.Sum64()
}

// A tail is all that the next run needs to know of a series. It is stored as it
// is laid out here, so a change of its fields must empty the table series.
type tail struct {
	Key     seriesKey
	PointID int64
	Image   uint64
	Since   int64 // when the point was published, in Unix seconds
	Tracker analysis.Tracker
}

// A curveSeries is the series of one curve, as far as its newest run.
type curveSeries struct {
	newest domain.Run // its rank alone
	tails  map[seriesKey]tail
}

// A repeat is a point whose series has the same image just before it.
type repeat struct {
	earlierID int64
	later     *pointRow
	knownAt   time.Time
}

// findings are what extending series brings to light.
type findings struct {
	blips   map[int64]domain.Flag // by point id
	repeats []repeat
}

// extend adds the points that the next run has on the curve.
func (c *curveSeries) extend(run *domain.Run, since time.Time, points []*pointRow, found *findings) {
	c.newest = *run
	times := make(map[seriesKey]int, len(points))
	for _, p := range points {
		times[seriesOf(p)]++
	}
	band := analysis.DefaultBand(domain.Throughput).Width
	for _, p := range points {
		key := seriesOf(p)
		if times[key] > 1 || p.Throughput() <= 0 { // no single value to go on with
			continue
		}
		t, image := c.tails[key], hashText(p.Image.Canonical)
		if event, judged := t.Tracker.Add(p.Throughput(), band); judged && event.Kind == analysis.Blip {
			found.blips[t.PointID] = analysis.BlipFlag(p.Conc, event)
		}
		if t.PointID != 0 && p.Image.Canonical != "" && t.Image == image {
			found.repeats = append(found.repeats, repeat{t.PointID, p, time.Unix(max(t.Since, since.Unix()), 0)})
		}
		c.tails[key] = tail{key, p.ID, image, since.Unix(), t.Tracker}
	}
}

func (c *curveSeries) encodeTails() ([]byte, error) {
	return binary.Append([]byte{}, binary.LittleEndian, slices.SortedFunc(maps.Values(c.tails), func(a, b tail) int { return cmp.Compare(a.PointID, b.PointID) }))
}

func (c *curveSeries) decodeTails(encoded []byte) error {
	tails := make([]tail, len(encoded)/binary.Size(tail{}))
	_, err := binary.Decode(encoded, binary.LittleEndian, tails)
	c.tails = make(map[seriesKey]tail, len(tails))
	for _, t := range tails {
		c.tails[t.Key] = t
	}
	return err
}
