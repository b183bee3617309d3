// Package admission bounds what the server does at once, and shares it fairly among clients.
//
// Work of each size has a lane of its own, so small work never queues behind large work.
// Nobody has to guess a size: work begins small, and moves on when it reads or lasts too much for its lane.
package admission

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"
)

// A Size is a class of work.
type Size int

// The sizes, each with an example.
const (
	Small  Size = iota // one run's record
	Slow               // a search: few results, but some time in Postgres
	Medium             // a dashboard reply
	Large              // the comparison of a huge run
)

// bounds is the most that work may read and last before it is of the next size.
var bounds = [Large]struct {
	results int
	time    time.Duration
}{
	Small:  {results: 500, time: 50 * time.Millisecond},
	Slow:   {results: 500, time: 500 * time.Millisecond},
	Medium: {results: 10_000, time: 2 * time.Second},
}

// SizeOfResults returns the size of work that reads so many points and evals.
func SizeOfResults(count int) Size {
	for size, bound := range bounds {
		if count <= bound.results {
			return Size(size)
		}
	}
	return Large
}

// A Gate is all the lanes of one server.
type Gate struct {
	work [Large + 1]*Lane

	// These count streams, each of which lasts as long as its client reads.
	Exports   *Lane // Each holds a snapshot.
	Downloads *Lane // Each holds a block of a stored file, and a compressor.

	// These count bytes.
	Posts   *Lane // bodies from anyone
	Uploads *Lane // bodies from operators
	Replies *Lane // large replies that are on their way and in no cache
}

// NewGate returns a gate with all lanes empty.
func NewGate() *Gate {
	const patience, briefly = 30 * time.Second, 5 * time.Second
	// One client's share of these leaves a core to small work.
	mediumSlots := int64(min(max(runtime.GOMAXPROCS(0), 2), 4))
	g := &Gate{
		work: [...]*Lane{
			Small:  newLane("small", 4, patience),
			Slow:   newLane("slow", 2, patience), // Small work that the machine holds up lands here too, and not behind larger work.
			Medium: newLane("medium", mediumSlots, patience),
			Large:  newLane("large", 1, 2*patience),
		},
		Exports:   newLane("exports", 4, briefly),
		Downloads: newLane("downloads", 32, briefly),
		Posts:     newLane("posts", 96<<20, briefly),
		Uploads:   newLane("uploads", 256<<20, patience),
		Replies:   newLane("replies", 160<<20, 0),
	}
	g.Uploads.share = g.Uploads.capacity // Operators need no guarding from each other.
	return g
}

// Stats returns the figures of each lane.
func (g *Gate) Stats() (all []Stats) {
	for _, lane := range append(g.work[:], g.Exports, g.Downloads, g.Posts, g.Uploads, g.Replies) {
		all = append(all, lane.stats())
	}
	return all
}

var errOutgrown = errors.New("the work is too large for its lane")

// Do runs work that is of at least some size. If the work outgrows its lane while the
// next is full, its context ends, and it is run again once it has had its turn there.
// So work must send nothing to the client, and decide no write.
func (g *Gate) Do(ctx context.Context, size Size, work func(context.Context) error) error {
	for {
		leave, err := g.work[size].Enter(ctx, 1)
		if err != nil {
			return err
		}
		t := &ticket{gate: g, size: size, leave: leave}
		if err := t.run(ctx, work); !errors.Is(err, errOutgrown) {
			return err
		}
		size = t.size
	}
}

// A ticket is one try's place in a lane.
type ticket struct {
	gate *Gate
	ctx  context.Context
	stop context.CancelCauseFunc

	mu    sync.Mutex
	size  Size
	leave func()
	clock *time.Timer // nil in the last lane
}

type ticketKey struct{}

func (t *ticket) run(ctx context.Context, work func(context.Context) error) error {
	t.ctx, t.stop = context.WithCancelCause(context.WithValue(ctx, ticketKey{}, t))
	t.mu.Lock()
	t.startClock()
	t.mu.Unlock()
	defer t.end()

	err := work(t.ctx)
	// Whatever stopped work returns, it may be cut short.
	if cause := context.Cause(t.ctx); cause != nil {
		return cause
	}
	return err
}

func (t *ticket) startClock() {
	if t.clock != nil {
		t.clock.Stop()
	}
	if next := t.size + 1; next <= Large {
		t.clock = time.AfterFunc(bounds[t.size].time, func() { t.grow(next) })
	}
}

func (t *ticket) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stop(nil)
	if t.clock != nil {
		t.clock.Stop()
	}
	t.leave()
}

// Need says that the work of ctx has turned out to be of at least some size. It may end ctx: see Do.
func Need(ctx context.Context, size Size) {
	if t, admitted := ctx.Value(ticketKey{}).(*ticket); admitted {
		t.grow(size)
	}
}

func (t *ticket) grow(size Size) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if size <= t.size || t.ctx.Err() != nil {
		return
	}
	t.size = size
	leave, err := t.gate.work[size].TryEnter(t.ctx, 1)
	if err != nil {
		t.stop(errOutgrown)
		return
	}
	t.leave()
	t.leave = leave
	t.startClock()
}

// SizeSoFar returns the size that the work of ctx has reached.
func SizeSoFar(ctx context.Context) Size {
	t, admitted := ctx.Value(ticketKey{}).(*ticket)
	if !admitted {
		return Small
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.size
}
