package comment

import (
	"fmt"
	"strings"

	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/words"
)

// A writer writes in one language. Findings come worded from review, and it words only the frame around them.
type writer struct {
	chinese   bool
	publicURL string
	metrics   []string
	// rest ends a list that was cut short, with a link to all of it if there is one.
	rest string
	// explained holds the lines whose explanation stands under a cause.
	explained map[review.About]bool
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

// set writes a phrase, with its text from a run made harmless.
func (w *writer) set(p words.Phrase) string {
	p = p.Set(code, prose)
	return w.pick(p.English, p.Chinese)
}

func (w *writer) commas(parts ...string) string { return strings.Join(parts, w.pick(", ", "，")) }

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
