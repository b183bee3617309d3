package pgtest

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/store/embedded"
)

// A Server is a Postgres on loopback that one test has to itself, to kill, freeze and replicate.
type Server struct {
	// URL names its one database.
	URL string

	t       testing.TB
	dir     string
	port    string
	process *exec.Cmd // nil while it is down
	ended   chan struct{}
	frozen  []int
}

// NewServer starts a server that lasts until the test ends.
func NewServer(t testing.TB) *Server {
	t.Helper()
	s := emptyServer(t)
	s.run("initdb", "--pgdata", s.dataDir(), "--username", "ixw", "--auth", "trust", "--encoding", "UTF8", "--locale", "C", "--no-sync")
	s.Start()
	return s
}

// NewReplica starts a streaming replica.
func (s *Server) NewReplica() *Server {
	s.t.Helper()
	replica := emptyServer(s.t)
	replica.run("pg_basebackup", "--dbname", s.URL, "--pgdata", replica.dataDir(), "--write-recovery-conf", "--checkpoint", "fast", "--no-sync")
	replica.Start()
	return replica
}

func emptyServer(t testing.TB) *Server {
	t.Helper()
	dir, err := os.MkdirTemp("", "ixw-server-") // t.TempDir is closed to the user that Postgres runs as under root.
	if err = errors.Join(err, os.Chmod(dir, 0o777)); err != nil {
		t.Fatal(err)
	}
	s := &Server{t: t, dir: dir, port: freePort(t)}
	s.URL = "postgres://ixw@127.0.0.1:" + s.port + "/postgres?sslmode=disable"
	t.Cleanup(func() {
		s.Thaw()
		s.end(syscall.SIGQUIT)
		_ = os.RemoveAll(dir)
	})
	return s
}

// freePort stays below the ports that the system hands out, one of which could be taken while the server is down.
func freePort(t testing.TB) string {
	for range 100 {
		port := strconv.Itoa(20000 + rand.IntN(10000))
		if listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:"+port); err == nil && listener.Close() == nil {
			return port
		}
	}
	t.Fatal("no free port")
	return ""
}

func (s *Server) dataDir() string { return filepath.Join(s.dir, "data") }

// Command prepares one of Postgres's programs, such as psql.
func Command(t testing.TB, name string, args ...string) *exec.Cmd {
	t.Helper()
	installed, err := embedded.Installed(t.Context(), os.Getenv("IXW_PG_BIN"))
	if err != nil {
		t.Fatal(err)
	}
	cmd, err := installed[0].Command(context.WithoutCancel(t.Context()), name, args...)
	if err != nil {
		t.Fatal(err)
	}
	return cmd
}

func (s *Server) run(name string, args ...string) {
	s.t.Helper()
	if output, err := Command(s.t, name, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", name, err, output)
	}
}

// Start returns once the server takes connections.
func (s *Server) Start() {
	s.t.Helper()
	var err error
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		select {
		case <-s.ended: // It gives up while children of a killed one are left.
			s.process = nil
		default:
		}
		if s.process == nil {
			s.launch()
		}
		var conn *pgx.Conn
		if conn, err = pgx.Connect(s.t.Context(), s.URL); err == nil {
			_ = conn.Close(s.t.Context())
			return
		}
	}
	log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	s.t.Fatalf("Postgres does not start: %v\n%.3000s", err, log)
}

func (s *Server) launch() {
	s.t.Helper()
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		s.t.Fatal(err)
	}
	process := Command(s.t, "postgres", "-D", s.dataDir(), "-p", s.port, "-h", "127.0.0.1", "-k", "", "-c", "fsync=off", "-c", "wal_keep_size=256MB")
	process.Stdout, process.Stderr = log, log
	if err := errors.Join(process.Start(), log.Close()); err != nil {
		s.t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() { _ = process.Wait(); close(ended) }()
	s.process, s.ended = process, ended
}

// Freeze stops all of the server's processes, so that it neither answers nor refuses.
func (s *Server) Freeze() {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.URL)
	if err == nil {
		defer func() { _ = conn.Close(s.t.Context()) }()
		err = s.process.Process.Signal(syscall.SIGSTOP) // first, so that it starts no more children
	}
	if err == nil {
		err = conn.QueryRow(s.t.Context(), `SELECT array_agg(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()`).Scan(&s.frozen)
	}
	s.frozen = append(s.frozen, s.process.Process.Pid)
	if s.signalFrozen(syscall.SIGSTOP); err != nil {
		s.t.Fatalf("freezing Postgres: %v", err)
	}
}

// Thaw undoes Freeze.
func (s *Server) Thaw() {
	s.signalFrozen(syscall.SIGCONT)
	s.frozen = nil
}

// Kill ends all of the server's processes with no goodbye to their clients.
func (s *Server) Kill() {
	s.t.Helper()
	s.Freeze()
	s.signalFrozen(syscall.SIGKILL)
	s.frozen = nil
	s.end(syscall.SIGKILL)
}

func (s *Server) signalFrozen(signal syscall.Signal) {
	for _, pid := range s.frozen {
		_ = syscall.Kill(pid, signal) // A child may have ended by itself.
	}
}

func (s *Server) end(signal syscall.Signal) {
	if s.process != nil {
		_ = s.process.Process.Signal(signal)
		<-s.ended
		s.process = nil
	}
}
