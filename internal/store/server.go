package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// defaultPoolSize is above all that a server admits at once, so that a write always finds a connection.
	defaultPoolSize       = 16
	defaultConnectTimeout = 15 * time.Second

	// Compiling a query takes far longer than running any of ours. The probes let
	// Postgres free the locks of a machine that has vanished in a minute, not in hours.
	sessionSettings = `SET jit = off; SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3`
)

// A server is one Postgres, the primary or its replica, and all connections to it.
type server struct {
	pool *pgxpool.Pool
	// direct makes connections that setSilent leaves alone.
	direct     *pgx.ConnConfig
	statements statementCounter

	mu      sync.Mutex
	sockets map[*socket]bool
	silent  bool
}

// newServer makes no connection yet.
func newServer(ctx context.Context, url string) (*server, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, unreadableURL(err)
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = max(config.MaxConns, defaultPoolSize)
	}
	each := config.ConnConfig
	if each.ConnectTimeout == 0 {
		each.ConnectTimeout = defaultConnectTimeout
	}
	if each.RuntimeParams["application_name"] == "" {
		each.RuntimeParams["application_name"] = "ixw"
	}
	settings := sessionSettings + declareSchema()
	each.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error { return conn.Exec(ctx, settings).Close() }

	s := &server{direct: each.Copy(), sockets: map[*socket]bool{}}
	each.DialFunc, each.Tracer = s.dial, &s.statements
	s.pool, err = pgxpool.NewWithConfig(ctx, config)
	return s, wrap(err, "connecting to Postgres")
}

// unreadableURL gives pgx's reason only where that cannot quote part of a password.
func unreadableURL(err error) error {
	const advice = "expected a URL such as postgres://user:password@host:5432/database, with any / ? # @ % in the password percent-encoded"
	cause := errors.Unwrap(err)
	if cause == nil {
		return errors.New(advice)
	}
	_, isAboutFile := errors.AsType[*os.PathError](cause)
	if isAboutFile || cause.Error() == "sslmode is invalid" {
		return fmt.Errorf("reading the database URL: %w", cause)
	}
	return errors.New(advice)
}

func (s *server) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if s.isSilent() {
		return nil, errSilent
	}
	conn, err := s.direct.DialFunc(ctx, network, address)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	opened := &socket{conn, s}
	s.sockets[opened] = true
	return opened, nil
}

func (s *server) isSilent() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.silent
}

// setSilent records whether the server neither answers nor refuses, as when it
// is frozen or cut off. While it does not, all use of it fails at once instead of hanging.
func (s *server) setSilent(silent bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.silent = silent; silent {
		for open := range s.sockets {
			_ = open.Conn.Close()
		}
	}
}

// A socket marks its failures, so that they can be told from those of GitHub or a client.
type socket struct {
	net.Conn
	server *server
}

func (s *socket) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	return n, markLost(err)
}

func (s *socket) Write(p []byte) (int, error) {
	n, err := s.Conn.Write(p)
	return n, markLost(err)
}

func (s *socket) Close() error {
	s.server.mu.Lock()
	delete(s.server.sockets, s)
	s.server.mu.Unlock()
	return s.Conn.Close()
}

func markLost(err error) error {
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) { // A deadline is how pgx cancels.
		return err
	}
	// Not wrapped: an EOF here is no end of any caller's input.
	return fmt.Errorf("%w (%s)", errLost, err.Error())
}

// A statementCounter counts what a pool sends.
type statementCounter struct{ atomic.Int64 }

func (c *statementCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	c.Add(1)
	return ctx
}

func (c *statementCounter) TraceBatchStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchStartData) context.Context {
	c.Add(int64(data.Batch.Len()))
	return ctx
}

func (*statementCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData)     {}
func (*statementCounter) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}
func (*statementCounter) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData)     {}
