package pages

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/comment"
	"github.com/inferencex/ixw/internal/review/signoff"
)

const (
	problemsPerPage = 50
	// checksPatience is how long the page waits for what only GitHub knows. The checks then say that it did not answer.
	checksPatience = 5 * time.Second
)

var (
	outcomesWorstFirst = []domain.Outcome{domain.Rejected, domain.Held, domain.Failed, domain.Superseded}
	languages          = []option{{"", "English"}, {string(comment.Chinese), "中文"}, {string(comment.Both), "Both"}}
)

type runBody struct {
	*reviews
	Detail *view.RunDetail
	// These three are empty for a merge run whose sweep is missing.
	SignOff   *signoff.SignOff
	Comment   string
	Languages []tab

	Problems []attemptProblem
	Filter   filter
	Pager    pager
	Files    []link
}

// An attemptProblem is a row or file that an attempt's report names.
type attemptProblem struct {
	Attempt int
	domain.Problem
}

func runPage(ctx context.Context, r *request) (*page, error) {
	if err := r.takeNoFilters("config_key"); err != nil {
		return nil, err
	}
	all, err := r.review(ctx)
	if err != nil {
		return nil, err
	}
	id := r.runs[0].id
	body := &runBody{reviews: all, Files: []link{{"JSON", "/api/v2/runs/" + view.ID(id)}, r.Query.file("csv")}}
	if body.Detail, err = view.LoadRunDetail(ctx, r.snapshot, id); errors.Is(err, domain.ErrNotFound) {
		return all.absentPage(), nil
	} else if err != nil {
		return nil, err
	}
	report := r.Query.within("report")
	problems, filter := narrow(report, problemsOf(body.Detail), []facet[attemptProblem]{
		{"outcome", "Outcome", func(p attemptProblem) string { return string(p.Outcome) }},
	})
	body.Filter = filter
	if body.Problems, body.Pager, err = pageOf(report, problems, problemsPerPage); err != nil {
		return nil, err
	}
	p := all.page("run", body, nil)
	p.table = func() *table { return problemsTable(body.Detail.ID, problems) }
	if len(all.stored()) == 0 {
		return p, nil
	}
	if err := r.writeComment(body); err != nil {
		return nil, err
	}
	evidence, err := signoff.Load(ctx, r.snapshot, id)
	if err != nil {
		return nil, err
	}
	evidence.AskGitHub(ctx, r.GitHub) // Its answers were fetched before the snapshot.
	body.SignOff = evidence.Judge()
	return p, nil
}

// problemsOf takes those of all attempts, since a later one inherits files from those before it.
func problemsOf(detail *view.RunDetail) (problems []attemptProblem) {
	for _, attempt := range slices.Backward(detail.Attempts) {
		for _, problem := range attempt.Report.Problems {
			problems = append(problems, attemptProblem{attempt.Attempt, problem})
		}
	}
	slices.SortStableFunc(problems, func(a, b attemptProblem) int {
		return cmp.Compare(slices.Index(outcomesWorstFirst, a.Outcome), slices.Index(outcomesWorstFirst, b.Outcome))
	})
	return problems
}

func (r *request) writeComment(body *runBody) error {
	lang, err := r.Query.oneOf("lang", string(comment.English), string(comment.Chinese), string(comment.Both))
	if err != nil {
		return err
	}
	compared := body.Runs[0].Comparison
	metrics, err := review.ChooseMetrics(r.Query.values["metrics"], compared.Measured())
	if err != nil {
		return err
	}
	body.Comment = comment.Markdown(compared, comment.Options{Lang: comment.Lang(lang), PublicURL: r.PublicURL, Metrics: metrics})
	for _, language := range languages {
		body.Languages = append(body.Languages, tab{link{language.Text, r.Query.within("comment").with("lang", language.Value).String()},
			cmp.Or(language.Value, string(comment.English)) == cmp.Or(lang, string(comment.English))})
	}
	return nil
}
