package review

import (
	"context"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// A Judged is a run's results, and as much of its comparison as the gate needs.
// That lacks the points' metrics, and the notes on curves that the run does not cover.
type Judged struct {
	*Comparison
	Points []*domain.Point
	Evals  []*domain.Eval
}

// JudgeRun comes to the same gate and reasons as CompareRun does by default, with less work.
func JudgeRun(ctx context.Context, s *store.Snapshot, run *domain.Run) (Judged, error) {
	in, err := loadInput(ctx, s, run, Request{})
	if err != nil {
		return Judged{}, err
	}
	in.brief, in.gateOnly = true, true
	c, err := in.compareWith(ctx, s)
	return Judged{Comparison: c, Points: in.Points, Evals: in.Evals}, err
}

// Falls returns, by concurrency, the changes in throughput that make a line regressed or mixed, in percent.
func (line LineComparison) Falls() map[int]float64 {
	falls := map[int]float64{}
	switch line.Verdict {
	case analysis.Mixed:
		for _, loss := range line.Losses {
			falls[loss.Conc] = loss.Pct
		}
	case analysis.Regressed:
		for _, p := range line.Points {
			if p.Status == Matched && !p.Excluded {
				falls[p.Conc] = line.figures()[0]
			}
		}
	}
	return falls
}

// IsPartial reports whether only part of the task was scored.
func (e EvalComparison) IsPartial() bool { return e.questions > 0 }

// Sides returns the two frontiers.
func (f *FrontierComparison) Sides() (before, after analysis.Frontier) { return f.before, f.after }
