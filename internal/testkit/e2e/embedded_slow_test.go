//go:build faults

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestProcessesCanStartAtOnceOnANewFolder(t *testing.T) {
	w, dir := embedded(t, "db")
	var all sync.WaitGroup
	for id := range int64(4) {
		cmd := w.command("ingest", run(f.Official(100+id%2, "2026-09-01"), f.Sweep(nil, 4, 8)).Write(t))
		all.Go(func() {
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	all.Wait()
	if pid := postmaster(dir); pid != 0 {
		t.Errorf("Postgres still runs as process %d", pid)
	}
	contains(t, w.ixw("status"), "2 official", "4 points")
}

func TestTheClusterOfAKilledProcessIsPickedUp(t *testing.T) {
	w, dir := embedded(t, "db")
	server, _ := w.serve()
	w.ingest(run(f.Official(100, "2026-09-01"), f.Sweep(nil, 4, 8)))
	_ = server.Process.Kill()
	_ = server.Wait()
	if postmaster(dir) == 0 {
		t.Fatal("Postgres went with the killed process, so there is nothing to pick up")
	}

	contains(t, w.ixw("status"), "2 points")
	if pid := postmaster(dir); pid != 0 {
		t.Errorf("Postgres still runs as process %d", pid)
	}
}

func TestAClusterRecoversWhenPostgresIsKilledToo(t *testing.T) {
	w, dir := embedded(t, "db")
	server, _ := w.serve()
	w.ingest(run(f.Official(100, "2026-09-01"), f.Sweep(nil, 4, 8)))
	_ = server.Process.Kill()
	_ = server.Wait()
	// A stopped child cannot notice its server's death, and Postgres does not start while one is left.
	var child int
	w.databaseURL = "postgres:///ixw?user=ixw&port=5432&sslmode=disable&host=" + filepath.Join(dir, "socket")
	if err := w.connect().QueryRow(t.Context(), `SELECT pg_backend_pid()`).Scan(&child); err != nil {
		t.Fatal(err)
	}
	w.signal(child, syscall.SIGSTOP)
	w.signal(postmaster(dir), syscall.SIGKILL)

	var output bytes.Buffer
	status := w.command("status")
	status.Stdout, status.Stderr = &output, &output
	if err := status.Start(); err != nil {
		t.Fatal(err)
	}
	w.eventually("Postgres refuses to start", func() bool {
		log, _ := os.ReadFile(filepath.Join(dir, "postgres.log"))
		return bytes.Contains(log, []byte("pre-existing shared memory block"))
	})
	w.signal(child, syscall.SIGKILL)
	if err := status.Wait(); err != nil {
		t.Error(err)
	}
	contains(t, output.String(), "2 points")
}

func (w *warehouse) signal(pid int, signal syscall.Signal) {
	w.Helper()
	if pid <= 0 || syscall.Kill(pid, signal) != nil {
		w.Fatalf("process %d could not be sent %s", pid, signal)
	}
}

func TestAServerRevivesItsEmbeddedPostgres(t *testing.T) {
	w, dir := embedded(t, "db")
	w.serve()
	w.ingest(run(f.Official(100, "2026-09-01"), f.Sweep(nil, 4, 8)))
	first := postmaster(dir)
	w.signal(first, syscall.SIGKILL)

	w.eventually("another Postgres answers", func() bool {
		revived := postmaster(dir) != first && postmaster(dir) != 0
		r, _ := w.request(http.MethodGet, latest)
		return revived && r.status == http.StatusOK
	})
	w.get(latest).count(2)
}

func TestStaleLockFilesDoNotStopTheCluster(t *testing.T) {
	w, dir := embedded(t, "db")
	w.ingest(run(f.Official(100, "2026-09-01"), f.Sweep(nil, 4, 8)))
	// After a reboot the files can be empty, or name a process that is not Postgres.
	for _, content := range []string{"", fmt.Sprintf("%d\n%s\n1\n5432\n%s\n\n\nready\n", os.Getpid(), dir+"/data", dir+"/socket")} {
		err := os.MkdirAll(dir+"/socket", 0o700)
		for _, lock := range []string{"/data/postmaster.pid", "/socket/.s.PGSQL.5432.lock"} {
			err = errors.Join(err, os.WriteFile(dir+lock, []byte(content), 0o644))
		}
		if err != nil {
			t.Fatal(err)
		}
		contains(t, w.ixw("status"), "2 points")
	}
}

func TestAClusterOfAnotherVersionIsLeftAlone(t *testing.T) {
	w, dir := embedded(t, "db")
	w.ixw("migrate")
	versionFile := filepath.Join(dir, "data", "PG_VERSION")
	if err := os.WriteFile(versionFile, []byte("14\n"), 0o600); err != nil {
		t.Fatal(err)
	}

	_, complaint := w.exits(1, "status")
	contains(t, complaint, "made by Postgres 14", "pg_dump")
	if content, _ := os.ReadFile(versionFile); string(content) != "14\n" {
		t.Errorf("PG_VERSION is now %q", content)
	}
}

// Under root the other tests here cover root, and this one an ordinary user.
func TestAnOrdinaryUserGetsTheDemoInTheirHome(t *testing.T) {
	w, home := embedded(t, "home")
	w.env = []string{"HOME=" + home, "XDG_DATA_HOME="}
	if os.Geteuid() != 0 { // Postgres may be installed in the real home.
		w.env = []string{"XDG_DATA_HOME=" + filepath.Join(home, ".local", "share")}
	}
	cmd := w.command("compare", "--demo", "34429032159")
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		if err != nil {
			t.Fatal(err)
		}
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	contains(t, string(output), "typically +25.7%")
	if clusters, _ := filepath.Glob(filepath.Join(home, "*", "*", "ixw", "data", "PG_VERSION")); len(clusters) != 1 {
		t.Errorf("clusters in the home folder: %v, want one", clusters)
	}
}

func TestProcessesShareTheEmbeddedDatabaseAndTheLastStopsIt(t *testing.T) {
	w, dir := embedded(t, "a long name with spaces, é and more "+strings.Repeat("x", 100))
	server, greeting := w.serve()
	contains(t, greeting, "embedded in "+dir)
	w.get(latest).count(0)

	w.ingest(run(f.Official(100, "2026-09-01"), f.Sweep(nil, 4, 8)))
	w.get(latest).count(2)

	if err := errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait()); err != nil || postmaster(dir) != 0 {
		t.Errorf("after the last process: error %v, Postgres has process id %d", err, postmaster(dir))
	}
	contains(t, w.ixw("status"), "2 points")
}
