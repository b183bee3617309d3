package store

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

var (
	errLost   = errors.New("the connection to Postgres was lost")
	errSilent = errors.New("the database has stopped answering")
)

const diskFull = "53100"

// IsUnavailable reports whether err means that the database cannot serve now:
// it is down, silent, restarting, or out of connections, memory or disk.
// The request was not at fault, and may succeed if it is made again.
func IsUnavailable(err error) bool {
	if _, failed := errors.AsType[*pgconn.ConnectError](err); failed {
		return true
	}
	if refused, found := errors.AsType[*pgconn.PgError](err); found {
		const outOfResources, stopping = "53", "57P"
		return strings.HasPrefix(refused.Code, outOfResources) || strings.HasPrefix(refused.Code, stopping)
	}
	return errors.Is(err, errLost) || errors.Is(err, errSilent) || errors.Is(err, pgconn.ErrConnClosed)
}

// explainFullDisk puts the cause first, since Postgres begins with the name of one of its files.
func explainFullDisk(err error) error {
	if refused, found := errors.AsType[*pgconn.PgError](err); found && refused.Code == diskFull {
		return fmt.Errorf("the database's disk is full: free some space and try again: %w", err)
	}
	return err
}
