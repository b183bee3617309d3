package review

import (
	"context"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review/words"
)

// CompareDerived compares two runs of which neither is stored. The baseline goes by its path.
func CompareDerived(ctx context.Context, latest, baseline domain.Derived, path, configKey string) (*Comparison, error) {
	in, err := unstoredInput(latest, Request{ConfigKey: configKey})
	if err != nil {
		return nil, err
	}
	before, err := unstoredInput(baseline, Request{})
	if err != nil {
		return nil, err
	}
	if err := in.narrow(); err != nil {
		return nil, err
	}
	in.betweenSides, in.BaselineEvals, in.Baselines = true, before.Evals, map[domain.Curve]domain.Stack{}
	for curve, points := range domain.ByCurve(before.Points) {
		in.Baselines[curve] = domain.Stack{{Run: before.Run, Points: points}}
	}
	in.JobFiles = func(context.Context, []int64) ([]*domain.JobFile, error) { return nil, nil }
	c, err := Compare(ctx, in)
	if err != nil {
		return nil, err
	}
	if err := c.nameBaseline(path, before); err != nil {
		return nil, err
	}
	c.noteLeftBehind(in, path)
	c.noteFewRepeats()
	return c, nil
}

// nameBaseline refuses sides that share nothing, since their gate would pass.
func (c *Comparison) nameBaseline(path string, before *Input) error {
	var baselines []*Baseline
	for _, curve := range c.Curves {
		baselines = append(baselines, curve.Baseline)
	}
	for _, e := range c.Evals {
		baselines = append(baselines, e.BaselineRun)
	}
	baselines = slices.DeleteFunc(baselines, func(b *Baseline) bool { return b == nil })
	for _, b := range baselines {
		b.Path = path
	}
	c.BaselineChoice = "path"
	switch {
	case len(baselines) > 0:
		return nil
	case len(c.Curves) > 0 && len(before.Points) > 0:
		return domain.Invalidf("the two sides share no curve: one has %q, and %s has %q", c.Curves[0].Label, path, before.Points[0].Curve().Label())
	}
	return domain.Invalidf("%s has none of the other side's curves or evals", path)
}

func (c *Comparison) noteLeftBehind(in *Input, path string) {
	if in.ConfigKey != "" {
		return
	}
	measured := domain.ByCurve(in.Points)
	for _, curve := range slices.SortedFunc(maps.Keys(in.Baselines), domain.Curve.Compare) {
		if measured[curve] == nil {
			c.note(About{Curve: curve.Label()}.Note("curve_not_covered", "only %s has this curve.", "只有 %s 有这条曲线。", words.Quote(path)))
		}
	}
}

// noteFewRepeats is for sides without a history, where only repeats can show the noise.
func (c *Comparison) noteFewRepeats() {
	unsure := 0
	for _, curve := range c.Curves {
		for _, line := range curve.comparedLines() {
			unsure += countIf(line.BandSource == analysis.FromDefault)
		}
	}
	if unsure > 0 {
		c.note(About{Count: unsure}.Note("few_repeats",
			"Too few repeats to learn the noise of %s, so the default band decides. Measure each point %d times or more on both sides.",
			"重复测量太少，无法得知 %s的噪声，因此采用默认噪声带。请在两侧对每个点至少测量 %d 次。", lines(unsure), analysis.EnoughRepeats))
	}
}
