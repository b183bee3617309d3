package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

// An edit replaces text in a released surface. With no complaint, the result must be no break.
type edit struct{ old, new, complaint string }

func tryEdits(t *testing.T, released string, edits []edit, breaksOf func(edited string) []string) {
	t.Helper()
	for _, e := range append(edits, edit{}) {
		if !strings.Contains(released, e.old) {
			t.Fatalf("there is no %q to edit", e.old)
		}
		found := strings.Join(breaksOf(strings.Replace(released, e.old, e.new, 1)), "\n")
		if (found == "") != (e.complaint == "") || !strings.Contains(found, e.complaint) {
			t.Errorf("%q to %q: found %q, want %q", e.old, e.new, found, e.complaint)
		}
	}
}

type importer map[string]*types.Package

func (i importer) Import(path string) (*types.Package, error) { return i[path], nil }

// apiOf compiles sources, of which the last is the public package.
func apiOf(t *testing.T, sources string) api {
	t.Helper()
	compiled, files := importer{}, token.NewFileSet()
	var last *types.Package
	for source := range strings.SplitSeq(sources, "---") {
		file, err := parser.ParseFile(files, "", source, 0)
		if err != nil {
			t.Fatal(err)
		}
		last, err = (&types.Config{Importer: compiled}).Check(module+"/"+file.Name.Name, files, []*ast.File{file}, nil)
		if err != nil {
			t.Fatal(err)
		}
		compiled[last.Name()] = last
	}
	return api{last.Name(): last}
}

func TestBreaksOfTheGoAPIAreFound(t *testing.T) {
	const source = `package store
		type Store struct{}
		type Snapshot struct{}
		type Report struct{ Rows int }
		--- package moved
		type Store struct{}
		type Options struct{ RunID int64 }
		func (*Options) Check() error { return nil }
		--- package shrunk
		type Options struct{}
		--- package ingest
		import ("store"; "moved"; "shrunk")
		var _, _ = moved.Store{}, shrunk.Options{}
		type Report = store.Report
		type Options struct{ RunID int64 }; func (*Options) Check() error { return nil }
		func Paths(s *store.Store, o Options) {}`
	const options = "type Options struct{ RunID int64 }; func (*Options) Check() error { return nil }"

	dir := t.TempDir()
	if err := apiOf(t, source).write(dir); err != nil {
		t.Fatal(err)
	}
	released, err := readAPI(dir)
	if err != nil {
		t.Fatal(err)
	}
	tryEdits(t, source, []edit{
		{"func Paths", "func paths", "Paths: removed"},
		{"o Options)", "o Options, n int)", "Paths: changed"},
		{"*store.Store", "*store.Snapshot", "Paths: changed"},
		{"RunID int64 };", "RunID int };", "Options.RunID: changed"},
		{"; func (*Options) Check", "; func (*Options) check", "Check: removed"},
		{"Rows int", "rows int", "Report.Rows: removed"},
		{options, "type Options = shrunk.Options", "Options.RunID: removed"},
		{"RunID int64 };", "RunID int64; ids []int };", "comparable"},
		{"package ingest", "package load", "ingest: the package is gone"},
		{"package ingest", "package load", "load: a new package"},
		{"func Paths", "func Zip() {}; func Paths", "Zip: added"},
		{"func Paths", "type Store = store.Store; func Paths", "Store: added"},
		{"func Paths", "func (Options) Valid() {}; func Paths", "Options.Valid: added"},
		{"RunID int64 };", "RunID, Attempt int64 };", "Options.Attempt: added"},

		{"*store.Store", "*moved.Store", ""},
		{options, "type Options = moved.Options", ""},
		{options, "type base = moved.Options; type Options struct{ base }", ""},
		{"Rows int", "Rows, Evals int", ""},
		{"func Paths", "func helper() {}; func Paths", ""},
	}, func(edited string) []string { return apiBreaks(released, apiOf(t, edited)) })
}

