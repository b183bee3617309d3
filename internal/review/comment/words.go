package comment

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
)

// A writer writes in one language. Each sentence stands in the code beside its translation.
type writer struct {
	chinese   bool
	publicURL string
	// rest ends a list that was cut short, with a link to all of it if there is one.
	rest string
}

func (w *writer) pick(english, chinese string) string {
	if w.chinese {
		return chinese
	}
	return english
}

func (w *writer) say(english, chinese string, args ...any) string {
	return fmt.Sprintf(w.pick(english, chinese), args...)
}

// count takes the Chinese noun with its measure word.
func (w *writer) count(n int, english, chinese string) string {
	return w.pick(domain.Count(n, english), fmt.Sprint(n, " ", chinese))
}

func (w *writer) points(n int) string { return w.count(n, "point", "个点") }
func (w *writer) lines(n int) string  { return w.count(n, "line", "条配置线") }
func (w *writer) curves(n int) string { return w.count(n, "curve", "条曲线") }
func (w *writer) gpus(n int) string   { return w.count(n, "GPU", "张 GPU") }

func (w *writer) commas(parts ...string) string    { return strings.Join(parts, w.pick(", ", "，")) }
func (w *writer) sentences(parts ...string) string { return strings.Join(parts, w.pick(" ", "")) }

func (w *writer) numbers(values []int) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = strconv.Itoa(value)
	}
	return strings.Join(texts, w.pick(", ", "、"))
}

var chineseVerdicts = map[analysis.Verdict]string{
	analysis.Improved: "提升", analysis.Regressed: "退化", analysis.Mixed: "有升有降", analysis.Unchanged: "持平",
	analysis.NotComparable: "无法比较", analysis.Inconclusive: "尚无定论", analysis.NoOverlap: "区间不重叠", review.NoBaseline: "无基线",
}

func (w *writer) verdict(v analysis.Verdict) string {
	if chinese, found := chineseVerdicts[v]; found && w.chinese {
		return chinese
	}
	return strings.ReplaceAll(string(v), "_", " ")
}

// change gives a typical change with its range, or the one change if all are alike.
func (w *writer) change(typical, lowest, highest float64) string {
	if review.Percent(lowest) == review.Percent(highest) {
		return w.say("%s", "变化 %s", review.Percent(typical))
	}
	return w.say("typically %s (%s to %s)", "典型变化 %s（%s 至 %s）", review.Percent(typical), review.Percent(lowest), review.Percent(highest))
}

func (w *writer) movement(m review.Movement) string {
	if m.TypicalPct == nil {
		return w.verdict(m.Verdict)
	}
	return w.change(*m.TypicalPct, *m.MinPct, *m.MaxPct)
}

// identity names a run, without a final stop.
func (w *writer) identity(b review.Baseline) string {
	parts := []string{runLink(b.RunID, b.URL), w.say("attempt %d", "第 %d 次尝试", b.Attempt), b.Date}
	if b.HeadSHA != nil {
		parts = append(parts, w.pick("commit ", "提交 ")+code(fmt.Sprintf("%.8s", *b.HeadSHA)))
	}
	if b.PR != nil { // With no "#", which would leave a trace on that pull request.
		parts = append(parts, w.say("pull request %d", "PR %d", *b.PR))
	}
	return w.commas(parts...)
}

func (w *writer) runRef(r view.RunRef, pr *int) string {
	return w.identity(review.Baseline{RunID: r.ID, Attempt: r.Attempt, Date: r.Date, HeadSHA: r.HeadSHA, URL: r.URL, PR: pr})
}
