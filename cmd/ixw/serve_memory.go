package main

import "runtime/debug"

// softMemoryLimit keeps a full reply cache and its garbage under 200 MiB.
const softMemoryLimit = 150 << 20

// tuneCollector spares a small heap a collection every few replies. The operator's own settings win.
func (a *app) tuneCollector() {
	if a.getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	if a.getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
}