func TestBreaksOfFlagsAreFound(t *testing.T) {
	const help = `List runs

Available Commands:
  help        Help about any command
  show        Show a run

Flags:
      --format table|json   output format
  -h, --help                help for runs
      --json                print JSON
  -o, --output string       the file

Global Flags:
      --demo   use example runs
`
	linesOf := func(help string) []string { return append(linesOfHelp("ixw runs", help), subcommands(help)...) }
	tryEdits(t, help, []edit{
		{"  show        Show a run\n", "", "show"},
		{"--json ", "--as-json ", "ixw runs --json"},
		{"--json  ", "--json N  ", "ixw runs --json"},
		{"--demo", "--example", "ixw runs --demo"},
		{"-o, ", "    ", "-o for --output"},
		{"output string", "output int", "--output string"},
		{"table|json", "table|csv", "--format json"},

		{"table|json", "table|csv|json", ""},
		{"table|json", "string", ""},
		{"print JSON", "give JSON\n      --all   list all", ""},
		{"    --json", "-j, --json", ""},
	}, func(edited string) []string { return flagBreaks(linesOf(help), linesOf(edited)) })
}

func TestBreaksOfRoutesAreFound(t *testing.T) {
	const document = `{"paths": {"/runs": {"post": {
		"parameters": [
			{"name": "status", "in": "query", "schema": {"type": "string", "enum": ["official", "any"]}},
			{"name": "limit", "in": "query", "schema": {"type": "integer", "minimum": 1, "maximum": 100}}],
		"requestBody": {"content": {"application/json": {"schema": {"required": [], "properties": {"why": {"type": "string"}}}}}},
		"responses": {"200": {"content": {"text/json": {"schema": {"type": "array", "items": {"$ref": "#/components/schemas/Run"}}}}}}}}},
		"components": {"schemas": {"Run": {"type": "object", "additionalProperties": false, "required": ["id"], "properties": {
			"id": {"type": "string"}, "pr": {"type": ["integer", "null"]}, "gate": {"enum": ["pass"]},
			"source": {"oneOf": [{"$ref": "#/components/schemas/Run"}, {"type": "null"}]},
			"metrics": {"additionalProperties": {"type": "number"}}}}}}}`
	tryEdits(t, document, []edit{
		{`"/runs"`, `"/sweeps"`, "POST /runs: removed"},
		{`"post"`, `"put"`, "POST /runs: removed"},
		{`"status"`, `"state"`, "status: removed"},
		{`"status",`, `"status", "required": true,`, "status: newly required"},
		{`"parameters": [`, `"parameters": [{"name": "model", "required": true},`, "model: newly required"},
		{`, "any"`, ``, "takes only [official]"},
		{`"integer", "min`, `"boolean", "min`, "took integer"},
		{`: 1,`, `: 2,`, "nothing below 2"},
		{`100`, `50`, "nothing above 50"},
		{`"why"`, `"reason"`, "body why: removed"},
		{`"required": []`, `"required": ["why"]`, "body why: newly required"},
		{`"200"`, `"201"`, "200: removed"},
		{`text/json`, `text/csv`, "lacks text/json"},
		{`"pr"`, `"pull"`, "200[] pr: removed"},
		{`"id": {"type": "string"}`, `"id": {"type": ["string", "null"]}`, "id: was string"},
		{`["id"]`, `[]`, "id: may be absent"},
		{`"number"`, `"string"`, "metrics *: was number"},
		{`"oneOf"`, `"x"`, "source (form 2): removed"},

		{`"parameters": [`, `"parameters": [{"name": "model"},`, ""},
		{`"any"`, `"any", "withdrawn"`, ""},
		{`100`, `1000`, ""},
		{`["integer", "null"]`, `"integer"`, ""},
		{`"pass"`, `"pass", "warn"`, ""},
		{`"gate"`, `"new": {}, "gate"`, ""},
	}, func(edited string) []string {
		breaks, err := routeBreaks([]byte(document), []byte(edited))
		if err != nil {
			t.Fatal(err)
		}
		return breaks
	})
}
