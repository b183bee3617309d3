//go:build faults

package gates_test

import (
	"fmt"
	"testing"
)

func TestStoredGatesEqualFreshComparisonsInLongHistories(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { newBench(t).checkRandomWrites(seed, 30, 25) })
	}
}
