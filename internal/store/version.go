package store

import (
	"cmp"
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
	// Due is the last value of Everything that every reader must see at once. The writes since are part of a Bulk.
	Due int64
}

const (
	selectVersion = `SELECT everything, published, due FROM data_version`
	nextVersion   = `greatest(everything + 1, (extract(epoch FROM statement_timestamp()) * 1e6)::bigint)`

	// Both updates take whether published data has changed.
	setVersion          = `UPDATE data_version SET everything = ` + nextVersion + `, published = CASE WHEN $1 THEN ` + nextVersion + ` ELSE published END`
	announceVersion     = ` RETURNING everything, published, due, pg_notify('` + versionChannel + `', '')`
	updateVersion       = setVersion + `, due = ` + nextVersion + announceVersion
	updateVersionInBulk = setVersion + announceVersion
)

func scanVersion(row pgx.Row) (Version, error) {
	var v Version
	err := row.Scan(&v.Everything, &v.Published, &v.Due)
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
	update := updateVersion
	if ctx.Value(bulkKey{}) != nil {
		update = updateVersionInBulk
	}
	err := tx.tx.QueryRow(ctx, update, tx.changedPublished).Scan(&v.Everything, &v.Published, &v.Due, nil)
	return v, wrap(err, "raising the data version")
}

type bulkKey struct{}

// Bulk runs many writes, each a transaction of its own. Servers may show those
// up to a second late, and show all of them as soon as Bulk has returned.
func (s *Store) Bulk(ctx context.Context, writes func(context.Context) error) error {
	err := writes(context.WithValue(ctx, bulkKey{}, true))
	if ctx.Err() != nil {
		return err
	}
	return cmp.Or(err, s.Write(ctx, func(tx *Tx) error {
		v, err := tx.Version(ctx)
		tx.changed = v.Due < v.Everything
		return err
	}))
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
