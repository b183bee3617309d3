package pages

import (
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/web/internal/chart"
)

var changeNotes = map[string]chart.Note{analysis.Step: chart.Step, analysis.Shift: chart.Step, analysis.Blip: chart.Blip, analysis.Unconfirmed: chart.Open}

func plotHistory(line []published.Series, visits []*visit, shown metric.Metric) *chart.Plot {
	plot := &chart.Plot{Title: shown.Label + " over time: " + line[0].CurveLabel + ", " + line[0].Label, RuleLegend: "Image change",
		X: chart.Axis{Title: "Published runs, in order", Spacing: chart.Ordinal}, Y: chart.Axis{Title: shown.Title(), Spacing: chart.Fitted}}
	// Runs come in bursts, months apart, so an axis of time would hide most of them behind each other.
	places := map[string]float64{}
	for _, v := range slices.Backward(visits) {
		places[v.Run.ID], plot.X.Labels = float64(len(places)), append(plot.X.Labels, v.Run.Date)
	}
	allPositive := true
	for i, series := range line {
		drawn := chart.Series{Name: fmt.Sprint("Conc ", series.Conc), Style: chart.Nth(i)}
		for _, value := range series.Values {
			drawn.Marks, allPositive = append(drawn.Marks, historyMark(drawn.Name, places[value.Run.ID], value, shown)), allPositive && value.Value > 0
		}
		for _, change := range series.Changes {
			m := &drawn.Marks[change.Index]
			m.Note, m.Tip = changeNotes[change.Kind], m.Tip+"\n"+change.Reason
		}
		plot.Series = append(plot.Series, drawn)
	}
	if len(line) > 1 && allPositive { // So that a change of 10% is as tall at every concurrency.
		plot.Y = chart.Axis{Title: shown.Title() + ", logarithmic", Spacing: chart.Log}
	}
	for _, v := range visits {
		if v.ImageChanged {
			rule := chart.Rule{X: places[v.Run.ID], Link: sourceOf(v.Value),
				Tip: fmt.Sprintf("Image change on %s\nFrom %s\nTo %s", v.Run.Date, imageName(v.ImageBefore), imageName(v.Image))}
			if v.PR != nil {
				rule.Label, rule.Tip = fmt.Sprint("#", *v.PR), fmt.Sprint(rule.Tip, "\nPull request #", *v.PR)
			}
			plot.Rules = append(plot.Rules, rule)
		}
	}
	return plot
}

func historyMark(name string, x float64, value published.Value, shown metric.Metric) chart.Mark {
	m := chart.Mark{X: x, Y: shown.InUnit(value.Value), Link: sourceOf(value),
		Tip: fmt.Sprintf("%s, %s\n%s\nRun %s", name, value.Run.Date, shown.Describe(value.Value), value.Run.ID)}
	if value.PR != nil {
		m.Tip += fmt.Sprint(", pull request #", *value.PR)
	}
	if value.Image != nil {
		m.Tip += "\n" + value.Image.Ref
	}
	for _, flag := range value.Flags {
		if flag.Kind != domain.Blip { // Blips come with the changes, which are those of the chosen metric.
			m.Note, m.Tip = chart.Flagged, m.Tip+"\n"+flag.Reason
		}
	}
	return m
}

// sourceOf is the address of a value's pull request, or else of its run.
func sourceOf(value published.Value) string {
	if value.PRURL != nil {
		return *value.PRURL
	}
	return "/runs/" + value.Run.ID
}
