package published

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
)

// Where a price comes from. The first two are the catalog's tiers.
const (
	Hyperscaler = "hyperscaler"
	Retail      = "retail"
	Custom      = "custom"
)

// Rates are one hardware's tokens per second and GPU, over all GPUs. An unknown one is 0.
type Rates struct {
	Hardware      string
	Total, Output float64
	AtLeast       bool
}

// RatesOf returns a point's own.
func RatesOf(p *domain.Point) Rates {
	return Rates{Hardware: p.Config.Hardware, Total: p.Throughput(), Output: analysis.OverAllGPUs(p, analysis.OutputThroughput)}
}

// PerMegawatt returns the total tokens per second that a megawatt gives, or nil if the chip's power is unknown.
func (r Rates) PerMegawatt(names *catalog.Catalog) *float64 {
	const kilowattsPerMegawatt = 1000
	chip, _ := names.Chip(r.Hardware)
	rate := r.Total * kilowattsPerMegawatt / chip.AllInKilowatts
	if chip.AllInKilowatts == 0 || math.IsInf(rate, 0) {
		return nil
	}
	return view.Optional(rate)
}

// A Cost is what tokens cost at some rates and a price.
type Cost struct {
	Total  float64  `json:"usd_per_million_total_tokens" doc:"For input and output tokens together"`
	Output *float64 `json:"usd_per_million_output_tokens" doc:"With all GPUs, prefill too, charged to the output. Null where its rate was not measured"`
	Price  float64  `json:"usd_per_gpu_hour"`
	Basis  string   `json:"price_basis" enum:"hyperscaler,retail,custom" doc:"The catalog's estimate of a hyperscaler's cost or of the rent, or the caller's own price"`
	AtMost bool     `json:"at_most" doc:"The costs are upper limits, since they rest on at_least"`
}

// Pricing says what a GPU costs. The zero Pricing is the catalog's hyperscaler prices.
type Pricing struct {
	Tier string
	// Custom replaces the tier's price for some hardware, by any of its names, in US dollars for one GPU and hour.
	Custom map[string]float64
}

// ParsePricing reads a tier, and prices such as "b200=3.20,h100=2". Either may be empty.
func ParsePricing(tier, prices string) (Pricing, error) {
	p := Pricing{Tier: strings.ToLower(strings.TrimSpace(tier)), Custom: map[string]float64{}}
	if !slices.Contains([]string{"", Hyperscaler, Retail}, p.Tier) {
		return p, domain.Invalidf("tier: expected hyperscaler or retail, got %.200q", tier)
	}
	for item := range strings.SplitSeq(prices, ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		hardware, dollars, _ := strings.Cut(item, "=")
		price, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(dollars), "$"), 64)
		if err != nil {
			return p, domain.Invalidf("prices: expected hardware and US dollars an hour, such as b200=3.20, got %.200q", item)
		}
		if earlier, twice := p.Custom[strings.ToLower(strings.TrimSpace(hardware))]; twice && earlier != price {
			return p, domain.Invalidf("prices: %.200q has two", hardware)
		}
		if err := p.Set(hardware, price); err != nil {
			return p, err
		}
	}
	return p, nil
}

// Set adds a custom price.
func (p *Pricing) Set(hardware string, price float64) error {
	hardware = strings.ToLower(strings.TrimSpace(hardware))
	if price <= 0 || !catalog.IsFigure(price) {
		return domain.Invalidf("prices: that of %.200q must be above 0 and at most %d", hardware, catalog.MaxFigure)
	}
	if p.Custom == nil {
		p.Custom = map[string]float64{}
	}
	p.Custom[hardware] = price
	return nil
}

// Prices spells the custom prices as ParsePricing reads them.
func (p Pricing) Prices() string {
	var items []string
	for _, hardware := range slices.Sorted(maps.Keys(p.Custom)) {
		items = append(items, hardware+"="+strconv.FormatFloat(p.Custom[hardware], 'f', -1, 64))
	}
	return strings.Join(items, ",")
}

// check refuses a price for hardware that neither the catalog nor these points have, which would be ignored.
func (p Pricing) check(names *catalog.Catalog, points []*domain.Point) error {
	var known []string
	for _, chip := range names.Hardware {
		known = append(known, chip.Key)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Custom)) {
		key, listed := names.HardwareOf(name)
		measured := slices.ContainsFunc(points, func(p *domain.Point) bool { return p.Config.Hardware == name })
		if !listed && !measured {
			unknown := query.UnknownName{Kind: "hardware", Given: key, Near: domain.Near(key, known)}
			return &query.Fault{Parameter: "prices", Message: unknown.Error()}
		}
	}
	return nil
}

// PriceOf returns a hardware's price, or 0, and its basis.
func (p Pricing) PriceOf(names *catalog.Catalog, hardware string) (price float64, basis string) {
	for _, name := range slices.Sorted(maps.Keys(p.Custom)) {
		key, _ := names.HardwareOf(name)
		if key == hardware || name == hardware {
			return p.Custom[name], Custom
		}
	}
	chip, _ := names.Chip(hardware)
	if p.Tier == Retail {
		return chip.RetailPrice, Retail
	}
	return chip.HyperscalerPrice, cmp.Or(p.Tier, Hyperscaler)
}

// Cost returns nil without a price or a total rate.
func (p Pricing) Cost(names *catalog.Catalog, rates Rates) *Cost {
	price, basis := p.PriceOf(names, rates.Hardware)
	total, known := catalog.CostPerMillionTokens(price, rates.Total)
	if !known {
		return nil
	}
	output, _ := catalog.CostPerMillionTokens(price, rates.Output)
	return &Cost{Total: total, Output: view.Optional(output), Price: price, Basis: basis, AtMost: rates.AtLeast}
}

// appraise gives a reading its cost and its tokens per megawatt.
func (p Pricing) appraise(names *catalog.Catalog, r *Reading) *Reading {
	r.Cost = p.Cost(names, r.Rates)
	r.PerMegawatt = r.Rates.PerMegawatt(names)
	return r
}
