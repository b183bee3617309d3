package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// Run 30 of the kept dumps is in UTF-32, which their release guessed.
func TestAFileInAGuessedEncodingKeepsItsRowsAndItsBytes(t *testing.T) {
	t.Parallel()
	var wide []byte
	for _, b := range f.Bytes(f.Sweep(nil, 4, 8)) {
		wide = append(wide, b, 0, 0, 0)
	}
	w := restored(t, "schema-8")
	conn := w.connect()
	const ids = `SELECT sum(id)::bigint FROM points WHERE run_id = 30`
	before := w.number(conn, ids)
	w.ixw("reprocess", "30")
	w.ixw("verify")
	w.ingest(Files{"run.json": f.Unofficial(30, "2026-01-01"), f.Benchmarks: wide}).are(J{"unchanged": true, "accepted": 2})
	if after := w.number(conn, ids); after != before {
		t.Errorf("the ids add up to %d, and did to %d", after, before)
	}

	dir := t.TempDir()
	w.ixw("export", "--format", "runs", "--run-id", "30", dir)
	original, err := os.ReadFile(filepath.Join(dir, "30-1/original-files", f.Benchmarks+".original.json"))
	if err != nil || !bytes.Equal(original, wide) {
		t.Errorf("the export lacks the original bytes: %v", err)
	}
	rebuilt := newWarehouse(t)
	rebuilt.ingestExits(0, dir).are(J{"accepted": 2, "problems": []J{}, "warnings": []J{}})

	said, _ := rebuilt.exits(1, "ingest", Files{"run.json": f.Unofficial(31, "2026-01-01"), f.Benchmarks: wide}.Write(t))
	contains(t, said, "save the whole file as UTF-8")
}
