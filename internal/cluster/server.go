package cluster

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// maxSocketPath is macOS's limit; Linux allows 107 bytes.
	maxSocketPath = 103
	// patience covers crash recovery and a last checkpoint on a slow disk.
	patience = 5 * time.Minute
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
	// A copy of a running cluster's folder has the original's file.
	if ours, err := os.Stat(c.dataDir()); err == nil && filepath.IsAbs(lines[1]) {
		if theirs, err := os.Stat(lines[1]); err == nil && !os.SameFile(ours, theirs) {
			return nil
		}
	}
	conn, err := (&net.Dialer{Timeout: time.Second}).Dial("unix", socketIn(lines[4]))
	if err != nil || pid <= 0 {
		return nil
	}
	_ = conn.Close()
	return &postmaster{pid: pid, socketDir: lines[4], ready: strings.TrimSpace(lines[7]) == "ready"}
}

func (c *Cluster) ensureRunning(ctx context.Context, options Options) error {
	// A server that a killed process left behind may still be starting or stopping.
	var server *postmaster
	if err := await(ctx, func() bool { server = c.running(); return server == nil || server.ready }); err != nil {
		return fmt.Errorf("waiting for the Postgres in %s: %w", c.Dir, err)
	}
	if server != nil {
		c.socketDir = server.socketDir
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

// account returns the owner of the data, or for a new cluster the one to be.
func (c *Cluster) account(ctx context.Context) (account, error) {
	runner, err := serverAccount()
	if err != nil {
		return account{}, err
	}
	if info, err := os.Stat(c.dataDir()); err == nil {
		if runner = ownerOf(info); runner.uid != os.Geteuid() && os.Geteuid() != 0 {
			return account{}, fmt.Errorf("the database in %s belongs to user %s: run as that user, or set IXW_DATA_DIR", c.Dir, runner.name)
		}
	}
	if info, err := os.Stat(c.Dir); err == nil && !runner.canReach(ctx, c.Dir) {
		_ = os.Chmod(c.Dir, info.Mode()|0o011) // Whether this is enough shows next.
	}
	if !runner.canReach(ctx, c.Dir) {
		return account{}, fmt.Errorf("user %s cannot reach %s, and Postgres has to run as that user because it refuses root: "+
			"set IXW_DATA_DIR to a folder such as /var/lib/ixw, or let others pass through the folders above it with chmod o+x", runner.name, c.Dir)
	}
	return runner, nil
}

// ensureCreated returns the programs that fit the cluster, which it creates if there is none.
func (c *Cluster) ensureCreated(ctx context.Context, runner account, installed []Programs) (Programs, error) {
	version, err := os.ReadFile(filepath.Join(c.dataDir(), "PG_VERSION"))
	if errors.Is(err, os.ErrNotExist) {
		return installed[0], c.create(ctx, runner, installed[0])
	}
	if err != nil {
		return Programs{}, err
	}
	major := strings.TrimSpace(string(version))
	i := slices.IndexFunc(installed, func(p Programs) bool { return strconv.Itoa(p.Major) == major })
	if i < 0 {
		return Programs{}, fmt.Errorf(`the database in %[1]s was made by Postgres %[2]s, but the programs in %[3]s are version %[4]d. It has not been touched.
To keep using it, install Postgres %[2]s or point IXW_PG_BIN at it.
To upgrade it, run ixw serve with Postgres %[2]s, copy it out with pg_dump, and load that into a new IXW_DATA_DIR; docs/database.md has the commands`,
			c.Dir, major, installed[0].Dir, installed[0].Major)
	}
	return installed[i], nil
}

// create builds the cluster aside and then moves it in, so that a killed initdb leaves no half of one.
func (c *Cluster) create(ctx context.Context, runner account, programs Programs) error {
	staging := filepath.Join(c.Dir, "data.new")
	if err := errors.Join(os.RemoveAll(staging), runner.makePrivateDir(staging)); err != nil {
		return fmt.Errorf("creating the embedded database: %w", err)
	}
	// Trusting every connection is safe because only the owner can enter the socket's folder.
	output, err := runner.prepare(exec.CommandContext(ctx, filepath.Join(programs.Dir, "initdb"), "--pgdata", staging,
		"--username", superuser, "--auth-local", "trust", "--auth-host", "reject", "--encoding", "UTF8", "--locale", "C")).CombinedOutput()
	if err != nil {
		return fmt.Errorf("creating the embedded database: initdb: %w\n%s", err, output)
	}
	return os.Rename(staging, c.dataDir())
}

// chooseSocketDir prefers the cluster's own folder, if a socket path fits there.
func (c *Cluster) chooseSocketDir(runner account) error {
	c.socketDir = filepath.Join(c.Dir, "socket")
	if len(socketIn(c.socketDir)) > maxSocketPath || strings.ContainsAny(c.socketDir, `,"`) {
		sum := sha256.Sum256([]byte(c.Dir))
		c.socketDir = fmt.Sprintf("/tmp/ixw-%d-%x", runner.uid, sum[:8])
	}
	return runner.makePrivateDir(c.socketDir)
}

func (c *Cluster) start(ctx context.Context, runner account, programs Programs, settings []string) error {
	if err := c.chooseSocketDir(runner); err != nil {
		return err
	}
	c.removeStaleLocks()
	log, err := os.OpenFile(c.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	args := []string{"-D", c.dataDir(), "-p", strconv.Itoa(port), "-k", c.socketDir, "-c", "listen_addresses="}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	// The server may outlive this process, so no context ends it.
	cmd := runner.prepare(exec.CommandContext(context.WithoutCancel(ctx), filepath.Join(programs.Dir, "postgres"), args...))
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting Postgres: %w", err)
	}
	alive, died := context.WithCancelCause(ctx)
	defer died(nil)
	go func() { died(fmt.Errorf("it ended: %w", cmp.Or(cmd.Wait(), errors.New("exit status 0")))) }()

	if err := await(alive, func() bool { server := c.running(); return server != nil && server.ready }); err != nil {
		_ = cmd.Process.Signal(os.Interrupt)
		return fmt.Errorf("starting the Postgres in %s: %w. The end of %s:\n%s", c.Dir, err, c.logFile(), tail(c.logFile()))
	}
	return nil
}

// removeStaleLocks helps where Postgres takes a dead server for a live one:
// when its process id lingers as a zombie, or has passed to another process.
func (c *Cluster) removeStaleLocks() {
	content, err := os.ReadFile(c.pidFile())
	if err != nil || runtime.GOOS != "linux" {
		return
	}
	pid, _, _ := strings.Cut(string(content), "\n")
	command, err := os.ReadFile(filepath.Join("/proc", pid, "cmdline"))
	if (err == nil || errors.Is(err, os.ErrNotExist)) && !strings.Contains(string(command), "postgres\x00-D\x00") {
		_ = os.Remove(c.pidFile())
		_ = os.Remove(socketIn(c.socketDir) + ".lock")
	}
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

func tail(file string) string {
	content, _ := os.ReadFile(file)
	lines := strings.Split(strings.TrimSpace(string(content)), "\n")
	return strings.Join(lines[max(len(lines)-5, 0):], "\n")
}
