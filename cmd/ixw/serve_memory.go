package main

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// serverMemory keeps a full reply cache and its garbage under 200 MiB.
	serverMemory = 150 << 20
	// ingestMemory keeps the largest known trace under 150 MiB, the program's own pages included.
	ingestMemory = 110 << 20
	// outsideHeap is about what the limit counts beside the heap.
	outsideHeap = 20 << 20
)

// tuneCollector spares a small heap a collection every few replies or runs. The operator's own settings win.
func (a *app) tuneCollector(ctx context.Context, softLimit int64) {
	if a.getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	if a.getenv("GOMEMLIMIT") == "" {
		go followLiveHeap(ctx, softLimit)
	}
}

// followLiveHeap lifts the limit while a huge run is in memory. The collector would otherwise run without pause, and free nothing.
func followLiveHeap(ctx context.Context, softLimit int64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for limit := int64(0); ctx.Err() == nil; {
		metrics.Read(live)
		needed := max(softLimit, int64(live[0].Value.Uint64())*5/4+outsideHeap)
		if needed != limit { // Setting it stops the world.
			limit = needed
			debug.SetMemoryLimit(limit)
		}
		time.Sleep(100 * time.Millisecond)
	}
}
