package mcp

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/words"
)

type curveLine struct {
	curve *review.CurveComparison
	review.LineComparison
}

// addLines leaves out the points if even the worst line has no room for them. Its explanation matters more.
func (a *answer) addLines(lines []curveLine, metrics []string) {
	present := func(line curveLine) entry { return line.withPoints(metrics) }
	if a.part == "" && len(lines) > 0 {
		if worst := present(lines[0]); a.size()+worst.size() > a.room {
			present = curveLine.entry
			a.suggest("For the lines' points, call again with part \"lines\".")
		}
	}
	list(a, "lines", "Lines", lines, maxBytes, present)
}

func (l curveLine) entry() entry {
	line := l.LineComparison
	summary := words.Sentences(line.Sentences(), line.Noise())
	e := entry{facts: object{"config_key", line.ConfigKey, "curve", l.curve.Label, "label", line.Label, "gpus", line.GPUs,
		"verdict", line.Verdict, "typical_pct", line.TypicalPct, "summary", summary.String()}}
	e.add("%s on %s, %s, %s. %s", data(line.ConfigKey), data(l.curve.Label), data(line.Label), domain.Count(line.GPUs, "GPU"), sentence(summary))
	var explanation []string
	for _, told := range line.Explanation() {
		e.add("\n  %s", sentence(told))
		explanation = append(explanation, clip(told.String(), longestText))
	}
	e.set("explanation", explanation)
	e.addImage("Baseline image", "baseline_image", line.BaselineImage)
	e.addImage("Image", "image", line.Image)
	return e
}

func (l curveLine) withPoints(metrics []string) entry {
	e, line := l.entry(), l.LineComparison
	line.Points = slices.Clone(line.Points)
	for i, p := range line.Points {
		line.Points[i] = p.Whole()
	}
	columns := review.Narrow(metrics, line.Measured())
	e.addHeading(columns)
	e.add(" (baseline → new)")
	nest(&e, "points", line.Points, func(p review.PointComparison) entry { return comparedPoint(p, line.Mark(p), columns) })
	return e
}

// addHeading opens a table of points.
func (e *entry) addHeading(columns []review.Column) {
	e.add("\n  conc | point")
	for _, column := range columns {
		e.add(" | %s", sentence(column.Title()))
	}
}

func comparedPoint(p review.PointComparison, mark words.Phrase, columns []review.Column) entry {
	var e entry
	e.add("%d | %s", p.Conc, *cmp.Or(p.ID, new("-")))
	metrics := object{}
	for _, column := range columns {
		m := p.Metrics[column.Metric]
		e.add(" | %s", column.Change(m))
		change := object{"baseline", m.Baseline, "new", m.New, "delta_pct", m.DeltaPct}
		if m.Verdict == analysis.Regressed {
			e.add(" worse")
			change = append(change, "verdict", m.Verdict)
		}
		metrics = append(metrics, column.Metric, change)
	}
	remark := mark
	for _, flag := range p.BaselineFlags {
		remark = words.Commas(remark, words.Same("baseline: "+flag.Label))
	}
	for _, flag := range p.Flags {
		remark = words.Commas(remark, words.Same("new: "+flag.Label))
	}
	if !remark.Empty() {
		e.add(" | %s", sentence(remark))
	}
	e.set("conc", p.Conc, "id", p.ID, "metrics", metrics, "remark", remark.String())
	return e
}
