package resolve

import (
	"context"

	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/store"
)

// A Price is a user's own, for one kind of hardware.
type Price struct {
	Hardware      string
	USDPerGPUHour float64
}

// A Cost is what tokens cost at some rate and price.
type Cost struct {
	USDPerMillionTokens, USDPerMillionTotalTokens float64
	USDPerMillionOutputTokens                     *float64
	USDPerGPUHour                                 float64
	PriceBasis                                    string
	AtMost                                        bool
}

// costOf returns nil without a rate or a price. counted is the rate of the tokens that the caller asks about.
func costOf(ctx context.Context, rates published.Rates, counted float64, tier string, prices []*Price) (*Cost, error) {
	return read(ctx, func(r *request) (*Cost, error) {
		n, err := r.names(ctx)
		if err != nil {
			return nil, err
		}
		pricing := published.Pricing{Tier: tier}
		for _, own := range prices {
			keys, err := n.Resolve(store.ByHardware, []string{own.Hardware})
			if err != nil {
				return nil, err
			}
			if err := pricing.Set(keys[0], own.USDPerGPUHour); err != nil {
				return nil, err
			}
		}
		cost := pricing.Cost(n.Catalog, rates)
		if cost == nil {
			return nil, nil
		}
		ofCounted, _ := catalog.CostPerMillionTokens(cost.Price, counted)
		return &Cost{USDPerMillionTokens: ofCounted, USDPerMillionTotalTokens: cost.Total, USDPerMillionOutputTokens: cost.Output,
			USDPerGPUHour: cost.Price, PriceBasis: cost.Basis, AtMost: cost.AtMost}, nil
	})
}

func perMegawatt(ctx context.Context, rates published.Rates) (*float64, error) {
	n, err := readNames(ctx)
	if err != nil {
		return nil, err
	}
	return rates.PerMegawatt(n.Catalog), nil
}
