package pages

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/web/internal/chart"
)

// mostNamedLines is how many lines of a curve get a colour and a legend entry of their own.
const mostNamedLines = 4

// plotCurve draws one curve of each run over its baseline. A baseline that runs share is drawn once.
func plotCurve(curves []runCurve, a axes) *chart.Plot {
	plot := a.plot(curves[0].Label)
	plot.Unhide = len(curves) > 1
	var baselines []review.Baseline
	var latest []chart.Series
	for _, curve := range curves {
		own := curveSide{curve: curve, axes: a, name: curve.Of.Name(), style: curve.Of.Style, byLine: len(curves) == 1}
		latest = append(latest, own.series()...)
		if curve.Baseline == nil || slices.ContainsFunc(baselines, func(b review.Baseline) bool { return b.RunID == curve.Baseline.RunID }) {
			continue
		}
		before := own
		before.isBaseline, before.style = true, chart.Style{Shape: len(baselines), Reference: true}
		if before.name = "Baseline"; len(curves) > 1 {
			before.name += " " + curve.Baseline.RunID
		}
		plot.Series, baselines = append(plot.Series, before.series()...), append(baselines, *curve.Baseline)
	}
	plot.Series = append(plot.Series, latest...)
	return plot
}

// A curveSide is a curve as the run has it, or as its baseline does.
type curveSide struct {
	curve      runCurve
	axes       axes
	name       string
	style      chart.Style
	isBaseline bool
	// byLine lets colours stand for lines, since they are not needed for runs.
	byLine bool
}

func (s curveSide) series() (all []chart.Series) {
	lines := s.curve.Lines
	if len(lines) > mostNamedLines {
		return []chart.Series{s.frontier()}
	}
	for i, line := range lines {
		series := chart.Series{Name: s.name, Style: s.style, Marks: s.marks(line)}
		if s.byLine && len(lines) > 1 {
			series.Name, series.Style = s.name+": "+line.Label, chart.Nth(i)
			series.Style.Reference = s.isBaseline
		}
		all = append(all, series)
	}
	return all
}

// frontier pools many lines, which often have a point each, and joins the points that no other beats.
func (s curveSide) frontier() chart.Series {
	series := chart.Series{Name: s.name + ", joined along its frontier", Style: s.style}
	for _, line := range s.curve.Lines {
		series.Marks = append(series.Marks, s.marks(line)...)
	}
	slices.SortStableFunc(series.Marks, func(a, b chart.Mark) int { return cmp.Compare(a.X, b.X) })
	var candidates []analysis.XY
	for i := range series.Marks {
		m := &series.Marks[i]
		if !m.Apart {
			candidates = append(candidates, analysis.XY{X: m.X, Y: m.Y, Index: i})
		}
		m.Apart, m.Label = true, ""
	}
	for _, best := range s.axes.plane().Best(candidates) {
		series.Marks[best.Index].Apart = false
	}
	return series
}

func (s curveSide) marks(line review.LineComparison) (marks []chart.Mark) {
	for _, p := range line.Points {
		x, y := s.value(line, p, s.axes.X), s.value(line, p, s.axes.Y)
		if x == nil || y == nil {
			continue
		}
		m := s.axes.mark(fmt.Sprintf("%s: %s, conc %d", s.name, line.Label, p.Conc), *x, *y)
		flags := p.BaselineFlags
		m.Link = linkTo(p.BaselineID)
		if !s.isBaseline {
			m.Link = linkTo(p.ID)
			flags, m.Label = p.Flags, fmt.Sprint("c", p.Conc)
			if delta := p.Metrics[s.axes.Y.Name].DeltaPct; delta != nil {
				m.Tip += "\n" + s.axes.Y.Label + " against the baseline: " + review.Percent(*delta)
			}
		}
		switch {
		case p.Status == review.Lost:
			m.Note, m.Label, m.Tip = chart.Lost, fmt.Sprint("c", p.Conc), m.Tip+"\nLost: run "+s.curve.Of.Run.ID+" does not have this point."
		case p.Status == review.New && s.curve.Baseline != nil:
			m.Note, m.Tip = chart.Added, m.Tip+"\nNew: the baseline does not have this point."
		}
		marks = append(marks, flagged(m, flags))
	}
	return marks
}

// value returns nil for what this side did not measure.
func (s curveSide) value(line review.LineComparison, p review.PointComparison, shown metric.Metric) *float64 {
	measured := p.Metrics[shown.Name]
	if metric.IsSize(shown.Name) {
		size, throughput := float64(p.Conc), p.Metrics[domain.Throughput]
		if shown.Name == metric.GPUs {
			size = float64(line.GPUs)
		}
		if throughput.Baseline != nil {
			measured.Baseline = &size
		}
		if throughput.New != nil {
			measured.New = &size
		}
	}
	if s.isBaseline {
		return measured.Baseline
	}
	return measured.New
}

// flagged adds the flags' reasons to a mark, and takes an outlier off its line.
func flagged(m chart.Mark, flags []domain.Flag) chart.Mark {
	for _, flag := range flags {
		if m.Tip += "\n" + flag.Reason; flag.Label == domain.Outlier {
			m.Note, m.Apart, m.Label = chart.Outlier, true, fmt.Sprintf("c%d outlier", flag.Conc)
		} else if m.Note == (chart.Note{}) {
			m.Note = chart.Flagged
		}
	}
	return m
}
