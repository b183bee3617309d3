package resolve

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/view"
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
