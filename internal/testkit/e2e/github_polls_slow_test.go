//go:build faults

package e2e

import "testing"

func TestAnIdlePollTakesAtMostTenRequestsAfter90Days(t *testing.T) { idlePolls(t, 90, 100) }
