//go:build faults

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/domain/limits"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

func TestFaultRefusalsHoldUnderAMemoryCap(t *testing.T) {
	const capKiB = 640 << 10
	if strings.Contains(os.Getenv("GOFLAGS"), "-race") {
		t.Skip("the race detector multiplies the memory")
	}
	w := newWarehouse(t)
	blank := "[]" + strings.Repeat(" ", 60<<20)
	largeFiles, manyFiles, laughs := Files{}, Files{}, "a0: &a0 [x, x]\n"
	for i := range 12 {
		largeFiles[fmt.Sprintf("bmk_%d/a.json", i)] = blank
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for i := range 200_000 {
		manyFiles[fmt.Sprint(i)] = ""
	}
	for _, c := range []struct {
		limit limits.Limit
		files Files
	}{
		{limits.File, Files{f.Benchmarks: blank + blank}},
		{limits.Run, largeFiles},
		{limits.ZipEntries, manyFiles},
		{limits.Rows, Files{f.Benchmarks: "[" + strings.Repeat("{},", 20<<20)}},
		{limits.JSONDepth, Files{f.Benchmarks: strings.Repeat(`{"a":`, 12<<20)}},
		{limits.JSONValues, Files{f.Changelog: `{"entries":[` + strings.Repeat("0,", 30<<20)}},
		{limits.YAMLValues, Files{"configs/a.yaml": laughs}},
		{limits.YAMLValues, Files{"configs/a.yaml": "a: [" + strings.Repeat("1,", 1<<20-8) + "]"}},
		{limits.YAMLFile, Files{"configs/a.yaml": strings.Repeat("- ", 30<<20)}},
	} {
		cmd := w.command("ingest", Files{"run.zip": with(c.files, Files{"run.json": f.Unofficial(1, "2026-09-01")}).Zip(t)}.Write(t))
		capped := exec.CommandContext(t.Context(), "sh", append([]string{"-c", fmt.Sprintf(`ulimit -d %d && exec "$@"`, capKiB), "sh"}, cmd.Args...)...)
		capped.Env = slices.Concat(cmd.Env, []string{"GOMAXPROCS=2", "DATABASE_URL=" + pgtest.URL(t)})
		output, err := capped.CombinedOutput()
		if capped.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), c.limit.String()) {
			t.Errorf("past %s: %v\n%.600s", c.limit, err, output)
		}
		t.Logf("%s: refused after %v of processor time", c.limit, capped.ProcessState.UserTime()+capped.ProcessState.SystemTime())
	}
}
