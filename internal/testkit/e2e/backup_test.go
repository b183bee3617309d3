//go:build faults

package e2e

import (
	"bytes"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

// These are the steps of docs/operations.md.
func TestBackupsOfThisAndAnEarlierReleaseRestoreIntoTheEmbeddedDatabase(t *testing.T) {
	w, _ := embedded(t, "db")
	w.serve()
	w.databaseURL = strings.TrimSpace(w.ixw("status", "--url"))
	earlier, present := restored(t, "schema-2"), restored(t, "schema-2")
	present.ixw("migrate")

	for _, source := range []*warehouse{earlier, present} {
		backup, err := pgtest.Command(t, "pg_dump", "--format=custom", source.databaseURL).Output()
		if err != nil {
			t.Fatal(err)
		}
		w.execute(w.connect(), `DROP SCHEMA public, analytics, dashboard CASCADE; CREATE SCHEMA public`)
		restore := pgtest.Command(t, "pg_restore", "--no-owner", "--no-acl", "--single-transaction", "--dbname", w.databaseURL)
		restore.Stdin = bytes.NewReader(backup)
		if output, err := restore.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		w.ixw("verify")
		w.serve()
		w.hasWhatSchema2Lacked()
		w.execute(w.connect(), `CALL create_reader('analytics', '_analyst'); CALL create_reader('dashboard', '_dashboard')`)
		w.execute(w.connect(), `SET ROLE ixw_analyst; TABLE analytics.points; SET ROLE ixw_dashboard; TABLE dashboard.latest_benchmarks`)
	}
}
