//go:build faults

package e2e

import "testing"

func TestFaultNoOddValueOfAnyParameterCausesAServerError(t *testing.T) {
	t.Parallel()
	newSurvey(t, len(oddValues), 100).run()
}
