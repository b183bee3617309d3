package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

var sampleColumns = columnsOf(`doc_id, first_byte, bytes, passed, strict, flexible`)

func sampleFields(e *domain.SampleEntry) []any {
	return []any{&e.DocID, &e.FirstByte, &e.Bytes, &e.Passed, &e.Strict, &e.Flexible}
}

func (p *PackedContent) saveSamples(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, `DELETE FROM samples WHERE content_id = $1`, p.ID); err != nil { // those that retention left
		return err
	}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"samples"}, append(columns{"content_id"}, sampleColumns...), pgx.CopyFromSlice(len(p.Samples), func(i int) ([]any, error) {
		return append([]any{p.ID}, sampleFields(&p.Samples[i])...), nil
	}))
	return err
}

// samplesFirst ranks the files that are linked to one eval.
const samplesFirst = `l.by_id, a.attempt, a.path COLLATE "C" DESC`

// SamplesFile returns the samples of a published eval, or nil.
func (s *Snapshot) SamplesFile(ctx context.Context, evalID int64) (*StoredAttachment, error) {
	files, err := s.attachments(ctx, `JOIN `+evalLinks+` ON l.attachment_id = a.id
		WHERE l.result_id = $1 AND c.kind = 'samples' AND EXISTS (SELECT FROM evals x JOIN runs r USING (run_id) WHERE x.id = $1 AND `+wasPublished+`)
		ORDER BY `+samplesFirst+` LIMIT 1`, evalID)
	if len(files) == 0 {
		return nil, err
	}
	return files[0], err
}

// SampleEntries returns the questions of a file of samples, by ascending id.
func (s *Snapshot) SampleEntries(ctx context.Context, file Content) ([]*domain.SampleEntry, error) {
	entries, err := collect(ctx, s, sampleFields, `SELECT `+sampleColumns.String()+` FROM samples WHERE content_id = $1 ORDER BY doc_id`, file.ID)
	return entries, wrap(err, "reading samples")
}

// Answers returns, by eval id, the verdict on each question of those evals that have samples.
func (s *Snapshot) Answers(ctx context.Context, evals []*domain.Eval) (map[int64]domain.Answers, error) {
	answers := map[int64]domain.Answers{}
	if len(evals) == 0 {
		return answers, nil
	}
	type row struct {
		evalID                   int64
		questions                []int64
		passed, strict, flexible []*bool
	}
	rows, err := collect(ctx, s, func(r *row) []any { return []any{&r.evalID, &r.questions, &r.passed, &r.strict, &r.flexible} }, `
		SELECT file.result_id, array_agg(doc_id), array_agg(passed), array_agg(strict), array_agg(flexible)
		FROM (
			SELECT DISTINCT ON (l.result_id) l.result_id, a.content_id FROM `+evalLinks+` JOIN attachments a ON a.id = l.attachment_id
			WHERE l.result_id = ANY($1) AND a.task <> '' ORDER BY l.result_id, `+samplesFirst+`) file
		JOIN samples USING (content_id) GROUP BY file.result_id`, mapped(evals, func(e *domain.Eval) int64 { return e.ID }))
	for _, r := range rows {
		answers[r.evalID] = domain.Answers{}
		for metric, verdicts := range map[string][]*bool{"score": r.passed, "em_strict": r.strict, "em_flexible": r.flexible} {
			if right := rightAnswers(r.questions, verdicts); right != nil {
				answers[r.evalID][metric] = right
			}
		}
	}
	return answers, wrap(err, "reading the answers of evals")
}

// rightAnswers returns nil unless every question has a verdict: a test on some of them would not be about the score.
func rightAnswers(questions []int64, verdicts []*bool) map[int64]bool {
	right := make(map[int64]bool, len(questions))
	for i, verdict := range verdicts {
		if verdict == nil {
			return nil
		}
		right[questions[i]] = *verdict
	}
	return right
}
