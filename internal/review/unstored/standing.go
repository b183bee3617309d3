package unstored

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/store"
)

// Stand ranks results among the published frontiers.
func Stand(ctx context.Context, s *store.Snapshot, results Results, q published.StandingQuery) (*published.Standings, error) {
	derived, err := deriveAt(ctx, s, results)
	if err != nil {
		return nil, err
	}
	points := slices.DeleteFunc(derived.Points, func(p *domain.Point) bool { return p.Withdrawn })
	all, err := published.Stand(ctx, s, points, q)
	if err != nil {
		return nil, err
	}
	for _, note := range ingestNotes(derived.Attempts[0].Report, results.Warnings()) {
		all.Notes = append(all.Notes, note.Text)
	}
	return all, nil
}
