package replies

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
)

func TestWorkStopsWhenItsLastCallerLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var all flights
		working := make(chan context.Context, 3)
		work := func(ctx context.Context) (*reply, error) { //nolint:unparam // share takes this form.
			working <- ctx
			<-ctx.Done()
			return nil, ctx.Err()
		}
		call := func() (leave func()) {
			ctx, cancel := context.WithCancel(t.Context())
			go func() { _ = all.share(ctx, "name", work, func(*reply) error { return nil }) }()
			synctest.Wait()
			return func() {
				cancel()
				synctest.Wait()
			}
		}
		first, second := call(), call()
		shared := <-working
		first()
		if shared.Err() != nil || len(working) > 0 {
			t.Error("the second caller does not keep the first one's work going")
		}
		second()
		if shared.Err() == nil {
			t.Error("the work goes on for nobody")
		}
		call()
		if next := <-working; next.Err() != nil {
			t.Error("a later caller joins work that has stopped")
		}
	})
}

func TestAPanicInSharedWorkIsItsCallersError(t *testing.T) {
	var all flights
	err := all.share(t.Context(), "name", func(context.Context) (*reply, error) { panic("a bug") }, nil)
	if err == nil || !strings.Contains(err.Error(), "a bug") {
		t.Errorf("got %v", err)
	}
}
