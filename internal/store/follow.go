package store

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// heartbeat is how often a follower asks for the version, in case a notification or the connection is lost.
	heartbeat = time.Second
	// A server is silent once a heartbeat, and then a new connection, have each had no answer in these times.
	heartbeatPatience = 2 * time.Second
	reconnectPatience = 3 * time.Second
	reconnectEvery    = 250 * time.Millisecond

	// watcherName, followed by the version that it knows, is a follower's application_name.
	watcherName = "ixw watching version "
)

// A follower keeps up with one server's version, and so notices when the server is gone.
type follower struct {
	server *server
	// listens is false on a replica, which gets no notifications.
	listens bool
	// judges tells other processes that this one judges their writes.
	judges bool
	log    *slog.Logger
	// changed gets a value when there is a new version, unless it holds one already.
	changed chan struct{}
	known   atomic.Pointer[Version] // nil while not connected
	// warned is set from the warning of a loss until the recovery.
	warned bool
}

func (f *follower) run(ctx context.Context) {
	defer f.server.setSilent(false) // Nobody would notice its return.
	for {
		err := f.session(ctx)
		wasConnected := f.known.Swap(nil) != nil
		if ctx.Err() != nil {
			return
		}
		if !f.warned {
			f.warned = true
			f.log.Warn("Postgres cannot be reached", "error", err)
		}
		if wasConnected {
			f.server.pool.Reset() // Its connections are likely dead too, and each would cost a request.
		}
		select {
		case <-ctx.Done():
		case <-time.After(reconnectEvery):
		}
	}
}

func (f *follower) session(ctx context.Context) error {
	config := f.server.direct.Copy()
	config.RuntimeParams["application_name"] = watcherName + "0"
	connecting, cancel := context.WithTimeout(ctx, reconnectPatience)
	conn, err := pgx.ConnectConfig(connecting, config)
	cancel()
	f.server.setSilent(ctx.Err() == nil && (pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded)))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	for first := true; ctx.Err() == nil; first = false {
		if err := f.refresh(ctx, conn, first); err != nil {
			return err
		}
		if f.warned {
			f.warned = false
			f.log.Info("Postgres is back")
		}
		wait, cancel := context.WithTimeout(ctx, heartbeat)
		_, _ = conn.WaitForNotification(wait) // After a time-out or a failure too, refresh is the next step.
		cancel()
	}
	return ctx.Err()
}

func (f *follower) refresh(ctx context.Context, conn *pgx.Conn, first bool) error {
	ctx, cancel := context.WithTimeout(ctx, heartbeatPatience)
	defer cancel()
	if first && f.listens {
		if _, err := conn.Exec(ctx, "LISTEN "+versionChannel); err != nil {
			return err
		}
	}
	if first && f.judges {
		if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock_shared($1)`, judgeLock); err != nil {
			return err
		}
	}
	v, err := scanVersion(conn.QueryRow(ctx, selectVersion))
	if err != nil {
		return err
	}
	if old := f.known.Swap(&v); old != nil && old.Everything == v.Everything {
		return nil
	}
	select {
	case f.changed <- struct{}{}:
	default:
	}
	_, err = conn.Exec(ctx, `SELECT set_config('application_name', $1::text || $2::bigint, false)`, watcherName, v.Everything)
	return err
}
