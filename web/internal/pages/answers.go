package pages

import (
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/words"
)

// An answer is a review.Answer with its badge.
type answer struct {
	Question, Detail words.Phrase
	Headline         badge
}

func answerOf(a review.Answer) answer {
	headline := badgeOf(a.Mark)
	headline.Text = a.Title.Capitalized().String()
	return answer{Question: a.Question, Detail: a.Detail, Headline: headline}
}

// Answers are those of the whole run, whatever the page's filter.
func (run *reviewedRun) Answers() []answer {
	return []answer{answerOf(run.GateAnswer()), answerOf(run.Throughput()), answerOf(run.Accuracy())}
}
