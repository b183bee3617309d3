package warehouse

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// manyAttempts is from how many on a run's attempts are derived once for all, since each derivation reads and writes all before it.
const manyAttempts = 4

// A Batch ingests several attempts in one transaction.
type Batch struct {
	writer  *writer
	publish *domain.Change
}

// InBatch commits all that fill ingests, or nothing. Other writers wait meanwhile.
func InBatch(ctx context.Context, s *store.Store, publish *domain.Change, fill func(*Batch) error) error {
	return write(ctx, s, func(w *writer) error { return fill(&Batch{writer: w, publish: publish}) })
}

// Follows reports whether two are different attempts of one run that can be derived together. Either may be nil.
func (s *Submission) Follows(previous *Submission) bool {
	if s == nil || previous == nil || s.state != nil || previous.state != nil {
		return false
	}
	return s.record.RunID == previous.record.RunID && s.record.Attempt != previous.record.Attempt
}

// Ingest does what the function Ingest does for each of some attempts, which follow each other.
// Where they are many, each report has the run as it stands after all of them.
func (b *Batch) Ingest(ctx context.Context, attempts []*Submission) (all [][]Ingested, err error) {
	together := 1
	if len(attempts) >= manyAttempts {
		together = len(attempts)
	}
	for some := range slices.Chunk(attempts, together) {
		b.writer.decoded, b.writer.newArtifacts = map[artifactPlace]*decode.Artifact{}, false
		results, err := b.writer.ingest(ctx, some, b.publish)
		if err != nil {
			return nil, err
		}
		all = append(all, results...)
	}
	return all, nil
}
