//go:build faults

package e2e

import "testing"

func TestAnyOrderOfManyHistoriesGivesTheSameReplies(t *testing.T) {
	tryOrders(t, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)
}
