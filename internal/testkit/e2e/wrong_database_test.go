package e2e

import (
	"net/url"
	"testing"

	"github.com/inferencex/ixw/internal/testkit/pgtest"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// commandsAt runs commands on a database that no server has opened.
func commandsAt(t *testing.T, url string) *warehouse {
	return &warehouse{T: t, databaseURL: url, env: []string{"DATABASE_URL=" + url}}
}

func TestADatabaseThatIsNotUTF8IsRefusedUnlessItHoldsRuns(t *testing.T) {
	t.Parallel()
	w := commandsAt(t, pgtest.URL(t))
	conn := w.connect()
	w.execute(conn, `CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0`)
	defer w.execute(conn, `DROP DATABASE latin WITH (FORCE)`)
	address, err := url.Parse(w.databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	address.Path = "/latin"
	latin := commandsAt(t, address.String())
	_, refusal := latin.exits(1, "migrate")
	contains(t, refusal, "LATIN1", "CREATE DATABASE name ENCODING 'UTF8'")
	if tables := w.number(latin.connect(), `SELECT count(*) FROM pg_tables WHERE schemaname = 'public'`); tables != 0 {
		t.Errorf("the refused database has %d tables", tables)
	}

	w.ixw("ingest", run(f.Official(41, "2026-09-01"), f.Sweep(nil, 4)).Write(t))
	w.execute(conn, `UPDATE pg_database SET encoding = pg_char_to_encoding('LATIN1') WHERE datname = current_database()`)
	runs, warning := w.exits(0, "runs", "list")
	contains(t, runs, "41")
	contains(t, warning, "LATIN1", "ixw export --format runs")
}
