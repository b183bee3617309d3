//go:build faults

package e2e

import (
	"os/exec"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/incumbenttest"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

func replayAfterAnImport(t *testing.T, source *incumbenttest.DB) {
	t.Helper()
	source.AddFolders(f.Shared(t, "data/runs"))
	w := newWarehouse(t)
	w.importExits(0, source).is(J{"attempts": 669, "changed": 669,
		"benchmark_results": J{"source": 1667, "held": 0, "superseded": 0}, "eval_results": J{"source": 527, "held": 0, "superseded": 8}})
	output, err := exec.CommandContext(t.Context(), "python3", f.Shared(t, "tools/replay-golden"), w.baseURL).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	contains(t, string(output), "67 passed, 0 failed")
}

func TestTheRecordedRepliesReplayAfterAnImportOfTheOlderColumns(t *testing.T) {
	t.Parallel()
	replayAfterAnImport(t, incumbenttest.New(t, pgtest.EmptyURL(t)))
}

func TestTheRecordedRepliesReplayAfterAnImportOfTheNewerColumns(t *testing.T) {
	t.Parallel()
	replayAfterAnImport(t, incumbentWith(t))
}
