//go:build faults

package e2e

import (
	"fmt"
	"testing"
)

func TestFollowersOfManyHistoriesAnswerAsTheirSourcesDo(t *testing.T) {
	t.Parallel()
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed+2), func(t *testing.T) { followRandomHistory(t, seed+2) })
	}
}
