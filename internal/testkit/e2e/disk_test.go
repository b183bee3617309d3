//go:build faults

package e2e

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestFaultPostgresReportsAFullDisk(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	conn, next := w.connect(), run(f.Official(2, "2026-09-02"), f.Sweep(nil, 8))
	w.execute(conn, `
		CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
		CREATE TRIGGER no_space BEFORE INSERT ON points EXECUTE FUNCTION no_space()`)

	_, complaint := w.exits(1, "ingest", next.Write(t))
	contains(t, complaint, "disk is full", "free some space")
	if r, body := w.send("POST", "/api/v2/runs", next.Zip(t), "Authorization", "Bearer "+adminToken, "Content-Type", "application/zip"); r.status != http.StatusServiceUnavailable {
		t.Errorf("an upload gets status %d: %s", r.status, body)
	}
	w.get(latest).each("conc").are(4)

	w.execute(conn, `DROP TRIGGER no_space ON points`)
	w.ingest(next)
	w.get(latest).each("conc").are(8)
}

func TestFaultTheEmbeddedDatabasesDiskFillsUp(t *testing.T) {
	w, dir := embedded(t, "db")
	disk := filepath.Dir(dir)
	if output, err := exec.CommandContext(t.Context(), "mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", disk).CombinedOutput(); err != nil {
		t.Skipf("skipped: only root on Linux can mount the small disk: %v: %s", err, output)
	}
	t.Cleanup(func() {
		if output, err := exec.CommandContext(context.Background(), "umount", "--lazy", disk).CombinedOutput(); err != nil {
			t.Errorf("umount: %v: %s", err, output)
		}
	})
	filler := filepath.Join(disk, "filler")
	fill := func() {
		if err := os.WriteFile(filler, bytes.Repeat([]byte{1}, 129<<20), 0o644); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk: %v", err)
		}
	}
	concs := make([]int, 2000)
	for i := range concs {
		concs[i] = i + 1
	}
	large := run(f.Official(2, "2026-09-02"), f.Sweep(nil, concs...)).Write(t)
	isRefused := func() {
		_, complaint := w.exits(1, "ingest", large)
		contains(t, complaint, "disk is full")
		if err := os.Remove(filler); err != nil {
			t.Fatal(err)
		}
	}

	fill() // before there is a database
	isRefused()
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	fill() // while it is stopped
	isRefused()
	w.serve()
	fill() // while it runs
	isRefused()

	contains(t, w.ixw("status"), "1 official")
	w.ingestExits(0, large).are(J{"accepted": len(concs)})
	w.eventually("the server shows the run", func() bool { status, _ := fetch(w.baseURL + "/api/v2/runs/2"); return status == http.StatusOK })
	w.ixw("verify")
}
