package resolve

import (
	"context"
	"io"
	"strings"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/review/unstored"
	"github.com/inferencex/ixw/internal/warehouse/local"
)

// Standing ranks a stored run, or results that are given as text.
func (Root) Standing(ctx context.Context, run, results *string, set []string, at float64, date *string, tier string, prices []*Price) (*Standings, error) {
	if (run == nil) == (results == nil) || run != nil && set != nil {
		return nil, refusal.New(refusal.BadArgument, "give either `run`, or `results` with any `set`")
	}
	if at <= 0 {
		return nil, refusal.New(refusal.BadArgument, "at: expected a number above 0")
	}
	q := published.StandingQuery{At: at, Day: day(date), Pricing: published.Pricing{Tier: tier}}
	for _, price := range prices {
		if err := q.Pricing.Set(price.Hardware, price.USDPerGPUHour); err != nil {
			return nil, err
		}
	}
	return read(ctx, func(r *request) (*Standings, error) {
		var all *published.Standings
		var err error
		if run != nil {
			all, err = r.standRun(ctx, *run, q)
		} else {
			all, err = r.standResults(ctx, *results, set, q)
		}
		if err != nil {
			return nil, err
		}
		return &Standings{At: all.At, Items: mapped(all.Items, newStanding), Notes: all.Notes}, nil
	})
}

func (r *request) standRun(ctx context.Context, reference string, q published.StandingQuery) (*published.Standings, error) {
	id, attempt, err := domain.ParseRunReference(reference)
	if err != nil {
		return nil, refusal.New(refusal.BadArgument, "run: %v", err)
	}
	return published.StandRun(ctx, r.snapshot, id, attempt, q)
}

func (r *request) standResults(ctx context.Context, text string, set []string, q published.StandingQuery) (*published.Standings, error) {
	if strings.TrimSpace(text) == "" {
		return nil, refusal.New(refusal.BadArgument, "results: expected JSON")
	}
	labels := loadclient.Labels{}
	for _, assignment := range set {
		if err := labels.Assign(assignment); err != nil {
			return nil, refusal.New(refusal.BadArgument, "set: %v", err)
		}
	}
	results, err := local.ReadBody(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), labels)
	if err != nil {
		return nil, err
	}
	return unstored.Stand(ctx, r.snapshot, results, q)
}

// Standings are a run's places among the published frontiers.
type Standings struct {
	At    float64
	Items []*Standing
	Notes []string
}

// A Standing is the ranking of one model and workload.
type Standing struct {
	published.Standing
	Places []*Place
}

func newStanding(s published.Standing) *Standing {
	return &Standing{Standing: s, Places: mapped(s.Frontiers, newPlace)}
}

// A Place is one frontier in a Standing.
type Place struct {
	Hardware, Name, Note string
	Own                  bool
	Rank                 *int
	Y, AtLeast           *float64

	USDPerMillionTotalTokens, USDPerMillionOutputTokens, USDPerGPUHour *float64
	TokensPerSecondPerMegawatt                                         *float64
}

func newPlace(f published.Frontier) *Place {
	p := &Place{Hardware: f.Hardware, Name: f.Name, Own: f.Own, Note: f.At.Reason,
		Rank: f.At.Rank, Y: f.At.Y, AtLeast: f.At.AtLeast, TokensPerSecondPerMegawatt: f.At.PerMegawatt}
	if cost := f.At.Cost; cost != nil {
		p.USDPerMillionTotalTokens, p.USDPerMillionOutputTokens, p.USDPerGPUHour = &cost.Total, cost.Output, &cost.Price
	}
	return p
}
