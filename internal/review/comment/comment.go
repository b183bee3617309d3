// Package comment writes a comparison as the Markdown of a pull request
// comment: the verdict first, then the evidence, worst first.
package comment

import (
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/unstored"
	"github.com/inferencex/ixw/internal/review/words"
)

// maxBytes keeps a comment, with the marker that it is posted under, within 60,000. GitHub refuses 65,536 characters.
const maxBytes = 59_800

// A Lang is the language of a comment.
type Lang string

// The languages. The zero Lang is English.
const (
	English Lang = "en"
	Chinese Lang = "zh"
	Both    Lang = "both"
)

// Options says how to write a comment.
type Options struct {
	Lang Lang
	// PublicURL is the base of the links to our own pages, with no final slash. Empty leaves them out.
	PublicURL string
	// Metrics, from review.ChooseMetrics, replace the tables' usual columns.
	Metrics []string
}

// write has compose write once for each language, within its share of the room.
func (o Options) write(compose func(w *writer, room int) string) string {
	in := func(chinese bool, room int) string {
		base := strings.NewReplacer("(", "%28", ")", "%29", " ", "%20").Replace(strings.TrimRight(o.PublicURL, "/"))
		return compose(&writer{chinese: chinese, publicURL: base, metrics: o.Metrics, explained: map[review.About]bool{}}, room)
	}
	var text string
	if o.Lang == Both {
		text = in(false, maxBytes/2) + folded("中文", in(true, maxBytes/2-trimmings))
	} else {
		text = in(o.Lang == Chinese, maxBytes)
	}
	return strings.TrimRight(text, "\n") + "\n"
}

// Markdown writes the comment.
func Markdown(c *review.Comparison, options Options) string {
	return options.write(func(w *writer, room int) string { return w.comparison(c, room) })
}

// comparison gives each part a share of the room. What one leaves goes to the curves' tables, which are set last.
func (w *writer) comparison(c *review.Comparison, room int) string {
	var identity, links string
	if unstored.Is(c) {
		w.publicURL = "" // No page shows these results.
	} else {
		identity, links = w.run(c), w.links(c)
	}
	curves := pointers(c.WorstFirst())
	heading, evalSummary := w.heading(c), w.evalSummary(c)
	reasons := w.titled("What needs attention", "需要关注", list(w, review.Causes(c.Reasons), room/6, func(cause *review.Cause) string { return w.cause(c, cause) }))
	notes := w.titled("Notes", "备注", list(w, c.OtherNotes(), room/20, func(n *review.Note) string { return w.set(n.Told(review.About{})) }))
	evals := w.evals(c.Evals, room/8)

	left := room - len(heading+evalSummary+reasons+notes+identity+evals+links)
	sentences := list(w, curves, left-room/6, func(curve **review.CurveComparison) string { return w.curveSentence(*curve) })
	return heading + sentences + evalSummary + reasons + notes + identity + w.evidence(curves, left-len(sentences)) + evals + links
}

func (w *writer) titled(english, chinese, body string) string {
	if body == "" {
		return ""
	}
	return "**" + w.pick(english, chinese) + "**\n\n" + body
}

var gateMarks = map[string]string{review.Pass: "✅ ", review.Warn: "⚠️ ", review.Pending: "⏳ ", review.Fail: "❌ "}

func (w *writer) heading(c *review.Comparison) string {
	gate := c.GateAnswer()
	text := w.say("## %s%s: %s\n\n%s\n\n", "## %s%s：%s\n\n%s\n\n", gateMarks[c.Gate], w.set(gate.Question), w.set(gate.Title), w.set(c.HeadlineWords()))
	if len(c.Curves) > unfoldedCurves {
		text += w.set(words.Sentences(c.Throughput().Detail, words.Say("Worst first:", "问题最大的排在最前："))) + "\n\n"
	}
	return text
}

// cause leaves out the name of a run's only curve.
func (w *writer) cause(c *review.Comparison, cause *review.Cause) string {
	var known review.About
	if len(c.Curves) == 1 && cause.Line != "" {
		known.Curve = c.Curves[0].Label
	}
	text := gateMarks[cause.Gate] + w.set(cause.Told(known))
	if w.publicURL != "" {
		text += " " + w.link("Evidence", "依据", c.EvidencePath(cause.About))
	}
	for _, symptom := range cause.Symptoms {
		text += "\n  - " + w.set(symptom.Told(cause.About))
	}
	for _, sentence := range c.Explanation(*cause) {
		text += "\n  - " + w.set(sentence)
		w.explained[review.About{Curve: cause.Curve, Line: cause.Line, ConfigKey: cause.ConfigKey}] = true
	}
	return text
}

func (w *writer) run(c *review.Comparison) string {
	r := c.Run
	status := map[domain.Status]string{domain.Official: "已发布", domain.Unofficial: "未发布", domain.Withdrawn: "已撤回"}[r.Status]
	choice := map[string]string{
		"current": w.pick(" It is compared with what is published now.", "基线为当前已发布的数据。"),
		"run":     w.pick(" It is compared with a chosen run.", "基线为指定的运行。"),
		"date":    w.pick(" It is compared with what was published on a chosen day.", "基线为指定日期已发布的数据。"),
		"image":   w.pick(" It is compared with the results of a chosen image.", "基线为指定镜像的结果。"),
	}[c.BaselineChoice]
	return w.say("This run: %s (%s).%s\n\n", "本次运行：%s（%s）。%s\n\n", w.runRef(r, nil), w.pick(string(r.Status), status), choice)
}

// links also makes the review page the place for what does not fit.
func (w *writer) links(c *review.Comparison) string {
	if w.publicURL == "" {
		return ""
	}
	w.rest = w.say(" %s has everything.", "完整内容见%s。", w.link("The review page", "评审页面", c.CurvesPath()))
	links := []string{w.link("Charts", "性能图表", c.CurvesPath()), w.link("Evals", "精度评测", c.EvalsPath()), w.link("Sign-off checks", "签核检查", c.RunPath())}
	return strings.Join(links, " · ") + "\n\n"
}

func (w *writer) link(english, chinese, path string) string {
	return "[" + w.pick(english, chinese) + "](" + w.publicURL + path + ")"
}

func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}
