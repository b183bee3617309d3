package comment

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
)

func (w *writer) line(line *review.LineComparison, curveHasBaseline bool) string {
	text := w.lineTitle(line.ConfigKey, line.Label, line.GPUs)
	if curveHasBaseline {
		text += w.lineSummary(line) + "\n\n"
	}
	return text + w.images(line.BaselineImage, line.Image) + w.table(line)
}

func (w *writer) lineTitle(configKey, label string, gpus int) string {
	return "#### " + w.commas(code(configKey), prose(label), w.gpus(gpus)) + "\n\n"
}

func concsWith(line *review.LineComparison, status string) (concs []int) {
	for _, p := range line.Points {
		if p.Status == status {
			concs = append(concs, p.Conc)
		}
	}
	return slices.Compact(concs)
}

// usedPoints counts the points behind a line's typical change.
func usedPoints(line *review.LineComparison) (n int) {
	for _, p := range line.Points {
		if !p.Excluded && p.Metrics[domain.Throughput].DeltaPct != nil {
			n++
		}
	}
	return n
}

func (w *writer) lineSummary(line *review.LineComparison) string {
	var parts []string
	switch {
	case line.Status == review.Removed:
		return w.pick("Removed: the baseline has this line, and this run does not.", "已移除：基线中有这条配置线，本次运行没有。")
	case line.Status == review.New:
		parts = append(parts, w.pick("New line, with no counterpart in the baseline.", "新增配置线，基线中没有对应项。"))
	case line.TypicalPct == nil:
		parts = append(parts, w.pick("Not comparable: no point has a usable counterpart.", "无法比较：没有一个点在基线中有可用的对应点。"))
	default:
		verdict := w.verdict(line.Verdict)
		parts = append(parts, w.say("%s: throughput %s on %s, against %s.", "%s：吞吐量%s，基于 %s；%s。",
			w.pick(strings.ToUpper(verdict[:1])+verdict[1:], verdict), w.movement(line.Movement), w.points(usedPoints(line)), w.band(line.Movement)))
	}
	for _, p := range line.Points {
		if delta := p.Metrics[domain.Throughput].DeltaPct; p.Excluded && delta != nil {
			culprit := w.pick("its baseline is an outlier", "基线值异常")
			if slices.ContainsFunc(p.Flags, domain.Flag.BreaksShape) {
				culprit = w.pick("it is an outlier", "本次测量值异常")
			}
			parts = append(parts, w.say("Conc %d (%s) is left out because %s.", "并发 %d（%s）因%s未计入。", p.Conc, review.Percent(*delta), culprit))
		}
	}
	if concs := concsWith(line, review.Lost); len(concs) > 0 {
		parts = append(parts, w.say("Lost: conc %s.", "缺失并发 %s。", w.numbers(concs)))
	}
	if concs := concsWith(line, review.New); len(concs) > 0 && line.Status == review.Matched {
		parts = append(parts, w.say("New: conc %s.", "新增并发 %s。", w.numbers(concs)))
	}
	if line.Saturated {
		parts = append(parts, w.pick("Throughput has stopped growing at the top concurrency.", "在最高并发处吞吐量已不再增长。"))
	}
	return w.sentences(parts...)
}

func (w *writer) band(m review.Movement) string {
	width := strconv.FormatFloat(math.Round(1000*m.Band)/10, 'f', -1, 64)
	switch m.BandSource {
	case "config":
		return w.say("a noise band of ±%s%% from this config's history", "噪声带 ±%s%%，取自该配置的历史数据", width)
	case "hardware":
		return w.say("a noise band of ±%s%% from this hardware's history", "噪声带 ±%s%%，取自该硬件的历史数据", width)
	}
	return w.say("the default noise band of ±%s%%", "默认噪声带 ±%s%%", width)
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
		title := c.Title
		if c.Metric == domain.Throughput {
			title = "total " + title
		}
		titles = append(titles, w.pick(strings.ToUpper(title[:1])+title[1:], chineseTitles.Replace(title)))
	}
	return tableHead(titles, 1)
}

var chineseTitles = strings.NewReplacer("total ", "总吞吐 ", "output ", "输出吞吐 ", "mean E2E", "平均端到端", "mean ", "平均 ", "E2E", "端到端")

func (w *writer) table(line *review.LineComparison) string {
	columns := review.ColumnsOf(line)
	var out strings.Builder
	var notes footnotes
	out.WriteString(w.columnTitles(columns))
	for _, p := range line.Points {
		conc := strconv.Itoa(p.Conc)
		if status := w.pointStatus(&p); status != "" && line.Status == review.Matched {
			conc += w.say(" (%s)", "（%s）", status)
		}
		for _, flag := range p.BaselineFlags {
			conc += notes.add(w.pick("Baseline. ", "（基线）") + w.flag(flag))
		}
		for _, flag := range p.Flags {
			conc += notes.add(w.pick("This run. ", "（本次运行）") + w.flag(flag))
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

func (w *writer) pointStatus(p *review.PointComparison) string {
	if p.Excluded {
		return w.pick("left out", "未计入")
	}
	return map[string]string{review.New: w.pick("new", "新增"), review.Lost: w.pick("lost", "缺失"), review.Ambiguous: w.pick("ambiguous", "匹配不唯一")}[p.Status]
}
