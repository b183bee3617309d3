// Package incumbenttest builds a database like the incumbent's, and fills it
// from run folders as the incumbent would: with its known faults.
package incumbenttest

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/testkit/fixture"
)

type object = fixture.J

// A DB is the incumbent's database, with the older set of columns.
type DB struct {
	URL string

	t       testing.TB
	conn    *pgx.Conn
	ids     map[string]int // the last of each table
	configs map[string]int
	pending map[string][]object
}

// New creates the tables in an empty database.
func New(t testing.TB, url string) *DB {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	db := &DB{URL: url, t: t, conn: conn, ids: map[string]int{}, configs: map[string]int{}, pending: map[string][]object{}}
	db.execFile("schema.sql")
	return db
}

// Upgrade adds the columns and tables of newer releases.
func (db *DB) Upgrade() *DB { db.execFile("newer.sql"); return db }

func (db *DB) execFile(name string) {
	sql, err := os.ReadFile(fixture.InRepo("deploy/incumbent/" + name))
	if err != nil {
		db.t.Fatal(err)
	}
	db.Exec(string(sql))
}

// Exec runs SQL.
func (db *DB) Exec(sql string, args ...any) {
	db.t.Helper()
	if _, err := db.conn.Exec(db.t.Context(), sql, args...); err != nil {
		db.t.Fatal(err)
	}
}

// Add ingests runs with merged, flat rows. Each table numbers its rows from 1, in this order.
func (db *DB) Add(runs ...fixture.Files) {
	db.t.Helper()
	for _, run := range runs {
		db.addRun(run)
	}
	for table, rows := range db.pending { // Fields for which the table has no column are dropped.
		db.Exec(`INSERT INTO `+table+` SELECT * FROM jsonb_populate_recordset(NULL::`+table+`, $1)`, rows)
	}
	clear(db.pending)
}

// AddFolders is Add for a folder of run folders.
func (db *DB) AddFolders(dir string) {
	db.t.Helper()
	folders, err := filepath.Glob(filepath.Join(dir, "*", "run.json"))
	if err != nil || len(folders) == 0 {
		db.t.Fatalf("no runs in %s: %v", dir, err)
	}
	var runs []fixture.Files
	for _, record := range folders {
		run := fixture.Files{}
		for _, name := range []string{"run.json", fixture.Benchmarks, fixture.Evals, fixture.Stats, fixture.Changelog} {
			if data, err := os.ReadFile(filepath.Join(filepath.Dir(record), name)); err == nil {
				run[name] = data
			}
		}
		runs = append(runs, run)
	}
	db.Add(runs...)
}

func (db *DB) insert(table string, parts ...object) int {
	db.ids[table]++
	db.pending[table] = append(db.pending[table], fixture.With(fixture.With(object{}, parts...), object{"id": db.ids[table]}))
	return db.ids[table]
}

func read[T any](db *DB, run fixture.Files, name string) (value T) {
	if run[name] != nil {
		if err := json.Unmarshal(fixture.Bytes(run[name]), &value); err != nil {
			db.t.Fatalf("%s: %v", name, err)
		}
	}
	return value
}

func (db *DB) addRun(run fixture.Files) {
	record := read[object](db, run, "run.json")
	date := text(record, "created_at")[:len("2026-01-01")]
	entry := lastEntry(read[object](db, run, fixture.Changelog), record)
	id := db.insert("workflow_runs", record, object{"github_run_id": record["id"], "date": date, "append_only": entry["append_only"]})
	owner := object{"workflow_run_id": id, "date": date}

	db.insert("changelog_entries", entry, owner)
	for _, row := range read[[]object](db, run, fixture.Benchmarks) {
		db.insert("benchmark_results", benchmarkOf(row), owner, object{"config_id": db.configID(configOf(row, false))})
	}
	for _, row := range read[[]object](db, run, fixture.Evals) {
		db.insert("eval_results", evalOf(row), owner, object{"config_id": db.configID(configOf(row, true))})
	}
	stats := read[map[string]object](db, run, fixture.Stats)
	for _, hardware := range slices.Sorted(maps.Keys(stats)) {
		db.insert("run_stats", stats[hardware], owner, object{"hardware": hardware})
	}
}

func (db *DB) configID(config object) int {
	key := string(fixture.Bytes(config))
	if db.configs[key] == 0 {
		db.configs[key] = db.insert("configs", config)
	}
	return db.configs[key]
}

// lastEntry is all that the incumbent keeps of a changelog.
func lastEntry(changelog, record object) object {
	entries, _ := changelog["entries"].([]any)
	if len(entries) == 0 {
		return object{"base_ref": "unknown", "head_ref": record["head_branch"], "config_keys": []string{}, "description": record["name"], "append_only": false}
	}
	entry, _ := entries[len(entries)-1].(object)
	keys := texts(entry["config-keys"])
	for i, key := range keys {
		keys[i] = catalog.ReplaceFrameworkAliases(key)
	}
	return object{"base_ref": changelog["base_ref"], "head_ref": changelog["head_ref"], "config_keys": keys,
		"description": strings.Join(texts(entry["description"]), "\n"), "pr_link": entry["pr-link"], "append_only": entry["append-only"] == true}
}
