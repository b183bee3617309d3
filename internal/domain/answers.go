package domain

// Answers says, for each of an eval's scores by metric name, which questions were answered right.
type Answers map[string]map[int64]bool
