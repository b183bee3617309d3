//go:build faults

package e2e

import "testing"

// GitHub lists at most 1,000 runs for one query.
func TestFaultASyncOf1500RunsSurvivesAFifthOfItsRequestsFailing(t *testing.T) {
	syncAmidFailures(t, 1500)
}
