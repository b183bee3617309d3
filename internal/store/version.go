package store

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	versionChannel = "ixw_data_version"
	// watcherName, followed by the version that it knows, is a watcher's application_name.
	watcherName = "ixw watching version "

	// heartbeat bounds how long a dead connection or a lost notification can go unnoticed.
	heartbeat = time.Second
)

// A Version numbers the states of the warehouse.
type Version struct {
	Everything int64
	Published  int64 // unofficial runs leave it alone
}

const selectVersion = `SELECT everything, published FROM data_version`

// Version returns the version of exactly the data that this snapshot reads.
func (s *Snapshot) Version(ctx context.Context) (Version, error) {
	var v Version
	err := s.tx.QueryRow(ctx, selectVersion).Scan(&v.Everything, &v.Published)
	return v, wrap(err, "reading the data version")
}

func (tx *Tx) raiseVersion(ctx context.Context) (Version, error) {
	var v Version
	err := tx.tx.QueryRow(ctx, `
		UPDATE data_version SET everything = everything + 1, published = published + $1::boolean::int
		RETURNING everything, published, pg_notify($2, '')`, tx.changedPublished, versionChannel).Scan(&v.Everything, &v.Published, nil)
	return v, wrap(err, "raising the data version")
}

// A Watcher knows the current version without a query for each request.
type Watcher struct {
	store *Store
	known atomic.Pointer[Version] // nil while not listening
}

// Watch follows writes by any process until ctx ends.
func (s *Store) Watch(ctx context.Context) *Watcher {
	w := &Watcher{store: s}
	go func() {
		for {
			err := w.listen(ctx)
			if lost := w.known.Swap(nil) != nil; lost && ctx.Err() == nil {
				slog.Warn("not hearing of writes; asking Postgres on each request until it is back", "error", err)
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(heartbeat):
			}
		}
	}()
	return w
}

// Current returns the version of the data now. It asks Postgres whenever a notification could have been missed.
func (w *Watcher) Current(ctx context.Context) (Version, error) {
	if known := w.known.Load(); known != nil && known.Everything >= w.store.written.Load() {
		return *known, nil
	}
	var v Version
	err := w.store.pool.QueryRow(ctx, selectVersion).Scan(&v.Everything, &v.Published)
	return v, wrap(err, "reading the data version")
}

func (w *Watcher) listen(ctx context.Context) error {
	config := w.store.pool.Config().ConnConfig
	config.RuntimeParams["application_name"] = watcherName + "0"
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	if _, err := conn.Exec(ctx, "LISTEN "+versionChannel); err != nil {
		return err
	}
	for ctx.Err() == nil {
		if err := w.refresh(ctx, conn); err != nil {
			return err
		}
		wait, cancel := context.WithTimeout(ctx, heartbeat)
		_, _ = conn.WaitForNotification(wait) // After a time-out or a failure too, refresh is the next step.
		cancel()
	}
	return ctx.Err()
}

func (w *Watcher) refresh(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, 2*heartbeat)
	defer cancel()
	var v Version
	if err := conn.QueryRow(ctx, selectVersion).Scan(&v.Everything, &v.Published); err != nil {
		return err
	}
	if old := w.known.Swap(&v); old != nil && *old == v {
		return nil
	}
	_, err := conn.Exec(ctx, `SELECT set_config('application_name', $1, false)`, fmt.Sprint(watcherName, v.Everything))
	return err
}

// AwaitWatchers returns once every server knows of this process's last write,
// so that a request made after a command has ended cannot outrun the
// notification. It gives up on a stalled server after one heartbeat.
func (s *Store) AwaitWatchers(ctx context.Context) {
	written := s.written.Load()
	ctx, cancel := context.WithTimeout(ctx, heartbeat)
	defer cancel()
	for behind := written != 0; behind; {
		err := s.pool.QueryRow(ctx, `
			SELECT EXISTS (
				SELECT FROM pg_stat_activity
				WHERE datname = current_database()
				  AND substring(application_name FROM '^' || $1 || '(\d{1,18})$')::bigint < $2)`,
			watcherName, written).Scan(&behind)
		if err != nil {
			return // The write is committed either way.
		}
		if behind {
			time.Sleep(2 * time.Millisecond)
		}
	}
}
