package traffic

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/api/internal/monitor"
	"github.com/inferencex/ixw/internal/server/logs"
)

var private = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("::1/128")}

func TestForwardedAddressesAreBelievedOnlyFromProxies(t *testing.T) {
	for name, c := range map[string]struct {
		peer      string
		forwarded []string
		want      string
	}{
		"a stranger's claim":        {"192.0.2.1:1000", []string{"198.51.100.1"}, "192.0.2.1"},
		"a proxy's own request":     {"10.0.0.1:1000", nil, "10.0.0.1"},
		"one proxy":                 {"10.0.0.1:1000", []string{"198.51.100.1"}, "198.51.100.1"},
		"a claim passed on":         {"10.0.0.1:1000", []string{"10.0.0.9, 198.51.100.1"}, "198.51.100.1"},
		"two proxies, two headers":  {"10.0.0.1:1000", []string{"192.0.2.7, 198.51.100.1", "10.0.0.2"}, "198.51.100.1"},
		"a client inside":           {"10.0.0.1:1000", []string{"10.0.0.3,10.0.0.2"}, "10.0.0.3"},
		"a hop that is no address":  {"10.0.0.1:1000", []string{"198.51.100.1, unknown"}, "10.0.0.1"},
		"a hop with a port":         {"10.0.0.1:1000", []string{"198.51.100.1:443"}, "198.51.100.1"},
		"IPv6":                      {"[::1]:1000", []string{"2001:db8::1"}, "2001:db8::1"},
		"IPv4 on a dual-stack port": {"[::ffff:10.0.0.1]:1000", []string{"[2001:db8::1]:443"}, "2001:db8::1"},
	} {
		got, _ := proxies(private).client(&http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": c.forwarded}})
		if got.String() != c.want {
			t.Errorf("%s: the client is %s, want %s", name, got, c.want)
		}
	}
}

func TestAClientGetsAMinutesRequestsAtOnceAndThenAnEvenPace(t *testing.T) {
	l, start := newLimiter(60), time.Now()
	admitted := func(client string, after time.Duration) (n int) {
		for range 100 {
			if wait, _ := l.admit(netip.MustParseAddr(client), start.Add(after)); wait == 0 {
				n++
			}
		}
		return n
	}
	for _, c := range []struct {
		client string
		after  time.Duration
		want   int
	}{
		{"192.0.2.1", 0, 60}, {"192.0.2.2", 0, 60}, {"192.0.2.1", 5 * time.Second, 5}, {"192.0.2.1", time.Hour, 60},
		{"2001:db8::1", 0, 60}, {"2001:db8::2", 0, 0}, {"2001:db8:0:1::1", 0, 60},
	} {
		if got := admitted(c.client, c.after); got != c.want {
			t.Errorf("%s after %s: %d requests admitted, want %d", c.client, c.after, got, c.want)
		}
	}
}

func TestManyClientsNeitherGrowTheLimiterNorFreeABusyOne(t *testing.T) {
	l, now, busy := newLimiter(1), time.Now(), netip.MustParseAddr("192.0.2.1")
	l.admit(busy, now)
	client := netip.MustParseAddr("10.0.0.0")
	for range 2 * maxClients {
		client = client.Next()
		l.admit(client, now)
		if wait, _ := l.admit(busy, now); wait == 0 {
			t.Fatal("the busy client was forgotten")
		}
	}
	if n := l.clients.Len(); n != maxClients {
		t.Errorf("%d clients are remembered, want %d", n, maxClients)
	}
}

func serverOf(handler echo.HandlerFunc) *echo.Echo {
	e := echo.New()
	e.GET("/", handler)
	e.Use(Middleware(monitor.Register(e, monitor.Options{}), Options{TrustedProxies: private, RequestsPerMinute: 1e9}))
	return e
}

func TestARequestsIDIsInItsContextAndItsReply(t *testing.T) {
	e := serverOf(func(c echo.Context) error { return c.String(http.StatusOK, logs.RequestID(c.Request().Context())) })
	seen := map[string]bool{}
	for _, c := range []struct {
		peer, sent string
		kept       bool
	}{{"10.0.0.1:1", "from-the-proxy", true}, {"10.0.0.1:1", "two words", false}, {"10.0.0.1:1", "", false}, {"192.0.2.1:1", "from-a-stranger", false}} {
		request, reply := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil), httptest.NewRecorder()
		request.RemoteAddr, request.Header[idHeader] = c.peer, []string{c.sent}
		e.ServeHTTP(reply, request)
		id := reply.Header().Get(idHeader)
		if id != reply.Body.String() || (id == c.sent) != c.kept || seen[id] {
			t.Errorf("%+v: the reply has the id %q, and the context %q", c, id, reply.Body)
		}
		seen[id] = true
	}
}

func TestAFailureIsNeverPassedOffAsAWholeReply(t *testing.T) {
	fetch := func(handler echo.HandlerFunc) (status int, err error) {
		server := httptest.NewServer(serverOf(handler))
		defer server.Close()
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
		response, err := server.Client().Do(request)
		if err != nil {
			return 0, err
		}
		_, err = io.ReadAll(response.Body)
		return response.StatusCode, errors.Join(err, response.Body.Close())
	}
	if status, err := fetch(func(echo.Context) error { panic("a bug") }); status != http.StatusInternalServerError || err != nil {
		t.Errorf("a panic: status %d and %v, want 500", status, err)
	}
	if _, err := fetch(func(c echo.Context) error {
		_ = c.String(http.StatusOK, "the first half")
		c.Response().Flush()
		return errors.New("the second half is lost")
	}); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a failure in mid-reply: %v, want a cut connection", err)
	}
}

type discarded http.Header

func (d discarded) Header() http.Header       { return http.Header(d) }
func (discarded) Write(p []byte) (int, error) { return len(p), nil }
func (discarded) WriteHeader(int)             {}

// BenchmarkMiddleware shows what the middleware adds to each request, as the difference between its two cases.
func BenchmarkMiddleware(b *testing.B) {
	empty := func(c echo.Context) error { return c.NoContent(http.StatusOK) }
	bare := echo.New()
	bare.GET("/", empty)
	for name, e := range map[string]*echo.Echo{"without": bare, "with": serverOf(empty)} {
		b.Run(name, func(b *testing.B) {
			request, reply := httptest.NewRequestWithContext(b.Context(), http.MethodGet, "/", nil), discarded{}
			b.ReportAllocs()
			for b.Loop() {
				e.ServeHTTP(reply, request)
			}
		})
	}
}
