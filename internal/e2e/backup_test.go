package e2e

import (
	"bytes"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/pgtest"
)

// These are the steps of docs/operations.md.
func TestABackupOfAnEarlierReleaseRestoresIntoTheEmbeddedDatabase(t *testing.T) {
	w, _ := embedded(t, "db")
	backup, err := pgtest.Command(t, "pg_dump", "--format=custom", restored(t, "schema-2").databaseURL).Output()
	if err != nil {
		t.Fatal(err)
	}
	w.serve()
	w.databaseURL = strings.TrimSpace(w.ixw("status", "--url"))
	w.execute(w.connect(), `DROP SCHEMA public CASCADE; CREATE SCHEMA public`)
	restore := pgtest.Command(t, "pg_restore", "--no-owner", "--single-transaction", "--dbname", w.databaseURL)
	restore.Stdin = bytes.NewReader(backup)
	if output, err := restore.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}

	w.serve()
	w.hasWhatSchema2Lacked()
	w.ixw("verify")
}
