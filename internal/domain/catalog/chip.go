package catalog

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/inferencex/ixw/internal/domain"
)

// MaxFigure bounds a price or a power that someone types.
const MaxFigure = 1_000_000

// IsFigure reports whether a number is from 0 to MaxFigure.
func IsFigure(value float64) bool { return value >= 0 && value <= MaxFigure }

// ChipFacts are what an operator says of one chip. A zero field keeps what is known.
type ChipFacts struct {
	Vendor           string  `json:"vendor,omitempty"`
	TDPWatts         float64 `json:"tdp_w,omitempty"`
	AllInKilowatts   float64 `json:"all_in_kw,omitempty"`
	HyperscalerPrice float64 `json:"hyperscaler_usd_per_hour,omitempty"`
	RetailPrice      float64 `json:"retail_usd_per_hour,omitempty"`
}

func (f ChipFacts) applyTo(e *Entry) {
	e.Vendor = cmp.Or(f.Vendor, e.Vendor)
	e.TDPWatts = cmp.Or(f.TDPWatts, e.TDPWatts)
	e.AllInKilowatts = cmp.Or(f.AllInKilowatts, e.AllInKilowatts)
	e.HyperscalerPrice = cmp.Or(f.HyperscalerPrice, e.HyperscalerPrice)
	e.RetailPrice = cmp.Or(f.RetailPrice, e.RetailPrice)
}

func (f ChipFacts) validate(kind string) error {
	if kind != domain.HardwareName && f != (ChipFacts{}) {
		return domain.Invalidf("only hardware has a vendor, prices and power")
	}
	for _, figure := range []float64{f.TDPWatts, f.AllInKilowatts, f.HyperscalerPrice, f.RetailPrice} {
		if !IsFigure(figure) {
			return domain.Invalidf("a price or power must be from 0 to %d, not %g", MaxFigure, figure)
		}
	}
	if !utf8.ValidString(f.Vendor) || strings.ContainsFunc(f.Vendor, unicode.IsControl) {
		return domain.Invalidf("a vendor must be one line of UTF-8 text")
	}
	return nil
}

// Vendor spells a vendor as the catalog does, if it knows it in any letter case, and returns the keys of its hardware.
func (c *Catalog) Vendor(name string) (spelled string, hardware []string) {
	spelled = strings.TrimSpace(name)
	for _, chip := range c.Hardware {
		if chip.Vendor != "" && strings.EqualFold(chip.Vendor, spelled) {
			spelled = chip.Vendor
			hardware = append(hardware, chip.Key)
		}
	}
	return spelled, hardware
}

// Vendors returns the known vendors.
func (c *Catalog) Vendors() (vendors []string) {
	for _, chip := range c.Hardware {
		if chip.Vendor != "" && !slices.Contains(vendors, chip.Vendor) {
			vendors = append(vendors, chip.Vendor)
		}
	}
	return vendors
}
