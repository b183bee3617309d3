package v1

import (
	"encoding/json"

	"github.com/inferencex/ixw/internal/query/view"
)

// A table numbers values in the order of their first use, and is sent as their list.
type table[T comparable] struct {
	values  []T
	indexes map[T]int
}

func (t *table[T]) index(value T) int {
	i, found := t.indexes[value]
	if !found {
		if t.indexes == nil {
			t.indexes = map[T]int{}
		}
		i = len(t.values)
		t.indexes[value], t.values = i, append(t.values, value)
	}
	return i
}

func (t *table[T]) MarshalJSON() ([]byte, error) { return json.Marshal(view.List(t.values)) }

// gapList encodes ascending integers as pairs: how many to skip, and how many then follow one another.
func gapList(ascending []int64) []int64 {
	pairs, next := []int64{}, int64(0)
	for _, n := range ascending {
		if len(pairs) == 0 || n > next {
			pairs = append(pairs, n-next, 0)
		}
		pairs[len(pairs)-1]++
		next = n + 1
	}
	return pairs
}

// tuple lists the config fields in the order that the dashboard unpacks.
func (c config) tuple() []any {
	return []any{c.Hardware, c.Framework, c.Model, c.Precision, c.SpecMethod, c.Disagg, c.IsMultinode,
		c.PrefillTP, c.PrefillEP, c.PrefillDPAttention, c.PrefillNumWorkers,
		c.DecodeTP, c.DecodeEP, c.DecodeDPAttention, c.DecodeNumWorkers, c.NumPrefillGPU, c.NumDecodeGPU}
}
