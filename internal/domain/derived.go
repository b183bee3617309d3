package domain

import "time"

// Derived is everything that is computed from a run's input. New results have ID 0.
type Derived struct {
	Run      *Run
	Attempts []Attempt
	Points   []*Point // sorted
	Evals    []*Eval  // sorted
	Jobs     []JobCount
	Tenures  []Tenure
}

// PublishedSince returns when the attempt that is read became the published one, or zero if it is not.
func (d Derived) PublishedSince() time.Time {
	for _, t := range d.Tenures {
		if t.Until.IsZero() {
			return t.Since
		}
	}
	return time.Time{}
}
