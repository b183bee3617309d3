package resolve

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// Catalog is the names that the warehouse knows.
type Catalog struct {
	Models                              []Model
	Hardware                            []*Hardware
	Frameworks, Precisions, SpecMethods []string
	Metrics, EvalMetrics                []*Metric
}

// A Model is one model.
type Model = catalog.Entry

// Hardware is one kind of chip.
type Hardware struct {
	Key, Name                               string
	Vendor, Architecture                    *string
	TDPWatts, AllInKilowatts                *float64
	HyperscalerUSDPerHour, RetailUSDPerHour *float64
}

// A Metric is what a name means.
type Metric struct {
	Name                      string
	Description, Unit, Better *string
	Stored                    bool
}

// Catalog lists the known names.
func (Root) Catalog(ctx context.Context) (*Catalog, error) {
	n, err := readNames(ctx)
	if err != nil {
		return nil, err
	}
	hardware := mapped(n.Catalog.Hardware, func(e catalog.Entry) *Hardware {
		return &Hardware{e.Key, e.Name, view.Optional(e.Vendor), view.Optional(e.Architecture),
			view.Optional(e.TDPWatts), view.Optional(e.AllInKilowatts), view.Optional(e.HyperscalerPrice), view.Optional(e.RetailPrice)}
	})
	return &Catalog{n.Catalog.Models, hardware, n.Stored.Frameworks, n.Stored.Precisions, n.Stored.SpecMethods,
		describeAll(n.Metrics(false), n.Stored.PointMetrics), describeAll(n.Metrics(true), n.Stored.EvalMetrics)}, nil
}

func describeAll(names, stored []string) []*Metric {
	return mapped(names, func(name string) *Metric {
		m := metric.Of(name)
		return &Metric{name, view.Optional(m.Description), view.Optional(m.StoredUnit), view.Optional(m.Better), slices.Contains(stored, name)}
	})
}

// A Price is a user's own, for one kind of hardware.
type Price struct {
	Hardware      string
	USDPerGPUHour float64
}

// A Cost is what tokens cost at some rate and price.
type Cost struct{ USDPerMillionTokens, USDPerGPUHour float64 }

// costOf prices a rate per GPU. It returns nil without a rate or a price.
func costOf(ctx context.Context, hardware string, rate float64, tier string, prices []*Price) (*Cost, error) {
	n, err := readNames(ctx)
	if err != nil {
		return nil, err
	}
	chip, _ := n.Catalog.Chip(hardware)
	price := chip.HyperscalerPrice
	if tier == "retail" {
		price = chip.RetailPrice
	}
	for _, own := range prices {
		keys, err := read(ctx, func(*request) ([]string, error) { return n.Resolve(store.ByHardware, []string{own.Hardware}) })
		switch {
		case err != nil:
			return nil, err
		case own.USDPerGPUHour <= 0:
			return nil, refusal.New(refusal.BadArgument, "prices: usdPerGpuHour of %s must be above 0", own.Hardware)
		case keys[0] == hardware:
			price = own.USDPerGPUHour
		}
	}
	if cost, known := catalog.CostPerMillionTokens(price, rate); known {
		return &Cost{cost, price}, nil
	}
	return nil, nil
}
