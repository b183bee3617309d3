// Package follow has both ends of copying one warehouse into another: what a source offers, and the follower.
//
// A run travels as its input, as in an export, and the follower derives it. So all that decides
// what is published needs no second implementation, and a source is trusted no more than a run folder.
package follow

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/store"
)

// Offers is all that a warehouse offers to its followers.
type Offers struct {
	Runs    []OfferedRun        `json:"runs" doc:"The published and withdrawn runs, and those that bear on them, in the order in which to copy them"`
	Catalog []runstate.Addition `json:"catalog" doc:"Operators' additions, in the order in which they apply"`
}

// An OfferedRun is a store.Offer.
type OfferedRun struct {
	RunID    string `json:"run_id"`
	Revision string `json:"revision" doc:"Changes whenever the run may have"`
}

// LoadOffers returns them.
func LoadOffers(ctx context.Context, s *store.Snapshot) (*Offers, error) {
	runs, err := s.Offers(ctx, 0)
	if err != nil {
		return nil, err
	}
	additions, err := s.CatalogAdditions(ctx)
	offers := &Offers{Runs: []OfferedRun{}, Catalog: append([]runstate.Addition{}, additions...)}
	for _, run := range runs {
		offers.Runs = append(offers.Runs, OfferedRun{RunID: strconv.FormatInt(run.RunID, 10), Revision: run.Revision})
	}
	return offers, err
}

// parseOffers refuses a list with any fault, since a run that is missing from it is withdrawn.
func parseOffers(data []byte) (runs []store.Offer, catalog []runstate.Addition, err error) {
	var offers Offers
	if err := json.Unmarshal(data, &offers); err != nil {
		return nil, nil, err
	}
	if offers.Runs == nil {
		return nil, nil, domain.Invalidf("expected a list of runs")
	}
	if err := limits.OfferedNames.Check(len(offers.Catalog)); err != nil {
		return nil, nil, err
	}
	for i, a := range offers.Catalog {
		if err := a.Entry().Validate(); err != nil {
			return nil, nil, fmt.Errorf("catalog entry %d: %w", i+1, err)
		}
	}
	for i, run := range offers.Runs {
		id, _, err := domain.ParseRunReference(run.RunID)
		if err != nil || run.Revision == "" || limits.Text.Check(len(run.Revision)) != nil {
			return nil, nil, domain.Invalidf("entry %d: expected a run_id and a revision", i+1)
		}
		runs = append(runs, store.Offer{RunID: id, Revision: run.Revision})
	}
	return runs, offers.Catalog, nil
}
