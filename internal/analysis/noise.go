package analysis

import (
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// minRepeats is the smallest pool of repeat deltas that says anything about noise.
const minRepeats = 5

// RepeatDelta returns the log ratio of two measurements of one thing, or NaN if either is unusable.
func RepeatDelta(earlier, later float64) float64 {
	if !usable(earlier) || !usable(later) {
		return math.NaN()
	}
	return logRatio(earlier, later)
}

// Learned fits a default band to the log ratios between repeated runs, of the
// config if there are enough and else of its hardware. The limits keep one
// quiet or wild week from making the band useless.
func (b Band) Learned(configDeltas, hardwareDeltas []float64) Band {
	pool, source := configDeltas, "config"
	if len(pool) < minRepeats {
		pool, source = hardwareDeltas, "hardware"
	}
	if len(pool) < minRepeats || b.Width == 0 {
		return b
	}
	// Most deltas are too small to widen the narrowest band, and need no sorting.
	narrowest := 0.75 * b.Width
	var large []float64
	for _, d := range pool {
		if size := math.Abs(d); 2*size > narrowest {
			large = append(large, size)
		}
	}
	width := narrowest
	if upperQuartile := int(math.Ceil(0.75*float64(len(pool)))) - 1 - (len(pool) - len(large)); upperQuartile >= 0 {
		slices.Sort(large)
		width = min(2*large[upperQuartile], 2*b.Width)
	}
	b.Width, b.Source, b.Repeats = width, source, len(pool)
	return b
}

// Repeats are the repeat deltas of one line: for each point, one for each metric.
type Repeats struct {
	Metrics []string // sorted
	Deltas  []float32
}

// Noise is the repeats that bands are learned from. A nil Noise gives the default bands. It serves one goroutine.
type Noise struct {
	Configs  map[domain.Config][]Repeats
	Hardware map[string][]Repeats

	hardwareBands map[[2]string]Band
	pool          []float64 // reused
}

// NewNoise returns a Noise with no repeats yet.
func NewNoise() *Noise {
	return &Noise{Configs: map[domain.Config][]Repeats{}, Hardware: map[string][]Repeats{}, hardwareBands: map[[2]string]Band{}}
}

// Bands returns the band of each metric for one config.
func (n *Noise) Bands(config domain.Config) func(metric string) Band {
	if n == nil {
		return DefaultBand
	}
	own, known := n.Configs[config], map[string]Band{}
	return func(metric string) Band {
		band, found := known[metric]
		if !found {
			band = n.learn(own, config.Hardware, metric)
			known[metric] = band
		}
		return band
	}
}

func (n *Noise) learn(own []Repeats, hardware, metric string) Band {
	band := DefaultBand(metric)
	if band.Width == 0 {
		return band
	}
	if deltas := n.deltas(own, metric); len(deltas) >= minRepeats {
		return band.Learned(deltas, nil)
	}
	key := [2]string{hardware, metric}
	if _, found := n.hardwareBands[key]; !found {
		n.hardwareBands[key] = band.Learned(nil, n.deltas(n.Hardware[hardware], metric))
	}
	return n.hardwareBands[key]
}

// deltas returns a slice that the next call overwrites.
func (n *Noise) deltas(lines []Repeats, metric string) []float64 {
	n.pool = n.pool[:0]
	var names *string
	column, measured := 0, false
	for _, line := range lines {
		if names != &line.Metrics[0] { // Lines mostly share their list of names.
			names = &line.Metrics[0]
			column, measured = slices.BinarySearch(line.Metrics, metric)
		}
		for i := column; measured && i < len(line.Deltas); i += len(line.Metrics) {
			if d := float64(line.Deltas[i]); !math.IsNaN(d) {
				n.pool = append(n.pool, d)
			}
		}
	}
	return n.pool
}
