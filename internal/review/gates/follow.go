package gates

import (
	"context"
	"log/slog"
	"time"

	"github.com/inferencex/ixw/internal/store"
)

const (
	// startPatience is how long a server's start waits for what an upgrade or a crash has left.
	startPatience = 5 * time.Second
	lookEvery     = 100 * time.Millisecond
	// A server judges when writes pause, so that a backfill does not have the same runs judged over and over.
	bulkPause   = 5 * time.Second
	longestWait = time.Minute
	retryAfter  = 3 * time.Second
)

// Follow judges, in the background until ctx ends, whatever other writers leave.
// It asks current for the data's version many times a second.
func (j *Judge) Follow(ctx context.Context, current func(context.Context) (store.Version, error)) {
	starting, cancel := context.WithTimeout(ctx, startPatience)
	_ = j.CatchUp(starting) // The loop resumes it, and reports a failure.
	cancel()
	go j.follow(ctx, current)
}

func (j *Judge) follow(ctx context.Context, current func(context.Context) (store.Version, error)) {
	var seen int64
	changedAt, judgedAt := time.Now(), time.Now()
	for wait := lookEvery; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		wait = lookEvery
		version, err := current(ctx)
		if err != nil { // The store reports the outage.
			wait = retryAfter
			continue
		}
		if version.Everything == j.settled.Load() {
			judgedAt = time.Now()
			continue
		}
		paused := version.Everything == seen && (!version.IsAmidBulk() || time.Since(changedAt) >= bulkPause)
		if version.Everything != seen {
			seen, changedAt = version.Everything, time.Now()
		}
		if !paused && time.Since(judgedAt) < longestWait {
			continue
		}
		err = j.CatchUp(ctx)
		judgedAt = time.Now()
		if err != nil {
			wait = retryAfter
		}
		if err != nil && ctx.Err() == nil && !store.IsUnavailable(err) {
			slog.Warn("judging runs failed, and will be tried again", "error", err)
		}
	}
}
