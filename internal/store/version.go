package store

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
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
	// models has the last write to each model's published points, and under everyModel the last that may concern any.
	models map[string]int64
}

const everyModel = ""

// OfModels returns a version that only the writes to these models' published points, and to the catalog, raise.
func (v Version) OfModels(keys []string) int64 {
	version := v.models[everyModel]
	for _, key := range keys {
		version = max(version, v.models[key])
	}
	return version
}

// IsAmidBulk reports whether a Bulk has begun to write and not ended.
func (v Version) IsAmidBulk() bool { return v.Due < v.Everything }

const (
	selectVersion = `SELECT everything, published, due, models FROM data_version`
	nextVersion   = `greatest(everything + 1, (extract(epoch FROM statement_timestamp()) * 1e6)::bigint)`

	// Both updates take whether published data has changed, and of which models.
	setVersion = `UPDATE data_version SET everything = ` + nextVersion + `,
		published = CASE WHEN $1 THEN ` + nextVersion + ` ELSE published END,
		models = models || coalesce((SELECT jsonb_object_agg(model, ` + nextVersion + `) FROM unnest($2::text[]) model), '{}')`
	announceVersion     = ` RETURNING everything, published, due, pg_notify('` + versionChannel + `', '')`
	updateVersion       = setVersion + `, due = ` + nextVersion + announceVersion
	updateVersionInBulk = setVersion + announceVersion
)

func scanVersion(row pgx.Row) (Version, error) {
	var v Version
	err := row.Scan(&v.Everything, &v.Published, &v.Due, &v.models)
	return v, wrap(err, "reading the data version")
}

// Version returns the version of exactly the data that this snapshot reads.
func (s *Snapshot) Version(ctx context.Context) (v Version, err error) {
	if s.version.Everything == 0 {
		s.version, err = scanVersion(s.tx.QueryRow(ctx, selectVersion))
	}
	return s.version, err
}

// noteReplacement records what replacing a run changes. It must be called while the old rows are there.
func (tx *Tx) noteReplacement(ctx context.Context, previous *domain.Run, d domain.Derived) error {
	tx.changed = true
	if tx.changedModels == nil {
		tx.changedModels = map[string]bool{}
	}
	if d.Run.Status == domain.Official {
		tx.changedOfficialRun = true
		for _, p := range d.Points {
			if !p.Held {
				tx.changedModels[p.Config.Model] = true
			}
		}
	}
	if previous == nil || previous.Status != domain.Official {
		return nil
	}
	tx.changedOfficialRun = true
	var models []string
	err := tx.tx.QueryRow(ctx, `
		SELECT array(SELECT DISTINCT model FROM published_curves JOIN curves ON id = curve_id WHERE run_id = $1)`, previous.RunID).Scan(&models)
	for _, model := range models {
		tx.changedModels[model] = true
	}
	return wrap(err, "reading the models of run %d", previous.RunID)
}

func (tx *Tx) raiseVersion(ctx context.Context) (Version, error) {
	var v Version
	update := updateVersion
	if ctx.Value(bulkKey{}) != nil {
		update = updateVersionInBulk
	}
	models := keysOf(tx.changedModels)
	if tx.changedPublished {
		models = []string{everyModel}
	}
	err := tx.tx.QueryRow(ctx, update, tx.changedPublished || tx.changedOfficialRun, models).Scan(&v.Everything, &v.Published, &v.Due, nil)
	return v, wrap(err, "raising the data version")
}

// bulkKey is the context key of the *writtenDimensions that the writes of a Bulk share.
type bulkKey struct{}

// Bulk runs many writes, each a transaction of its own. Servers may show those
// up to a second late, and show all of them as soon as Bulk has returned.
func (s *Store) Bulk(ctx context.Context, writes func(context.Context) error) error {
	err := writes(context.WithValue(ctx, bulkKey{}, newWrittenDimensions()))
	if ctx.Err() != nil {
		return err
	}
	return cmp.Or(err, s.Write(ctx, func(tx *Tx) error {
		v, err := tx.Version(ctx)
		tx.changed = v.IsAmidBulk()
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
