package pages

import (
	"fmt"
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/web/internal/chart"
)

// styleOf lets a hardware keep its colour whatever the day, filter and ranking.
func (b *frontiersBody) styleOf(hardware string) chart.Style {
	all := distinct(b.curves, func(c domain.Curve) string { return c.Hardware })
	return chart.Nth(max(0, slices.Index(all, hardware)))
}

func (b *frontiersBody) draw(frontiers []published.Frontier) {
	b.Plot = b.Axes.plot(b.Model + ", " + b.Workload.Label())
	if b.At > 0 {
		b.Plot.RuleLegend = "Where the ranking is read"
		b.Plot.Rules = []chart.Rule{{X: b.At, Tip: b.Plot.RuleLegend + "\n" + b.Axes.X.Describe(b.Axes.X.Stored(b.At))}}
	}
	for _, frontier := range frontiers {
		series := chart.Series{Name: frontier.Name, Style: b.styleOf(frontier.Hardware), Course: b.Axes.course(frontier.Drawing.Best)}
		for _, p := range frontier.Points {
			m := b.Axes.mark(fmt.Sprintf("%s, conc %d", p.Label, p.Conc), p.X, p.Y)
			if p.Dataset != nil {
				m.Tip += "\nData set: " + *p.Dataset
			}
			m.Tip += "\nPublished on " + p.Run.Date
			m.Link = pointURL(p.ID)
			series.Marks = append(series.Marks, flagged(m, p.Flags))
		}
		b.Plot.Series = append(b.Plot.Series, series)
		b.Frontiers = append(b.Frontiers, rankedFrontier{Frontier: frontier, Key: series.Style})
	}
}

// course follows the curve on which a frontier is read, so that the chart shows what the ranking says.
func (a axes) course(frontier analysis.Frontier) (places []chart.Place) {
	const pieces = 10
	for i, from := range frontier {
		places = append(places, chart.Place{X: a.X.InUnit(from.X), Y: a.Y.InUnit(from.Y)})
		for piece := 1.0; piece < pieces && i+1 < len(frontier); piece++ {
			x := from.X + (frontier[i+1].X-from.X)*piece/pieces
			if reading, inRange := frontier.At(x); inRange {
				places = append(places, chart.Place{X: a.X.InUnit(x), Y: a.Y.InUnit(reading.Y)})
			}
		}
	}
	return places
}

func (b *frontiersBody) drawTrends(q query, trends []published.Trend) {
	if len(trends) == 0 {
		return
	}
	b.Trend = b.Axes.plot("")
	b.Trend.Title = b.Axes.Y.Label + " at " + b.Where() + " over time: " + b.Model + ", " + b.Workload.Label()
	b.Trend.X = chart.Axis{Title: "Day of publication", Spacing: chart.Days}
	end := math.Inf(-1)
	for _, trend := range trends {
		end = max(end, chart.Day(trend.Values[len(trend.Values)-1].Day))
	}
	for _, trend := range trends {
		b.Trend.Series = append(b.Trend.Series, b.steps(q, trend, end)...)
	}
}

// steps returns a series for each stretch in which a trend has a value. The last lasts until the day end.
func (b *frontiersBody) steps(q query, trend published.Trend, end float64) (stretches []chart.Series) {
	for i, value := range trend.Values {
		if value.Figure() == nil {
			continue
		}
		if i == 0 || trend.Values[i-1].Figure() == nil {
			stretches = append(stretches, chart.Series{Name: nameIn(b.names.Hardware, trend.Hardware), Style: b.styleOf(trend.Hardware)})
		}
		series := &stretches[len(stretches)-1]
		m := b.trendMark(q, series.Name, value)
		until, isLast := end, i+1 == len(trend.Values)
		if !isLast {
			until = chart.Day(trend.Values[i+1].Day)
		}
		series.Course = append(series.Course, chart.Place{X: m.X, Y: m.Y}, chart.Place{X: until, Y: m.Y})
		if isLast || standsOut(m, series.Marks) {
			series.Marks = append(series.Marks, m)
		}
	}
	return stretches
}

// standsOut keeps the noise of nightly runs from burying a line in marks.
func standsOut(m chart.Mark, earlier []chart.Mark) bool {
	const noise = 0.03
	if len(earlier) == 0 {
		return true
	}
	last := earlier[len(earlier)-1]
	return m.Note != last.Note || math.Abs(m.Y-last.Y) > noise*last.Y
}

func (b *frontiersBody) trendMark(q query, name string, value published.DayReading) chart.Mark {
	y := b.Axes.Y
	m := chart.Mark{X: chart.Day(value.Day), Y: y.InUnit(*value.Figure()), Link: q.with("date", value.Date).String()}
	m.Tip = fmt.Sprintf("%s, %s\n%s: %s %s", name, value.Date, y.Label, value.Text(y), y.Unit)
	if value.Interpolated {
		m.Tip += "\nMeasured: " + value.MeasuredText(y)
	}
	if value.Cost != nil {
		m.Tip += "\n" + value.Cost.TotalText() + " a million tokens, at today's " + value.Cost.Basis + " price"
	}
	if value.AtLeast != nil {
		m.Note = chart.Limit
	}
	return m
}
