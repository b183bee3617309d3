package replies

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/inferencex/ixw/internal/server/admission"
)

// flights runs each piece of work once for all who want it meanwhile, and stops it when the last of them leaves.
type flights struct {
	mu      sync.Mutex
	running map[any]*flight
}

type flight struct {
	callers int
	stop    context.CancelFunc
	done    chan struct{}
	reply   *reply
	err     error
}

// share hands use the reply that work makes. The reply is released after its last use.
func (all *flights) share(ctx context.Context, name any, work func(context.Context) (*reply, error), use func(*reply) error) error {
	f, began := all.join(ctx, name, work)
	defer all.leave(name, f)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-f.done:
	}
	if errors.Is(f.err, admission.ErrOverShare) && !began { // It may be another client's share.
		return all.share(ctx, name, work, use)
	}
	if f.err != nil {
		return f.err
	}
	return use(f.reply)
}

func (all *flights) join(ctx context.Context, name any, work func(context.Context) (*reply, error)) (f *flight, began bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if f = all.running[name]; f != nil {
		f.callers++
		return f, false
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	f = &flight{callers: 1, stop: stop, done: make(chan struct{})}
	if all.running == nil {
		all.running = map[any]*flight{}
	}
	all.running[name] = f
	go func() {
		f.reply, f.err = withoutPanic(ctx, work)
		context.AfterFunc(ctx, f.reply.release)
		all.mu.Lock()
		defer all.mu.Unlock()
		all.remove(name, f)
		close(f.done)
	}()
	return f, true
}

func (all *flights) leave(name any, f *flight) {
	all.mu.Lock()
	defer all.mu.Unlock()
	f.callers--
	if f.callers == 0 {
		all.remove(name, f)
		f.stop()
	}
}

func (all *flights) remove(name any, f *flight) {
	if all.running[name] == f {
		delete(all.running, name)
	}
}

// withoutPanic is needed because no request's recovery covers a flight's goroutine.
func withoutPanic(ctx context.Context, work func(context.Context) (*reply, error)) (r *reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work(ctx)
}
