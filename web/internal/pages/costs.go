package pages

import (
	"maps"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/query/published"
)

// priceField, before a hardware key, is the parameter of a typed price.
const priceField = "price."

var tiers = []option{{"", "Hyperscaler: owning the GPUs"}, {published.Retail, "Retail: renting them"}}

// costs are the frontier page's table of cost and power, which is also the form for prices.
type costs struct {
	Rows []costRow // the cheapest first
	Tier choice
	Rest query // the address without what the form sets
}

type costRow struct {
	rankedFrontier
	Field string // empty where an earlier row has it
	Typed float64
}

// pricingOf reads the form's fields, and prices as the API spells them.
func pricingOf(q query) (published.Pricing, error) {
	prices := []string{q.Get("prices")}
	fields := q.Fields()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if hardware, isPrice := strings.CutPrefix(name, priceField); isPrice {
			prices = append(prices, hardware+"="+fields[name])
		}
	}
	return published.ParsePricing(q.Get("tier"), strings.Join(prices, ","))
}

func (b *frontiersBody) costs(q query, pricing published.Pricing) *costs {
	c := &costs{Tier: choice{Name: "tier", Label: "Prices", Chosen: pricing.Tier, Options: tiers}, Rest: q.within("cost").Without("tier", "prices")}
	for _, f := range b.Frontiers {
		if f.At == nil || f.At.Rates.Total == 0 {
			continue
		}
		row := costRow{rankedFrontier: f}
		if !slices.ContainsFunc(c.Rows, func(earlier costRow) bool { return earlier.Hardware == f.Hardware }) {
			row.Field = priceField + f.Hardware
		}
		if price, basis := pricing.PriceOf(b.names, f.Hardware); basis == published.Custom {
			row.Typed = price
		}
		c.Rows = append(c.Rows, row)
		c.Rest = c.Rest.Without(priceField + f.Hardware)
	}
	if c.Rows == nil {
		return nil
	}
	slices.SortStableFunc(c.Rows, func(a, b costRow) int { return published.CompareFigures(a.total(), b.total(), true) })
	return c
}

func (r costRow) total() *float64 {
	if r.At.Cost == nil {
		return nil
	}
	return &r.At.Cost.Total
}
