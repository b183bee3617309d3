package store

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const (
	// judgeLock is shared by the servers that judge, which is how other processes know of them.
	judgeLock = 0x69787703
	// judgePatience is how long a process that does not judge waits for a server that does.
	judgePatience = time.Minute
)

// A Judge brings gates and alerts up to date.
type Judge interface {
	// CatchUp judges all that the writes before it have outdated.
	CatchUp(ctx context.Context) error
	// KeepUp does some of that beside the writes, until done is closed.
	KeepUp(ctx context.Context, done <-chan struct{})
}

// UseJudge names this process's judge. A server must call it before Watch.
func (s *Store) UseJudge(judge Judge) { s.judge.Store(&judge) }

// JudgeMeanwhile starts on the work of FinishWrites amid a Bulk, whose context it takes. The Bulk calls stop before it ends.
func (s *Store) JudgeMeanwhile(ctx context.Context) (stop func()) {
	var judging sync.WaitGroup
	done := make(chan struct{})
	if judge := s.judge.Load(); judge != nil {
		judging.Go(func() { (*judge).KeepUp(ctx, done) })
	}
	return func() {
		close(done)
		judging.Wait()
	}
}

// HasWritten reports whether this process has changed any data.
func (s *Store) HasWritten() bool { return s.written.Load() != 0 }

// FinishWrites returns once the writes so far are judged, by this process or else by a running server, and all servers know.
// It only logs a failure, since the writes are committed and the next judge resumes the work.
func (s *Store) FinishWrites(ctx context.Context) {
	finish := s.awaitJudge
	if judge := s.judge.Load(); judge != nil {
		finish = (*judge).CatchUp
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
