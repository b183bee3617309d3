//go:build faults

package e2e

import (
	"fmt"
	"testing"
)

func TestManyHistoriesAreRebuiltFromTheirExports(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { rebuildRandomHistory(t, seed) })
	}
}
