package replies

import (
	"context"
	"time"

	"github.com/inferencex/ixw/internal/server/admission"
)

// After a write, at most maxRebuilds of the replies asked for within inUseFor are rebuilt, for at most maxRebuildTime.
const (
	inUseFor       = 15 * time.Minute
	maxRebuilds    = 32
	maxRebuildTime = 3 * time.Second
)

// keepReady rebuilds outdated replies before their next reader asks. It rests
// as long as it has worked, so a stream of writes takes at most half of one slot.
func (c *Cache) keepReady(ctx context.Context) {
	var rest time.Duration
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
		select {
		case <-ctx.Done():
			return
		case <-c.watcher.Changed():
		}
		began := time.Now()
		c.rebuild(ctx)
		rest = time.Since(began)
	}
}

// rebuild takes the most asked first. To the gate it is one more client.
func (c *Cache) rebuild(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, maxRebuildTime)
	defer cancel()
	current, err := c.watcher.Current(ctx)
	if err != nil || current.IsAmidBulk() { // The end of a bulk write is a change too.
		return
	}
	outdated := c.kept.inUse(time.Now().Add(-inUseFor), func(r *reply) bool {
		return r.size != admission.Large && !r.isCurrent(current)
	})
	for _, old := range outdated[:min(len(outdated), maxRebuilds)] {
		m := miss{cache: c, recipe: old.recipe, key: old.key, version: current}
		err := m.resolve(ctx, func(r *reply) error {
			if !c.kept.takes(r) { // It has become an error, say, and is not worth another try.
				c.kept.drop(old.key)
			}
			return nil
		})
		if err != nil && ctx.Err() != nil {
			return
		}
		if err != nil {
			c.kept.drop(old.key) // Its next reader meets the failure, and has it logged.
		}
	}
}
