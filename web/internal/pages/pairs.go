package pages

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/words"
)

// A pair is a run of the page held against an earlier one, since their changes against a baseline may rest on different points.
type pair struct {
	*review.Comparison
	Earlier *reviewedRun
}

// pairUp holds each run against the first that shares a curve with it. The comparison keeps only the shared curves.
func (r *request) pairUp(ctx context.Context, runs []*reviewedRun) error {
	firstWith := map[string]*reviewedRun{}
	for _, run := range runs {
		var earlier []*reviewedRun
		for _, curve := range run.Curves {
			if first := firstWith[curve.Label]; first == nil {
				firstWith[curve.Label] = run
			} else if first != run && !slices.Contains(earlier, first) {
				earlier = append(earlier, first)
			}
		}
		for _, first := range earlier {
			c, err := review.CompareRun(ctx, r.snapshot, review.Request{RunID: run.Record.RunID, Attempt: run.Run.Attempt,
				Baseline: review.Choice{RunID: first.Record.RunID, Attempt: first.Run.Attempt}, ConfigKey: r.Query.Get("config_key")})
			if err != nil {
				return err
			}
			c.Curves = slices.DeleteFunc(c.Curves, func(curve review.CurveComparison) bool { return firstWith[curve.Label] != first })
			run.Pairs = append(run.Pairs, pair{c, first})
		}
	}
	return nil
}

// Paired tells how the curve differs from that of the first run that has it.
func (c runCurve) Paired() words.Phrase {
	for _, p := range c.Of.Pairs {
		if i := slices.IndexFunc(p.Curves, func(curve review.CurveComparison) bool { return curve.Label == c.Label }); i >= 0 {
			return words.Say("%s against %s. %s", "%s 对比 %s。%s", c.Of.ShortName(), p.Earlier.ShortName(), p.Curves[i].Sentence())
		}
	}
	return words.Phrase{}
}
