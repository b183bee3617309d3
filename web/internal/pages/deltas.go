package pages

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/words"
)

var tableMetrics = []string{domain.Throughput, "output_tput_per_gpu", domain.Interactivity, "median_ttft", "median_tpot", "median_e2el",
	"p90_e2e_norm_intvty", "mean_trace_cache_hit_rate", domain.RepeatCount, domain.RepeatSpread}

// A deltaTable is a curve's points against their baselines, line by line.
type deltaTable struct {
	Caption string
	Columns []metric.Metric
	Lines   []deltaLine
}

type deltaLine struct {
	review.LineComparison
	Anchor string
	Rows   []deltaRow
}

type deltaRow struct {
	review.PointComparison
	Mark  words.Phrase
	Cells []deltaCell
}

// URL is the page of the run's point or, where that is lost, of the baseline's.
func (r deltaRow) URL() string { return linkTo(cmp.Or(r.ID, r.BaselineID)) }

type deltaCell struct {
	// Delta and Verdict are empty when one side has no value.
	Delta   string
	Verdict badge
	Values  string
}

// deltasOf has the usual columns and those of the axes, as far as they were measured.
func deltasOf(curve runCurve, a axes) deltaTable {
	table := deltaTable{Caption: curve.Of.Name() + " against its baseline: " + curve.Label}
	measured := curve.Measured()
	for _, name := range append(slices.Clone(tableMetrics), a.Y.Name, a.X.Name) {
		if m := metric.Of(metric.MedianOrMean(name, measured)); slices.Contains(measured, m.Name) && !slices.Contains(table.Columns, m) {
			table.Columns = append(table.Columns, m)
		}
	}
	for _, line := range curve.LinesWorstFirst() {
		shown := deltaLine{LineComparison: line, Anchor: curve.Of.Anchor(curve.About(line))}
		for _, p := range line.Points {
			shown.Rows = append(shown.Rows, table.row(line, p))
		}
		table.Lines = append(table.Lines, shown)
	}
	return table
}

// Length counts the rows of all lines.
func (t deltaTable) Length() (rows int) {
	for _, line := range t.Lines {
		rows += len(line.Rows)
	}
	return rows
}

// Long reports whether the table would keep a reader from the next curve.
func (t deltaTable) Long() bool { return t.Length() > 14 }

// Width counts the columns with that of the concurrency.
func (t deltaTable) Width() int { return len(t.Columns) + 1 }

func (t deltaTable) row(line review.LineComparison, p review.PointComparison) deltaRow {
	row := deltaRow{PointComparison: p, Mark: line.Mark(p)}
	for _, shown := range t.Columns {
		row.Cells = append(row.Cells, cellOf(p.Metrics[shown.Name], shown, p.Excluded))
	}
	return row
}

func cellOf(change review.MetricChange, shown metric.Metric, excluded bool) deltaCell {
	var values []string
	for _, value := range []*float64{change.Baseline, change.New} {
		if value != nil {
			values = append(values, shown.Text(*value))
		}
	}
	cell := deltaCell{Values: strings.Join(values, " → ")}
	if change.Baseline != nil && change.New == nil {
		cell.Values = "was " + cell.Values
	}
	if change.DeltaPct == nil {
		return cell
	}
	cell.Delta, cell.Verdict = review.Percent(*change.DeltaPct), badgeOf(change.Verdict)
	// An arrow would mislead here: a latency improves by falling.
	cell.Verdict.Icon = map[analysis.Verdict]string{analysis.Improved: tickIcon, analysis.Regressed: crossIcon}[change.Verdict]
	if excluded {
		cell.Verdict = badgeOf("left out")
	}
	return cell
}
