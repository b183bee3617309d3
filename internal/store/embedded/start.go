package embedded

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// maxSocketPath is macOS's limit; Linux allows 107 bytes.
const maxSocketPath = 103

var (
	errPredecessor     = errors.New("processes of an earlier server are still there")
	predecessorLingers = regexp.MustCompile(`pre-existing shared memory block|lock file .* already exists`)
)

// chooseSocketDir prefers the cluster's own folder, if a socket path fits there.
func (c *Cluster) chooseSocketDir(runner account) error {
	if c.socketDir != "" { // Connections to a revived server must find it where it was.
		return runner.makePrivateDir(c.socketDir)
	}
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
	logged, _ := log.Seek(0, io.SeekEnd)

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

	if err := await(alive, func() bool { server := c.running(); return server != nil && server.accepts(ctx) }); err != nil {
		_ = cmd.Process.Signal(os.Interrupt)
		said := tail(c.logFile(), logged)
		if predecessorLingers.MatchString(said) {
			err = errPredecessor
		}
		return fmt.Errorf("starting the Postgres in %s: %w. The end of %s:\n%s", c.Dir, err, c.logFile(), said)
	}
	return nil
}

// removeStaleLocks helps where Postgres takes a dead server for a live one:
// when its process id lingers as a zombie, or has passed to another process.
func (c *Cluster) removeStaleLocks() {
	for _, lock := range []string{c.pidFile(), socketIn(c.socketDir) + ".lock"} {
		content, err := os.ReadFile(lock)
		if pid, _, _ := strings.Cut(string(content), "\n"); err == nil && runtime.GOOS == "linux" && !c.mayBeServer(pid) {
			_ = os.Remove(lock)
		}
	}
}

func (c *Cluster) mayBeServer(pid string) bool {
	if _, err := strconv.Atoi(pid); err != nil { // A power cut can leave the file empty.
		return false
	}
	command, err := os.ReadFile(filepath.Join("/proc", pid, "cmdline"))
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	args := strings.Split(string(command), "\x00")
	if filepath.Base(args[0]) != "postgres" {
		return false
	}
	i := slices.Index(args, "-D")
	return i < 0 || i+1 == len(args) || !c.isAnotherFolder(args[i+1])
}

// tail returns the last lines of a file that lie after an offset.
func tail(file string, after int64) string {
	content, _ := os.ReadFile(file)
	lines := strings.Split(strings.TrimSpace(string(content[min(int(after), len(content)):])), "\n")
	return strings.Join(lines[max(len(lines)-5, 0):], "\n")
}
