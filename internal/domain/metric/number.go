package metric

import (
	"math"
	"strconv"
	"strings"
)

// Number rounds a measurement for display: one decimal from 100 up, and else three significant digits.
func Number(value float64) string {
	switch size := math.Abs(value); {
	case size == 0:
		return "0"
	case size >= 1e12 || size < 1e-6:
		return strconv.FormatFloat(value, 'g', 3, 64)
	case size >= 10_000:
		return Fixed(value, 0)
	case size >= 10:
		return Fixed(value, 1)
	default:
		return Fixed(value, 2-int(math.Floor(math.Log10(size))))
	}
}

// Fixed spells a number with that many decimals, and commas between thousands.
func Fixed(value float64, decimals int) string {
	whole, fraction, hasFraction := strings.Cut(strconv.FormatFloat(math.Abs(value), 'f', decimals, 64), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if hasFraction {
		whole += "." + fraction
	}
	if value < 0 {
		return "-" + whole
	}
	return whole
}

// Score spells an eval's score.
func Score(value float64) string { return strconv.FormatFloat(value, 'f', score.decimals, 64) }
