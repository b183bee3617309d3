package store

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
)

// quietWait is how long a wait for a lock is taken to be ordinary.
const quietWait = 3 * time.Second

// explainWait logs who holds an advisory lock, unless stop is called soon.
func (s *server) explainWait(ctx context.Context, key int64, waitingFor string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(quietWait, func() {
		holder, err := s.lockHolder(ctx, key)
		if err == nil { // Otherwise the wait has just ended, or is about to fail.
			slog.WarnContext(ctx, "waiting for "+waitingFor+"; if it is stuck, end it with SELECT pg_terminate_backend(pid)",
				"pid", holder.PID, "application", holder.Application, "user", holder.User, "from", holder.Address, "state", holder.State)
		}
	})
	return func() {
		timer.Stop()
		cancel()
	}
}

// A session is what Postgres tells of one connection. It hides some of that from other users.
type session struct {
	PID                               int
	Application, User, Address, State string
}

// lockHolder uses a connection of its own, since the pool's may all be waiting.
func (s *server) lockHolder(ctx context.Context, key int64) (session, error) {
	conn, err := pgx.ConnectConfig(ctx, s.direct)
	if err != nil {
		return session{}, err
	}
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	rows, _ := conn.Query(ctx, `
		SELECT pid, coalesce(application_name, ''), coalesce(usename::text, ''),
		       coalesce(host(client_addr), CASE WHEN client_port = -1 THEN 'a local socket' END, 'unknown'),
		       coalesce(state || ' for ' || date_trunc('second', clock_timestamp() - state_change), 'unknown')
		FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE locktype = 'advisory' AND granted AND objsubid = 1 AND datname = current_database()
		  AND (classid::bigint << 32 | objid::bigint) = $1`, key)
	return pgx.CollectOneRow(rows, pgx.RowToStructByPos[session])
}
