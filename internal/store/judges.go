package store

import (
	"context"
	"log/slog"
	"time"
)

const (
	// judgeLock is shared by the servers that judge, which is how other processes know of them.
	judgeLock = 0x69787703
	// judgePatience is how long a process that does not judge waits for a server that does.
	judgePatience = time.Minute
)

// UseJudge names what brings gates and alerts up to date. A server must call it before Watch.
func (s *Store) UseJudge(judge func(context.Context) error) { s.judge.Store(&judge) }

// HasWritten reports whether this process has changed any data.
func (s *Store) HasWritten() bool { return s.written.Load() != 0 }

// FinishWrites returns once the writes so far are judged, by this process or else by a running server, and all servers know.
// It only logs a failure, since the writes are committed and the next judge resumes the work.
func (s *Store) FinishWrites(ctx context.Context) {
	finish := s.awaitJudge
	if judge := s.judge.Load(); judge != nil {
		finish = *judge
	}
	if err := finish(ctx); err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "some runs are not judged yet", "error", err)
	}
	s.AwaitWatchers(ctx)
}

func (s *Store) awaitJudge(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, judgePatience)
	defer cancel()
	for {
		var waiting bool
		var version Version
		err := s.pool.QueryRow(ctx, `
			SELECT everything, EXISTS (SELECT FROM outdated_gates UNION ALL SELECT FROM changed_inputs UNION ALL SELECT FROM outdated_alerts) AND EXISTS (
				SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
				WHERE locktype = 'advisory' AND objsubid = 1 AND datname = current_database() AND (classid::bigint << 32 | objid::bigint) = $1)
			FROM data_version`, judgeLock).Scan(&version.Everything, &waiting)
		if err != nil || !waiting {
			return s.noteWrite(version, wrap(err, "waiting for a server to judge")) // The judge's writes count as this process's own.
		}
		time.Sleep(20 * time.Millisecond)
	}
}
