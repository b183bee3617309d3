package review

import (
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

func TestOnePointHasNoRange(t *testing.T) {
	c := compare(sweep("a", 8, nil, 4), sweep("a", 8, map[string]float64{domain.Throughput: 0.5}, 4))
	if got := c.Reasons[0].Text; !strings.HasSuffix(got, "noise band, at -50.0%.") {
		t.Error(got)
	}
}

func TestNoScoreChangesByMinusZero(t *testing.T) {
	score := ScoreComparison{Baseline: new(0.95531), New: 0.9553, Delta: new(-0.00001), Z: new(-0.001), P: new(1.0), Verdict: analysis.Unchanged}
	if got := score.summary("gsm8k"); !strings.Contains(got, "+0.0000. No significant change (z = 0.00,") {
		t.Error(got)
	}
}
