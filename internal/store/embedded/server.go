package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// patience covers crash recovery and a last checkpoint on a slow disk.
	patience = 5 * time.Minute
	// predecessorPatience is how long the children of a killed server get to notice, and exit.
	predecessorPatience = time.Minute
	retryEvery          = 200 * time.Millisecond
	// lowOnSpace is the size of one segment of Postgres's log.
	lowOnSpace = 16 << 20
)

func (c *Cluster) dataDir() string { return filepath.Join(c.Dir, "data") }
func (c *Cluster) logFile() string { return filepath.Join(c.Dir, "postgres.log") }
func (c *Cluster) pidFile() string { return filepath.Join(c.dataDir(), "postmaster.pid") }

func socketIn(dir string) string { return filepath.Join(dir, ".s.PGSQL."+strconv.Itoa(port)) }

// A postmaster is the server as its postmaster.pid describes it.
type postmaster struct {
	pid       int
	socketDir string
	ready     bool
}

// running returns the server, or nil if there is none. A process id proves
// little after a crash or a reboot, so the socket has to answer.
func (c *Cluster) running() *postmaster {
	content, _ := os.ReadFile(c.pidFile())
	lines := strings.Split(string(content), "\n")
	if len(lines) < 8 {
		return nil
	}
	pid, _ := strconv.Atoi(lines[0])
	if c.isAnotherFolder(lines[1]) { // A copy of a running cluster's folder has the original's file.
		return nil
	}
	conn, err := (&net.Dialer{Timeout: time.Second}).Dial("unix", socketIn(lines[4]))
	if err != nil || pid <= 0 {
		return nil
	}
	_ = conn.Close()
	return &postmaster{pid: pid, socketDir: lines[4], ready: strings.TrimSpace(lines[7]) == "ready"}
}

func (c *Cluster) isAnotherFolder(dataDir string) bool {
	ours, oursErr := os.Stat(c.dataDir())
	theirs, theirsErr := os.Stat(dataDir)
	return oursErr == nil && theirsErr == nil && filepath.IsAbs(dataDir) && !os.SameFile(ours, theirs)
}

// accepts tries a connection, since the file still says "ready" while the server dies or recovers from a crash.
func (p *postmaster) accepts(ctx context.Context) bool {
	if !p.ready {
		return false
	}
	conn, err := pgconn.Connect(ctx, socketURL(p.socketDir, "postgres"))
	if err == nil {
		_ = conn.Close(ctx)
	}
	const cannotConnectNow = "57P03"
	refused, answered := errors.AsType[*pgconn.PgError](err)
	return err == nil || answered && refused.Code != cannotConnectNow // Waiting would not cure another refusal.
}

func (c *Cluster) ensureRunning(ctx context.Context, options Options) error {
	err := c.findOrStart(ctx, options)
	for began := time.Now(); errors.Is(err, errPredecessor) && time.Since(began) < predecessorPatience; {
		time.Sleep(retryEvery)
		err = c.findOrStart(ctx, options)
	}
	// On a full disk, Postgres cannot even log why it fails.
	var disk syscall.Statfs_t
	if err != nil && syscall.Statfs(c.Dir, &disk) == nil && disk.Bavail*uint64(disk.Bsize) < lowOnSpace {
		return fmt.Errorf("the disk is full: free some space for %s and try again: %w", c.Dir, err)
	}
	return err
}

// revive starts the server again whenever it dies, until ctx ends.
func (c *Cluster) revive(ctx context.Context, options Options) {
	for wait := time.Second; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		if wait = time.Second; c.running() != nil {
			continue
		}
		slog.Warn("the embedded Postgres has ended; starting it again", "log", c.logFile())
		if err := c.inControl(ctx, func() error { return c.ensureRunning(ctx, options) }); err != nil && ctx.Err() == nil {
			slog.Error("the embedded Postgres does not start", "error", err)
			wait = 5 * time.Second
		}
	}
}

func (c *Cluster) findOrStart(ctx context.Context, options Options) error {
	// A server that a killed process left behind may still be starting or stopping.
	var server *postmaster
	if err := await(ctx, func() bool { server = c.running(); return server == nil || server.accepts(ctx) }); err != nil {
		return fmt.Errorf("waiting for the Postgres in %s: %w", c.Dir, err)
	}
	if server != nil {
		if c.socketDir != server.socketDir { // No write on revival, when others may be reading it.
			c.socketDir = server.socketDir
		}
		return nil
	}
	installed, err := Installed(ctx, options.BinDir)
	if err != nil {
		return err
	}
	runner, err := c.account(ctx)
	if err != nil {
		return err
	}
	programs, err := c.ensureCreated(ctx, runner, installed)
	if err != nil {
		return err
	}
	return c.start(ctx, runner, programs, options.Settings)
}

func (c *Cluster) stop() error {
	server := c.running()
	if server == nil {
		return nil
	}
	if err := syscall.Kill(server.pid, syscall.SIGINT); err != nil { // Postgres's fast shutdown
		return fmt.Errorf("stopping the Postgres in %s: %w", c.Dir, err)
	}
	err := await(context.Background(), func() bool {
		_, err := os.Stat(c.pidFile())
		return err != nil || syscall.Kill(server.pid, 0) != nil
	})
	if err != nil {
		return fmt.Errorf("stopping the Postgres in %s: %w", c.Dir, err)
	}
	_ = os.Remove(server.socketDir) // empty by now, and possibly in /tmp
	return nil
}

func await(ctx context.Context, done func() bool) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("gave up after %s", patience))
	defer cancel()
	for !done() {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollEvery):
		}
	}
	return nil
}
