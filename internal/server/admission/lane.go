package admission

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// The two refusals.
var (
	ErrOverShare = errors.New("the client has its share of a lane")
	ErrBusy      = errors.New("a lane is full")
)

// These bound the memory of a queue that moves quickly.
const maxWaitingOfClient, maxWaiting = 256, 1024

// ClientKey is the context key of the caller's netip.Addr. Work without one is the server's own.
type ClientKey struct{}

// A Lane hands out room, counted in slots or bytes, to its clients in turns.
type Lane struct {
	name     string
	capacity int64
	share    int64 // the most that one client holds
	patience time.Duration

	mu       sync.Mutex
	used     int64
	accounts map[netip.Addr]*account // of the clients that hold or wait
	turns    int64
	meanStay time.Duration
	refused  int64
}

type account struct {
	client  netip.Addr
	held    int64
	waiting []*waiter
	turn    int64 // the lowest goes first
}

type waiter struct {
	weight     int64
	admittedAt time.Time
	admitted   chan struct{}
}

// newLane keeps a quarter of the capacity from any one client.
func newLane(name string, capacity int64, patience time.Duration) *Lane {
	return &Lane{name: name, capacity: capacity, share: max(capacity*3/4, 1), patience: patience, accounts: map[netip.Addr]*account{}}
}

// Enter waits for room, and returns the function that gives it back.
// It refuses at once if the queue ahead is unlikely to clear in time.
func (l *Lane) Enter(ctx context.Context, weight int64) (leave func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a, w := l.queue(ctx, weight)
	if w.admittedAt.IsZero() && l.isWorthWaiting(a, w) {
		l.mu.Unlock()
		select {
		case <-w.admitted:
		case <-ctx.Done():
		case <-time.After(l.patience):
		}
		l.mu.Lock()
	}
	leave, err = l.settle(a, w)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		l.refused++
	}
	return leave, err
}

// TryEnter is Enter without the wait.
func (l *Lane) TryEnter(ctx context.Context, weight int64) (leave func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.settle(l.queue(ctx, weight))
}

func (l *Lane) queue(ctx context.Context, weight int64) (*account, *waiter) {
	client, _ := ctx.Value(ClientKey{}).(netip.Addr)
	a := l.accounts[client]
	if a == nil {
		a = &account{client: client}
		l.accounts[client] = a
		l.sendToBack(a)
	}
	w := &waiter{weight: min(max(weight, 1), l.share), admitted: make(chan struct{})}
	a.waiting = append(a.waiting, w)
	l.admit()
	return a, w
}

// isWorthWaiting judges the last waiter of an account. Each other client has a turn for each of its own.
func (l *Lane) isWorthWaiting(a *account, w *waiter) bool {
	own, ahead, all := len(a.waiting)-1, -1, 0
	for _, other := range l.accounts {
		ahead += min(len(other.waiting), len(a.waiting))
		all += len(other.waiting)
	}
	clearsInTime := func(waiters int, room int64) bool {
		return l.meanStay*time.Duration(waiters)/time.Duration(room/w.weight) <= l.patience
	}
	return own < maxWaitingOfClient && all <= maxWaiting && clearsInTime(own, l.share) && clearsInTime(ahead, l.capacity)
}

// settle ends a wait, one way or the other.
func (l *Lane) settle(a *account, w *waiter) (leave func(), err error) {
	if !w.admittedAt.IsZero() {
		return sync.OnceFunc(func() { l.leave(a, w) }), nil
	}
	a.waiting = slices.DeleteFunc(a.waiting, func(other *waiter) bool { return other == w })
	err = ErrBusy
	if a.held+w.weight > l.share || len(a.waiting) > 0 {
		err = ErrOverShare
	}
	l.forgetIfIdle(a)
	l.admit()
	return nil, err
}

func (l *Lane) leave(a *account, w *waiter) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.used -= w.weight
	a.held -= w.weight
	l.meanStay += (time.Since(w.admittedAt) - l.meanStay) / 8
	l.sendToBack(a)
	l.forgetIfIdle(a)
	l.admit()
}

// admit stops at the first waiter that does not fit, so that light ones cannot starve a heavy one.
func (l *Lane) admit() {
	for a := l.next(); a != nil && l.used+a.waiting[0].weight <= l.capacity; a = l.next() {
		w := a.waiting[0]
		a.waiting = a.waiting[1:]
		l.used += w.weight
		a.held += w.weight
		l.sendToBack(a)
		w.admittedAt = time.Now()
		close(w.admitted)
	}
}

// next returns the client whose turn it is, or nil.
func (l *Lane) next() (first *account) {
	for _, a := range l.accounts {
		mayEnter := len(a.waiting) > 0 && a.held+a.waiting[0].weight <= l.share
		if mayEnter && (first == nil || a.turn < first.turn) {
			first = a
		}
	}
	return first
}

func (l *Lane) sendToBack(a *account) {
	l.turns++
	a.turn = l.turns
}

func (l *Lane) forgetIfIdle(a *account) {
	if a.held == 0 && len(a.waiting) == 0 {
		delete(l.accounts, a.client)
	}
}

// Stats is a lane's queue now, and its refusals since the server started.
type Stats struct {
	Lane    string
	Waiting int
	Refused int64
}

func (l *Lane) stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	stats := Stats{Lane: l.name, Refused: l.refused}
	for _, a := range l.accounts {
		stats.Waiting += len(a.waiting)
	}
	return stats
}
