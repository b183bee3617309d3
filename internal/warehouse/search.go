package warehouse

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// OpenSearch returns how a pull looked for a merge run's source. It is zero
// if none did, or if an operator has since named the source.
func OpenSearch(ctx context.Context, s *store.Snapshot, mergeID int64) (decode.Search, error) {
	changes, err := s.Changes(ctx, mergeID)
	if err != nil || slices.ContainsFunc(changes, func(c domain.Change) bool { return c.MergeRunID == mergeID }) {
		return decode.Search{}, err
	}
	attempts, err := s.StoredAttempts(ctx, mergeID)
	for _, attempt := range slices.Backward(attempts) {
		named := slices.DeleteFunc(attempt.Artifacts, func(a domain.Artifact) bool { return !decode.IsReuse(a.Name) })
		if len(named) == 0 {
			continue
		}
		if err := s.LoadFiles(ctx, named); err != nil {
			return decode.Search{}, err
		}
		return decode.Read(named[0]).Search, nil
	}
	return decode.Search{}, err
}
