package unstored

import (
	"context"
	"fmt"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/words"
)

// A Side is results under the path that the user knows them by.
type Side struct {
	Path    string
	Results Results
}

// ComparePair holds one side against another, with no warehouse. configKey may be empty.
func ComparePair(ctx context.Context, latest, baseline Side, configKey string) (*review.Comparison, error) {
	after, err := latest.derive()
	if err != nil {
		return nil, err
	}
	before, err := baseline.derive()
	if err != nil {
		return nil, err
	}
	c, err := review.CompareDerived(ctx, after, before, baseline.Path, configKey)
	if err != nil {
		return nil, err
	}
	c.Notes = append(c.Notes, notStoredNote())
	c.Notes = append(c.Notes, ingestNotes(after.Attempts[0].Report, latest.Results.Warnings())...)
	for _, note := range ingestNotes(before.Attempts[0].Report, baseline.Results.Warnings()) {
		c.Notes = append(c.Notes, note.Note("baseline_"+note.Code, "In %s: %s", "%s：%s", words.Quote(baseline.Path), note.Words))
	}
	return c, nil
}

// derive holds nothing back, since a name that the catalog lacks only keeps results from being published.
func (s Side) derive() (domain.Derived, error) {
	d, err := derive(s.Results, catalog.Builtin())
	if err != nil {
		return d, fmt.Errorf("%s: %w", s.Path, err)
	}
	for _, p := range d.Points {
		p.Held = false
	}
	for _, e := range d.Evals {
		e.Held = false
	}
	d.Attempts[0].Report.Unknown = nil
	return d, nil
}
