package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

const versionChannel = "ixw_data_version"

// A Version names a state of the warehouse. Versions rise, and are taken from
// the clock in microseconds rather than counted, so that none comes round a
// second time, with other data, after a restore or a failover.
type Version struct {
	Everything int64
	Published  int64 // unofficial runs leave it alone
}

const (
	selectVersion = `SELECT everything, published FROM data_version`
	nextVersion   = `greatest(everything + 1, (extract(epoch FROM statement_timestamp()) * 1e6)::bigint)`
	// updateVersion takes whether published data has changed.
	updateVersion = `
		UPDATE data_version SET everything = ` + nextVersion + `, published = CASE WHEN $1 THEN ` + nextVersion + ` ELSE published END
		RETURNING everything, published, pg_notify('` + versionChannel + `', '')`
)

func scanVersion(row pgx.Row) (Version, error) {
	var v Version
	err := row.Scan(&v.Everything, &v.Published)
	return v, wrap(err, "reading the data version")
}

// Version returns the version of exactly the data that this snapshot reads.
func (s *Snapshot) Version(ctx context.Context) (v Version, err error) {
	if s.version == (Version{}) {
		s.version, err = scanVersion(s.tx.QueryRow(ctx, selectVersion))
	}
	return s.version, err
}

func (tx *Tx) raiseVersion(ctx context.Context) (Version, error) {
	var v Version
	err := tx.tx.QueryRow(ctx, updateVersion, tx.changedPublished).Scan(&v.Everything, &v.Published, nil)
	return v, wrap(err, "raising the data version")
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
