package warehouse

// An Outcome is what became of one path's attempt.
type Outcome struct {
	Path string
	// Attempts has the attempt and, for a merge run that carries results, its
	// source's. It is empty when Err is set, or when there was nothing to store.
	Attempts []Ingested
	Warnings []string
	Err      error
	// NoSource is set when GitHub has no sweep, or an empty one, for a merge run.
	NoSource bool
	// Running is set when GitHub says that the run has not completed.
	Running bool
	// Done counts this outcome among Total.
	Done, Total int
}
