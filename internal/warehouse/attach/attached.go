package attach

import "log/slog"

// Attached is what became of some of a run's server logs, eval samples, traces and GPU metrics.
type Attached struct {
	RunID  int64
	Stored int // files that are new or have changed
	// Warnings name what was not stored. No result depends on it.
	Warnings []string
}

// Log writes the warnings to the default logger.
func (a Attached) Log() {
	for _, warning := range a.Warnings {
		slog.Warn("an attachment is missing", "run", a.RunID, "warning", warning)
	}
}
