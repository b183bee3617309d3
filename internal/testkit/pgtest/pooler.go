package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// NewPooler puts a PgBouncer with some settings before the server, and returns its URL. With none installed, the test fails.
func (s *Server) NewPooler(settings string) string {
	s.t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer" // Debian's, which only root has on the PATH
	}
	port := freePort(s.t)
	config := filepath.Join(s.dir, port+".ini")
	text := fmt.Sprintf("[databases]\npostgres = host=127.0.0.1 port=%s user=ixw\n"+
		"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %s\nunix_socket_dir =\nauth_type = any\n%s\n", s.port, port, settings)
	if err := os.WriteFile(config, []byte(text), 0o644); err != nil {
		s.t.Fatal(err)
	}
	args := []string{config}
	if os.Geteuid() == 0 { // It refuses to run as root.
		args = []string{"--user", "nobody", config}
	}
	process := exec.CommandContext(s.t.Context(), program, args...)
	if err := process.Start(); err != nil {
		s.t.Fatalf("starting PgBouncer, which make pgbouncer installs: %v", err)
	}
	s.t.Cleanup(func() { _ = process.Wait() })

	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := (&net.Dialer{}).DialContext(s.t.Context(), "tcp", "127.0.0.1:"+port); err == nil {
			_ = conn.Close()
			return strings.Replace(s.URL, s.port, port, 1)
		}
	}
	s.t.Fatal("PgBouncer does not listen")
	return ""
}
