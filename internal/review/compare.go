// Package review compares a run with its baseline and decides the gate.
// Compare works on its Input alone; CompareRun gathers that from the store.
package review

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review/words"
)

// Input is everything that a comparison depends on.
type Input struct {
	Run    *domain.Run
	Points []*domain.Point // sorted
	Evals  []*domain.Eval  // sorted
	// Rejections counts the rows and files that the attempt has and could not use.
	Rejections int
	Shortfalls []domain.Shortfall

	Attempt   int // as asked for, or 0
	Choice    Choice
	ConfigKey string // if set, only its lines are compared
	brief     bool   // leave out the points' metrics, which are most of the work
	gateOnly  bool   // leave out the notes that need other curves
	// betweenSides says that both sides were picked, whatever Choice is.
	betweenSides bool

	// The chosen baseline.
	Baselines     map[domain.Curve]domain.Stack
	BaselineEvals []*domain.Eval
	Answers       map[int64]domain.Answers // by eval id, where samples are stored

	// What was known when the run was created, the run itself left out.
	Published  []domain.Standing // the curves of the run's config keys
	Thresholds *domain.Thresholds

	History History // nil for none
	// JobFiles explains the lines. A gate needs no explanation, and leaves it nil.
	JobFiles JobFiles

	CommitThresholds *domain.Thresholds // at the run's own commit, or nil
	PublishedNow     []domain.Standing  // the run's curves; only for an unofficial run against its own baseline
}

// Compare compares a run with its baseline. It stops when ctx ends.
func Compare(ctx context.Context, in *Input) (*Comparison, error) {
	c := &Comparison{Run: view.RunRefOf(in.Run), BaselineChoice: in.Choice.Kind(), Notes: []Note{}, Curves: []CurveComparison{}, Evals: []EvalComparison{}}
	c.Parameters = Request{Attempt: in.Attempt, Baseline: in.Choice, ConfigKey: in.ConfigKey}.Parameters().Encode()
	if in.Run.Status == domain.Withdrawn {
		c.note(About{}.Note("withdrawn", "These results were withdrawn and are not published.", "这些结果已被撤回，不会发布。"))
	}
	if in.Run.MissingSource != "" {
		c.note(About{}.Note("missing_source",
			"This looks like a merge run, but %s.", "这似乎是一次合并运行，但找不到它要发布的运行（%s）。", words.Quote(in.Run.MissingSource)))
	}
	c.noteWork(in)
	measured := domain.ByCurve(in.Points)
	sorted := slices.SortedFunc(maps.Keys(measured), domain.Curve.Compare)
	var err error
	c.Curves, err = in.compareCurves(ctx, sorted, func(curve domain.Curve) domain.Layer { return domain.Layer{Run: in.Run, Points: measured[curve]} })
	if err != nil {
		return nil, err
	}
	if err := in.explain(ctx, c.Curves); err != nil {
		return nil, err
	}
	for i, curve := range sorted {
		compared := c.Curves[i]
		c.noteOtherDataset(compared.Label, measured[curve], in.Baselines[curve])
		if in.Run.AppendOnly && compared.Coverage.Inherited == 0 {
			c.noteNoInheritance(compared, measured[curve], in.Baselines[curve])
		}
	}
	c.noteUncovered(in, measured)
	if in.ConfigKey != "" {
		c.note(About{ConfigKey: in.ConfigKey, Gap: true}.Note("narrowed",
			"Only %s is compared, and the gate says nothing of the run's other config keys.", "只比较了 %s，门禁结论不涉及其他配置。", in.ConfigKey))
	}
	baselines := indexEvals(in.BaselineEvals)
	for _, e := range in.Evals {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c.Evals = append(c.Evals, compareEval(e, baselines.of(e), in))
	}
	c.noteGaps(in)
	c.decideGate(in)
	c.Headline = c.HeadlineWords().String()
	return c, nil
}

func (c *Comparison) note(n Note) { c.Notes = append(c.Notes, n) }

func (c *Comparison) noteNoInheritance(curve CurveComparison, points []*domain.Point, baseline domain.Stack) {
	own := domain.Layer{Run: &domain.Run{AppendOnly: true}, Points: points}
	why := words.Say("the curve was not published before", "这条曲线此前未发布")
	if len(baseline) > 0 {
		if len(append(domain.Stack{own}, baseline...).Contributing()) > 1 {
			return
		}
		why = words.Say("both sides must name one and the same image. It has %s and its baseline has %s",
			"两侧必须使用同一个镜像。本次为 %s，基线为 %s", listImages(points), listImages(baseline.Points()))
	}
	c.note(About{Curve: curve.Label}.Note("append_only_inherits_nothing",
		"this append-only run inherits nothing, because %s.", "本次为仅追加运行，但没有沿用任何基线点，因为%s。", why))
}

func (c *Comparison) noteOtherDataset(curve string, points []*domain.Point, baseline domain.Stack) {
	if len(baseline) == 0 {
		return
	}
	before := baseline[0].Points
	if before[0].Dataset == "" {
		return
	}
	// These sets are sameDataset, without a search for each point.
	whole, short := map[string]bool{}, map[string]bool{}
	for _, old := range before {
		whole[old.Dataset] = true
		short[path.Base(old.Dataset)] = true
	}
	for _, p := range points {
		if p.Dataset != "" && !whole[p.Dataset] && !short[p.Dataset] && !whole[path.Base(p.Dataset)] {
			c.note(About{Curve: curve}.Note("dataset_differs", "this run replayed %s and its baseline %s, so the deltas compare different work.",
				"本次运行回放的是 %s，基线回放的是 %s，变化值不可直接比较。", p.Dataset, before[0].Dataset))
			return
		}
	}
}

func listImages(points []*domain.Point) words.Phrase {
	var refs []words.Phrase
	for _, p := range points {
		refs = append(refs, words.Quote(cmp.Or(p.Image.Ref, "no image")))
	}
	return words.List(domain.Distinct(refs)...)
}

const curveNotCovered = "curve_not_covered"

// noteUncovered tells of the published curves of the run's config keys that it did not measure.
func (c *Comparison) noteUncovered(in *Input, covered map[domain.Curve][]*domain.Point) {
	keys := map[string]bool{}
	for _, p := range in.Points {
		keys[p.Key.Name] = keys[p.Key.Name] || in.ConfigKey == "" || p.Key.Fits(in.ConfigKey)
	}
	for _, standing := range in.Published {
		i := slices.IndexFunc(standing.ConfigKeys, func(key string) bool { return keys[key] })
		if i >= 0 && covered[standing.Curve] == nil {
			key := standing.ConfigKeys[i]
			c.note(About{Curve: standing.Curve.Label(), ConfigKey: key}.Note(curveNotCovered,
				"this curve is published for %s, but is not covered by this run.", "%s 已发布这条曲线，但本次运行未覆盖。", key))
		}
	}
}
