package comment

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/words"
)

func (w *writer) line(curve *review.CurveComparison, line *review.LineComparison) string {
	text := w.lineTitle(line.ConfigKey, line.Label, line.GPUs)
	if curve.Baseline != nil {
		text += w.set(words.Sentences(line.Sentences(), line.Noise())) + "\n\n"
	}
	if !w.explained[curve.About(*line)] {
		for _, sentence := range line.Explanation() {
			text += w.set(sentence) + "\n\n"
		}
	}
	return text + w.images(line.BaselineImage, line.Image) + w.table(line)
}

func (w *writer) lineTitle(configKey, label string, gpus int) string {
	return "#### " + w.commas(code(configKey), prose(label), w.set(words.Count(gpus, "GPU", "张 GPU"))) + "\n\n"
}

func (w *writer) image(image *view.Image) string {
	switch {
	case image == nil:
		return ""
	case image.Digest == nil || strings.Contains(image.Ref, "@sha256:"):
		return code(image.Ref)
	}
	return w.say("%s (%s)", "%s（%s）", code(image.Ref), code(*image.Digest))
}

func (w *writer) images(baseline, latest *view.Image) string {
	switch before, after := w.image(baseline), w.image(latest); {
	case before == "" && after == "":
		return ""
	case before == after:
		return w.say("Image, as in the baseline: %s\n\n", "镜像（与基线相同）：%s\n\n", after)
	case before == "":
		return w.say("Image: %s\n\n", "镜像：%s\n\n", after)
	case after == "":
		return w.say("Baseline image: %s\n\n", "基线镜像：%s\n\n", before)
	default:
		return w.say("- Baseline image: %s\n- New image: %s\n\n", "- 基线镜像：%s\n- 本次镜像：%s\n\n", before, after)
	}
}

func (w *writer) columnTitles(columns []review.Column) string {
	titles := []string{w.pick("Conc", "并发")}
	for _, c := range columns {
		titles = append(titles, w.set(c.Title().Capitalized()))
	}
	return tableHead(titles, 1)
}

func (w *writer) table(line *review.LineComparison) string {
	columns := review.Columns(w.metrics, line.Measured())
	var out strings.Builder
	var notes footnotes
	out.WriteString(w.columnTitles(columns))
	for _, p := range line.Points {
		conc := strconv.Itoa(p.Conc)
		if mark := line.Mark(p); !mark.Empty() {
			conc += w.say(" (%s)", "（%s）", w.set(mark))
		}
		for _, note := range p.Footnotes() {
			conc += notes.add(w.set(note))
		}
		cells := []string{conc}
		for _, c := range columns {
			cell := c.Change(p.Metrics[c.Metric])
			if p.Metrics[c.Metric].Verdict == analysis.Regressed {
				cell = "**" + cell + "**"
			}
			cells = append(cells, cell)
		}
		out.WriteString(row(cells...))
	}
	return out.String() + "\n" + strings.Join(notes, "")
}

// footnotes stand under their table. GitHub's own would all go to the end of the comment.
type footnotes []string

// add returns the note's mark.
func (f *footnotes) add(text string) string {
	mark := fmt.Sprintf("<sup>%d</sup>", len(*f)+1)
	*f = append(*f, mark+" "+text+"\n\n")
	return " " + mark
}
