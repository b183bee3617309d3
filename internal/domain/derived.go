package domain

// Derived is everything that is computed from a run's input. New results have ID 0.
type Derived struct {
	Run      *Run
	Attempts []Attempt
	Points   []*Point // sorted
	Evals    []*Eval  // sorted
	Jobs     []JobCount
	Clusters []ClusterJobs // by name
	Tenures  []Tenure
}
