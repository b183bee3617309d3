package sidefile

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestReadingsThatContradictAGPUCount(t *testing.T) {
	for name, c := range map[string]struct {
		percents [][]int // by GPU, over time
		topology domain.Topology
		want     string
	}{
		"four busy for one":    {[][]int{{0, 99}, {0, 98}, {0, 97}, {0, 90}, {0, 0}}, domain.Topology{GPUs: 1}, "4 true"},
		"a probe on another":   {[][]int{{99, 99, 99}, {80, 0, 0}}, domain.Topology{GPUs: 1}, "2 false"},
		"one idle of two":      {[][]int{{99}, {0}}, domain.Topology{GPUs: 2}, "1 true"},
		"a pipeline's bubbles": {[][]int{{99}, {20}}, domain.Topology{GPUs: 2}, "2 false"},
		"one node of several":  {[][]int{{99}, {0}}, domain.Topology{GPUs: 2, Multinode: true}, "1 false"},
		"nothing at work":      {[][]int{{0}, {0}}, domain.Topology{GPUs: 2}, "0 false"},
	} {
		file := "timestamp, index, utilization.gpu [%]\n"
		for gpu, percents := range c.percents {
			for _, percent := range percents {
				file += fmt.Sprintf("t, %d, %d %%\n", gpu, percent)
			}
		}
		use, err := ReadGPUUse(strings.NewReader(file))
		if got := fmt.Sprint(use.Contradicts(c.topology)); err != nil || got != c.want {
			t.Errorf("%s: %s, %v, want %s", name, got, err, c.want)
		}
		if brief, err := ReadGPUUse(bytes.NewReader(BriefReadings(use))); err != nil || brief != use {
			t.Errorf("%s: %+v in brief, %v, want %+v", name, brief, err, use)
		}
	}
}

func TestRealReadingsOfTwoGPUsOnANodeOfEight(t *testing.T) {
	file, err := os.ReadFile(fixture.Shared(t, "data/real/side-files-h200/gptoss_fp4_h200_tp2_conc64_isl1024_osl1024/gpu_metrics.csv"))
	if err != nil {
		t.Fatal(err)
	}
	if use, err := ReadGPUUse(bytes.NewReader(file)); err != nil || use != (domain.GPUUse{Seen: 8, Busy: 2, Idle: 6}) {
		t.Errorf("got %+v, %v", use, err)
	}
}
