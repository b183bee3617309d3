package comment

import (
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
)

// Baseline writes a config key's published results, as a pull request states them before its sweep has run.
func Baseline(b *published.KeyBaseline, options Options) string {
	return options.write(func(w *writer, room int) string {
		heading := w.pick("## Published baseline of ", "## 已发布的基线：") + code(b.ConfigKey)
		if b.Date != nil {
			heading += w.say(" on %s", "（截至 %s）", *b.Date)
		}
		heading += "\n\n"
		if len(b.Lines) == 0 {
			heading += w.pick("No benchmark result is published.", "没有已发布的基准结果。") + "\n\n"
		}
		evals := w.publishedEvals(b.Evals, room/4)
		lines := fit(b.Lines, w.within(room)-len(heading+evals), w.publishedLine)
		return heading + strings.Join(lines, "") + w.leftOut(len(b.Lines)-len(lines)) + evals
	})
}

func (w *writer) publishedLine(line *published.Line) string {
	var out strings.Builder
	out.WriteString(w.lineTitle(line.CurveLabel, line.Label, line.GPUs) + w.say("Run %s.", "运行 %s。", w.runRef(line.Run.RunRef, line.Run.PR)))
	if !line.Current {
		out.WriteString(w.pick(" **A newer run of this curve has replaced these points.**", " **这些点已被该曲线更新的运行取代。**"))
	}
	columns := review.Columns(w.metrics, review.MeasuredOn(line))
	out.WriteString("\n\n" + w.images(nil, line.Image) + w.setup(line) + w.columnTitles(columns))
	var notes footnotes
	for _, p := range pointers(line.Points) {
		cells := []string{strconv.Itoa(p.Conc)}
		for _, flag := range p.Flags {
			cells[0] += notes.add(w.set(review.FlagWords(flag)))
		}
		for _, c := range columns {
			cells = append(cells, c.Of(p))
		}
		out.WriteString(row(cells...))
	}
	return out.String() + "\n" + strings.Join(notes, "")
}

// setup names a line's checkpoint and nodes, or its clusters where no node is known.
func (w *writer) setup(line *published.Line) (text string) {
	if line.Checkpoint != nil {
		text = w.say("Checkpoint: %s\n\n", "权重：%s\n\n", code(*line.Checkpoint))
	}
	if len(line.Nodes) > 0 {
		return text + w.say("Nodes: %s\n\n", "节点：%s\n\n", code(strings.Join(line.Nodes, ", ")))
	}
	if len(line.Clusters) > 0 {
		return text + w.say("Clusters: %s\n\n", "集群：%s\n\n", code(strings.Join(line.Clusters, ", ")))
	}
	return text
}

func (w *writer) publishedEvals(evals []view.Eval, room int) string {
	if len(evals) == 0 {
		return ""
	}
	head := "### " + w.pick("Evals", "精度评测") + "\n\n" + tableHead(strings.Split(w.pick("Config|Conc|Task|Score|Threshold|Run", "配置|并发|任务|得分|阈值|运行"), "|"), 6)
	rows := fit(evals, w.within(room)-len(head), func(e *view.Eval) string {
		value := score(e.Score)
		if e.SE != nil {
			value += " ±" + score(*e.SE)
		}
		gate := w.threshold(&review.ScoreComparison{Threshold: e.Threshold, Gate: e.Gate, Marginal: e.Marginal})
		return row(w.commas(w.workload(e.Curve), prose(e.Label)), concText(e.Conc), w.set(review.ScoreName(e.Task, e.Metric)), value, gate, w.commas(runLink(e.Run.ID, e.Run.URL), e.Run.Date))
	})
	return head + strings.Join(rows, "") + "\n" + w.leftOut(len(evals)-len(rows))
}

func concText(conc *int) string {
	if conc == nil {
		return "-"
	}
	return strconv.Itoa(*conc)
}
