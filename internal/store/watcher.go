package store

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A Watcher knows the current version without a query for each request, and which server can show it.
type Watcher struct {
	store        *Store
	primary      *follower
	replica      *follower // nil if there is none
	replicaReads atomic.Int64
}

// Watch follows writes by any process until ctx ends.
func (s *Store) Watch(ctx context.Context) *Watcher {
	w := &Watcher{store: s, primary: &follower{server: s.server, listens: true, changed: make(chan struct{}, 1), log: slog.Default()}}
	w.primary.judges = s.judge.Load() != nil
	go w.primary.run(ctx)
	if s.replica != nil {
		w.replica = &follower{server: s.replica, log: slog.With("server", "the replica, so reads use the primary meanwhile")}
		go w.replica.run(ctx)
	}
	return w
}

// Current returns the version of the data now. It asks Postgres whenever a notification could have been missed.
func (w *Watcher) Current(ctx context.Context) (Version, error) {
	if known := w.primary.known.Load(); known != nil && known.Everything >= w.store.written.Load() {
		return *known, nil
	}
	return scanVersion(w.store.pool.QueryRow(ctx, selectVersion))
}

// Changed tells one receiver that there have been writes since it last received.
func (w *Watcher) Changed() <-chan struct{} { return w.primary.changed }

var errOtherVersion = errors.New("the replica is at another version")

// Read is Store.Read on the replica, if that is at the wanted version,
// and else on the primary. If the replica fails under it, read is called a second time.
func (w *Watcher) Read(ctx context.Context, wanted Version, read func(*Snapshot) error) error {
	if w.replica == nil || w.replica.known.Load() == nil {
		return w.store.Read(ctx, read)
	}
	err := w.store.readOn(ctx, w.replica.server, func(s *Snapshot) error {
		version, err := s.Version(ctx)
		if err != nil {
			return err
		}
		if version.Everything != wanted.Everything {
			return errOtherVersion
		}
		return read(s)
	})
	if ctx.Err() != nil {
		return err
	}
	// Any refusal counts: a replica cancels queries that hold up its replay, and may lack a migration.
	_, refused := errors.AsType[*pgconn.PgError](err)
	if refused || IsUnavailable(err) || errors.Is(err, errOtherVersion) || errors.Is(err, pgx.ErrTxCommitRollback) {
		return w.store.Read(ctx, read)
	}
	w.replicaReads.Add(1)
	return err
}

// ReplicaReads counts the reads that the replica has answered.
func (w *Watcher) ReplicaReads() int64 { return w.replicaReads.Load() }
