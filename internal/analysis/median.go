package analysis

// Median returns the middle of some values, or NaN for none.
func Median(values []float64) float64 { return median(values) }
