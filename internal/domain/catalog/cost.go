package catalog

import (
	"math"
	"slices"
)

// Chip returns the entry of a hardware key.
func (c *Catalog) Chip(key string) (Entry, bool) {
	i := slices.IndexFunc(c.Hardware, func(e Entry) bool { return e.Key == key })
	if i < 0 {
		return Entry{}, false
	}
	return c.Hardware[i], true
}

// CostPerMillionTokens returns what a million tokens cost on a chip with this
// hourly price and rate. It reports false when either is unknown.
func CostPerMillionTokens(pricePerHour, tokensPerSecond float64) (float64, bool) {
	if pricePerHour <= 0 || tokensPerSecond <= 0 {
		return 0, false
	}
	const secondsPerHour = 3600
	cost := pricePerHour / (tokensPerSecond * secondsPerHour / 1e6)
	if math.IsInf(cost, 0) {
		return 0, false
	}
	return cost, true
}
