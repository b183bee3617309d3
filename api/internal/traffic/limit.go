package traffic

import (
	"fmt"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"
)

// maxClients bounds the limiter's memory. The client that is forgotten is the one that has been quiet longest.
const maxClients = 50_000

// A limiter lets each client make a minute's requests at once, and after that at an even pace.
type limiter struct {
	perMinute int

	mu      sync.Mutex
	clients *simplelru.LRU[netip.Addr, *allowance]
}

type allowance struct {
	*rate.Limiter
	warnedAt time.Time
}

func newLimiter(perMinute int) *limiter {
	clients, _ := simplelru.NewLRU[netip.Addr, *allowance](maxClients, nil) // Only a size below 1 is an error.
	return &limiter{perMinute: perMinute, clients: clients}
}

// admit returns 0, or else how long the client must wait, and whether this is its first refusal in a minute.
func (l *limiter) admit(client netip.Addr, now time.Time) (wait time.Duration, first bool) {
	client = subscriber(client)
	l.mu.Lock()
	defer l.mu.Unlock()
	a, known := l.clients.Get(client)
	if !known {
		a = &allowance{Limiter: rate.NewLimiter(rate.Limit(l.perMinute)/60, l.perMinute)}
		l.clients.Add(client, a)
	}
	if a.AllowN(now, 1) {
		return 0, false
	}
	if first = now.Sub(a.warnedAt) >= time.Minute; first {
		a.warnedAt = now
	}
	return time.Minute / time.Duration(l.perMinute), first
}

func (l *limiter) refusal(header http.Header, wait time.Duration) error {
	header.Set("Retry-After", strconv.Itoa(int((wait+time.Second-1)/time.Second)))
	return echo.NewHTTPError(http.StatusTooManyRequests,
		fmt.Sprintf("Too many requests: the limit is %d a minute for each client (the server's --rate-limit)", l.perMinute))
}
