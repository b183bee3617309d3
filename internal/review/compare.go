// Package review compares a run with its baseline and decides the gate.
// Compare is pure; CompareRun gathers its input from the store.
package review

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
)

// Input is everything that a comparison depends on.
type Input struct {
	Run    *domain.Run
	Points []*domain.Point // sorted
	Evals  []*domain.Eval  // sorted
	// Rejections counts the rows and files that the attempt has and could not use.
	Rejections int
	Failures   int // rows of its own that the producer marks as failed

	Choice    Choice
	ConfigKey string // if set, only its lines are compared
	brief     bool   // leave out the points' metrics, which are most of the work

	// The chosen baseline.
	Baselines     map[domain.Curve]domain.Stack
	BaselineEvals []*domain.Eval
	Answers       map[int64]domain.Answers // by eval id, where samples are stored

	// What was known when the run was created, the run itself left out.
	Published  []domain.Standing // the curves of the run's config keys
	Noise      *analysis.Noise
	Thresholds *domain.Thresholds

	CommitThresholds *domain.Thresholds // at the run's own commit, or nil
	PublishedNow     []domain.Standing  // the run's curves; only for an unofficial run against its own baseline
}

// Compare compares a run with its baseline.
func Compare(in *Input) *Comparison {
	c := &Comparison{Run: view.RunRefOf(in.Run), BaselineChoice: in.Choice.Kind(), Notes: []Note{}, Curves: []CurveComparison{}, Evals: []EvalComparison{}}
	if in.Run.Status == domain.Withdrawn {
		c.notef(About{}, "withdrawn", "These results were withdrawn and are not published.")
	}
	if in.Run.MissingSource != "" {
		c.notef(About{}, "missing_source", "This looks like a merge run, but %s.", in.Run.MissingSource)
	}
	if in.Failures > 0 {
		c.notef(About{Count: in.Failures}, "failed_rows", "The producer marks %s as failed; the run's ingest report names them.", Count(in.Failures, "benchmark or eval row"))
	}
	curves := domain.ByCurve(in.Points)
	for _, curve := range slices.SortedFunc(maps.Keys(curves), domain.Curve.Compare) {
		compared := in.compareCurve(curve, domain.Layer{Run: in.Run, Points: curves[curve]})
		c.Curves = append(c.Curves, compared)
		c.noteOtherDataset(compared.Label, curves[curve], in.Baselines[curve])
		if in.Run.AppendOnly && compared.Coverage.Inherited == 0 {
			c.noteNoInheritance(compared, curves[curve], in.Baselines[curve])
		}
	}
	c.noteUncovered(in, curves)
	if in.Choice != (Choice{}) && !in.Choice.Current && len(c.Curves) > 0 && !slices.ContainsFunc(c.Curves, func(curve CurveComparison) bool { return curve.Baseline != nil }) {
		c.notef(About{}, "nothing_compared", "The chosen baseline has none of this run's curves, so no throughput or latency was compared.")
	}
	if in.ConfigKey != "" {
		c.notef(About{ConfigKey: in.ConfigKey}, "narrowed", "Only %s is compared, and the gate says nothing of the run's other config keys.", in.ConfigKey)
	}
	for _, e := range in.Evals {
		c.Evals = append(c.Evals, compareEval(e, in))
	}
	c.decideGate(in)
	return c
}

// WorstFirst returns the curves in the order in which a reviewer should read them.
func (c *Comparison) WorstFirst() []CurveComparison {
	urgency := []analysis.Verdict{analysis.Regressed, analysis.Mixed, analysis.NotComparable, analysis.NoOverlap, analysis.Inconclusive,
		analysis.Improved, NoBaseline, analysis.Unchanged}
	return slices.SortedStableFunc(slices.Values(c.Curves), func(a, b CurveComparison) int {
		return cmp.Or(cmp.Compare(slices.Index(worstFirst, a.Gate), slices.Index(worstFirst, b.Gate)),
			cmp.Compare(slices.Index(urgency, a.Verdict), slices.Index(urgency, b.Verdict)), cmp.Compare(a.worstPct(), b.worstPct()))
	})
}

// worstPct is the typical change of the line that did worst, or else of the frontier.
func (c *CurveComparison) worstPct() float64 {
	if changes := c.typicalChanges(); len(changes) > 0 {
		return slices.Min(changes)
	}
	if c.Frontier != nil && c.Frontier.TypicalPct != nil {
		return *c.Frontier.TypicalPct
	}
	return 0
}

func (c *CurveComparison) typicalChanges() []float64 {
	var changes []float64
	for _, line := range c.Lines {
		if line.TypicalPct != nil {
			changes = append(changes, *line.TypicalPct)
		}
	}
	return changes
}

func (c *Comparison) notef(about About, code, format string, args ...any) {
	c.Notes = append(c.Notes, about.note(code, format, args...))
}

func (c *Comparison) noteNoInheritance(curve CurveComparison, points []*domain.Point, baseline domain.Stack) {
	const code, opening = "append_only_inherits_nothing", "this append-only run inherits nothing, because "
	own := domain.Layer{Run: &domain.Run{AppendOnly: true}, Points: points}
	if len(baseline) == 0 {
		c.notef(About{Curve: curve.Label}, code, opening+"the curve was not published before.")
	} else if len(append(domain.Stack{own}, baseline...).Contributing()) == 1 {
		c.notef(About{Curve: curve.Label}, code, opening+"both sides must name one and the same image. It has %s and its baseline has %s.",
			listImages(points), listImages(baseline.Points()))
	}
}

func (c *Comparison) noteOtherDataset(curve string, points []*domain.Point, baseline domain.Stack) {
	if len(baseline) == 0 {
		return
	}
	before := baseline[0].Points
	for _, p := range points {
		if p.Dataset != "" && before[0].Dataset != "" && !slices.ContainsFunc(before, func(old *domain.Point) bool { return sameDataset(old.Dataset, p.Dataset) }) {
			c.notef(About{Curve: curve}, "dataset_differs", "this run replayed %s and its baseline %s, so the deltas compare different work.", p.Dataset, before[0].Dataset)
			return
		}
	}
}

func listImages(points []*domain.Point) string {
	var refs []string
	for _, p := range points {
		if ref := cmp.Or(p.Image.Ref, "no image"); !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return strings.Join(refs, " and ")
}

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
			c.notef(About{Curve: standing.Curve.Label(), ConfigKey: key}, "curve_not_covered", "this curve is published for %s, but is not covered by this run.", key)
		}
	}
}

// sameDataset lets an imported name, which lacks its owner, stand for the full one.
func sameDataset(a, b string) bool { return a == b || a == path.Base(b) || b == path.Base(a) }
