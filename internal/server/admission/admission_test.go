package admission

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func as(ctx context.Context, client byte) context.Context {
	return context.WithValue(ctx, ClientKey{}, netip.AddrFrom4([4]byte{192, 0, 2, client}))
}

func enter(t *testing.T, l *Lane, client byte, weight int64) (leave func()) {
	t.Helper()
	leave, err := l.TryEnter(as(t.Context(), client), weight)
	if err != nil {
		t.Fatalf("client %d: %v", client, err)
	}
	return leave
}

func TestOneClientCannotTakeAllOfALane(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLane("", 100, time.Second)
		leave := enter(t, l, 1, 75)
		if _, err := l.Enter(as(t.Context(), 1), 1); !errors.Is(err, ErrOverShare) {
			t.Errorf("past its share: %v", err)
		}
		enter(t, l, 2, 25)
		if _, err := l.Enter(as(t.Context(), 3), 1); !errors.Is(err, ErrBusy) {
			t.Errorf("past the capacity: %v", err)
		}
		leave()
		leave()
		if stats := l.stats(); l.used != 25 || len(l.accounts) != 1 || stats.Refused != 2 || stats.Waiting != 0 {
			t.Errorf("%d used by %d clients, and %+v", l.used, len(l.accounts), stats)
		}
	})
}

func TestClientsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLane("", 1, time.Minute)
		leave := enter(t, l, 1, 1)
		var order []byte
		var all sync.WaitGroup
		for _, client := range []byte{1, 1, 1, 2, 2, 3} {
			all.Go(func() {
				leave, err := l.Enter(as(t.Context(), client), 1)
				if err != nil {
					t.Error(err)
					return
				}
				order = append(order, client)
				leave()
			})
			synctest.Wait()
		}
		leave()
		all.Wait()
		if want := []byte{2, 3, 1, 2, 1, 1}; !slices.Equal(order, want) {
			t.Errorf("served in the order %v, want %v", order, want)
		}
	})
}

func TestAQueueThatCannotClearRefusesAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLane("", 1, 30*time.Second)
		for range 30 {
			leave := enter(t, l, 1, 1)
			time.Sleep(10 * time.Second)
			leave()
		}
		enter(t, l, 1, 1)
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error, 11)
		for _, client := range append(slices.Repeat([]byte{1}, 10), 2) {
			go func() {
				_, err := l.Enter(as(ctx, client), 1)
				ended <- err
			}()
			synctest.Wait()
		}
		if len(ended) != 6 || !errors.Is(<-ended, ErrOverShare) || l.stats().Waiting != 5 {
			t.Errorf("%+v, want four of the first client and the second client waiting", l.stats())
		}
		cancel()
		synctest.Wait()
		if stats := l.stats(); stats.Waiting != 0 || stats.Refused != 6 {
			t.Errorf("after all have left: %+v", stats)
		}
	})
}

func TestSmallWorkNeverQueuesBehindCostlyWork(t *testing.T) {
	for name, work := range map[string]func(context.Context){
		"that reads much":  func(ctx context.Context) { Need(ctx, SizeOfResults(2000)) },
		"that reads a lot": func(ctx context.Context) { Need(ctx, SizeOfResults(45_000)) },
		"that is slow":     func(context.Context) {},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, ctx := NewGate(), as(t.Context(), 1)
				var all sync.WaitGroup
				for range 32 {
					all.Go(func() {
						finished := false
						err := g.Do(ctx, Small, func(ctx context.Context) error {
							work(ctx)
							select {
							case <-time.After(400 * time.Millisecond):
								finished = true
							case <-ctx.Done():
							}
							return nil
						})
						if err != nil || !finished {
							t.Errorf("costly work ended with %v; finished: %v", err, finished)
						}
					})
				}
				time.Sleep(time.Second)
				began := time.Now()
				err := g.Do(ctx, Small, func(context.Context) error { return nil })
				if waited := time.Since(began); err != nil || waited > 0 {
					t.Errorf("small work waited %s, and ended with %v", waited, err)
				}
				all.Wait()
			})
		})
	}
}

func TestSmallWorkThatIsHeldUpStaysOutOfTheQueueOfLargerWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, ctx := NewGate(), as(t.Context(), 1)
		enter(t, g.work[Medium], 1, g.work[Medium].share)
		err := g.Do(ctx, Small, func(context.Context) error {
			time.Sleep(4 * bounds[Small].time)
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestWorkGrowsInPlaceWhileThereIsRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewGate()
		var sizes []Size
		err := g.Do(t.Context(), Small, func(ctx context.Context) error {
			for _, pause := range []time.Duration{0, 100 * time.Millisecond, time.Second, time.Minute} {
				time.Sleep(pause)
				sizes = append(sizes, SizeSoFar(ctx))
			}
			return nil
		})
		if err != nil || !slices.Equal(sizes, []Size{Small, Slow, Medium, Large}) {
			t.Errorf("sizes %v and %v, want one try through all of them", sizes, err)
		}
		for _, lane := range g.work {
			if lane.used != 0 {
				t.Errorf("the %s lane is still in use", lane.name)
			}
		}
	})
}
