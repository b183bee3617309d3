//go:build faults

package graph_test

import "testing"

func TestFaultEveryValueOfEveryGraphQLArgument(t *testing.T) { tryArguments(t, true) }
