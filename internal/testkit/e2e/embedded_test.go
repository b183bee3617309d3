package e2e

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var servingLine = regexp.MustCompile(`^Serving on (http://\S+)`)

// serve starts the real server, and points the warehouse's requests at it.
func (w *warehouse) serve(args ...string) (server *exec.Cmd, greeting string) {
	w.Helper()
	server = w.command(append([]string{"serve", "--addr", "127.0.0.1:0"}, args...)...)
	var log bytes.Buffer
	server.Stderr, server.Cancel = &log, func() error { return server.Process.Signal(os.Interrupt) }
	stdout, err := server.StdoutPipe()
	if err = errors.Join(err, server.Start()); err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() {
		if _ = server.Wait(); w.Failed() {
			w.Logf("the end of the server's log:\n%s", log.Bytes()[max(log.Len()-2000, 0):])
		}
	})
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		greeting += lines.Text() + "\n"
		if match := servingLine.FindStringSubmatch(lines.Text()); match != nil {
			w.baseURL = match[1]
			return server, greeting
		}
	}
	w.Fatalf("ixw serve ended after:\n%s", greeting)
	return nil, ""
}

// embedded returns a warehouse with no DATABASE_URL, whose folder is made inside a new one.
func embedded(t *testing.T, name string) (w *warehouse, dir string) {
	t.Parallel()
	parent, err := os.MkdirTemp("", "ixw-e2e-") // t.TempDir is closed to the user that Postgres runs as under root.
	if err = errors.Join(err, os.Chmod(parent, 0o777)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(parent) })
	dir = filepath.Join(parent, name)
	return &warehouse{T: t, env: []string{"IXW_DATA_DIR=" + dir}}, dir
}

// postmaster returns the process id of the cluster's server, or 0 if it has stopped.
func postmaster(dir string) int {
	content, _ := os.ReadFile(filepath.Join(dir, "data", "postmaster.pid"))
	first, _, _ := strings.Cut(string(content), "\n")
	pid, _ := strconv.Atoi(first)
	return pid
}

func TestMissingPostgresProgramsAreNamed(t *testing.T) {
	w, _ := embedded(t, "db")
	w.env = append(w.env, "IXW_PG_BIN="+t.TempDir())
	_, complaint := w.exits(1, "status")
	contains(t, complaint, "IXW_PG_BIN", "no postgres program")
}

func TestTheDemoHasADatabaseOfItsOwn(t *testing.T) {
	w, _ := embedded(t, "db")
	w.serve("--demo")
	w.get("/api/v2/runs").at("items").count(27)
	w.compare(34429032159).at("run status").is("unofficial")
	contains(t, w.ixw("status"), "0 official, 0 unofficial")
}
