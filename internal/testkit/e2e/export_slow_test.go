//go:build faults

package e2e

import (
	"fmt"
	"testing"
)

func TestFaultlessReplayAfterAnImportOfTheNewerColumns(t *testing.T) {
	t.Parallel()
	replayAfterAnImport(t, incumbentWith(t))
}

func TestFaultlessRebuildsOfManyHistories(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { rebuildRandomHistory(t, seed) })
	}
}
