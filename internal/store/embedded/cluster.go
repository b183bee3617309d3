// Package embedded runs the embedded database: a private cluster of real
// Postgres that ixw processes share, and that stops with the last of them.
//
// Two file locks coordinate them. Each process holds users.lock shared for as
// long as it lives, and takes control.lock to start or stop the server. The
// kernel drops the locks of a killed process, so nothing goes stale.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
)

const (
	superuser = "ixw"
	port      = 5432 // names the socket file; nothing listens on TCP
	pollEvery = 5 * time.Millisecond
)

// Options says where a cluster lives. The zero value is the user's default one.
type Options struct {
	Dir    string
	BinDir string
	// Settings are Postgres settings as name=value. They apply if this process is the one to start the server.
	Settings []string
}

// A Cluster is one process's hold on the running server.
type Cluster struct {
	// Dir holds the data, the log and the locks.
	Dir       string
	socketDir string
	users     *flock.Flock

	reviving     sync.WaitGroup
	stopReviving context.CancelFunc
}

// DefaultDir returns the folder used when IXW_DATA_DIR is unset.
func DefaultDir() (string, error) {
	if os.Geteuid() == 0 {
		return "/var/lib/ixw", nil // Postgres runs as another user, who cannot enter root's home.
	}
	if dataHome := os.Getenv("XDG_DATA_HOME"); dataHome != "" {
		return filepath.Join(dataHome, "ixw"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("set IXW_DATA_DIR, since %w", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "ixw"), nil
	}
	return filepath.Join(home, ".local", "share", "ixw"), nil
}

// Join uses the cluster, creating and starting it as needed, and again if it dies. The caller must Leave it.
func Join(ctx context.Context, options Options) (*Cluster, error) {
	dir, err := options.Dir, error(nil)
	if dir == "" {
		dir, err = DefaultDir()
	}
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err == nil {
		err = os.MkdirAll(dir, 0o755)
	}
	if err != nil {
		return nil, fmt.Errorf("preparing the embedded database's folder: %w", err)
	}
	c := &Cluster{Dir: dir, users: flock.New(filepath.Join(dir, "users.lock"))}
	err = c.inControl(ctx, func() error {
		if err := c.ensureRunning(ctx, options); err != nil {
			return err
		}
		return c.users.RLock()
	})
	if err != nil {
		return nil, err
	}
	ctx, c.stopReviving = context.WithCancel(ctx)
	c.reviving.Go(func() { c.revive(ctx, options) })
	return c, nil
}

// Leave stops the server if no other process uses it.
func (c *Cluster) Leave() error {
	c.stopReviving()
	c.reviving.Wait()
	return c.inControl(context.Background(), func() error {
		if err := c.users.Unlock(); err != nil {
			return err
		}
		if last, err := c.users.TryLock(); err != nil || !last {
			return err
		}
		return errors.Join(c.stop(), c.users.Unlock())
	})
}

func (c *Cluster) inControl(ctx context.Context, work func() error) error {
	control := flock.New(filepath.Join(c.Dir, "control.lock"))
	if _, err := control.TryLockContext(ctx, pollEvery); err != nil {
		return fmt.Errorf("locking the embedded database in %s: %w", c.Dir, err)
	}
	return errors.Join(work(), control.Unlock())
}

// URL returns the connection string of one of the cluster's databases.
func (c *Cluster) URL(database string) string { return socketURL(c.socketDir, database) }

func socketURL(socketDir, database string) string {
	// Every part is spelled out, so that PG variables in the environment do not apply.
	return "postgres:///" + database + "?host=" + strings.ReplaceAll(url.QueryEscape(socketDir), "+", "%20") +
		"&port=" + strconv.Itoa(port) + "&user=" + superuser + "&sslmode=disable"
}

// Database creates a database unless it exists, and returns its URL.
func (c *Cluster) Database(ctx context.Context, name string) (string, error) {
	err := c.inControl(ctx, func() error {
		conn, err := pgx.Connect(ctx, c.URL("postgres"))
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close(ctx) }()
		// Postgres finishes the CREATE of a killed process, which this waits for.
		if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(0)`); err != nil {
			return err
		}
		var exists bool
		err = conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`, name).Scan(&exists)
		if err == nil && !exists {
			_, err = conn.Exec(ctx, `CREATE DATABASE `+pgx.Identifier{name}.Sanitize())
		}
		return err
	})
	if err != nil {
		return "", fmt.Errorf("creating database %s in %s: %w", name, c.Dir, err)
	}
	return c.URL(name), nil
}
