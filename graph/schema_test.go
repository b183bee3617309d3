package graph_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

var promise = flag.Bool("promise", false, "add the schema's new parts to "+promiseFile)

const promiseFile = "testdata/promised.txt"

func schemaText(t *testing.T) string {
	files, err := filepath.Glob("internal/schema/*.graphql")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(each(files, func(file string) string { return readText(t, file) }), "\n")
}

func loadSchema(text string) *ast.Schema { return gqlparser.MustLoadSchema(&ast.Source{Input: text}) }

// A part is a type, field, argument or enum value.
type part struct {
	name, owner, signature, description string
	required                            bool // of a client
}

func partsOf(schema *ast.Schema) (parts []part) {
	input := func(name, owner string, t *ast.Type, value *ast.Value, description string) part {
		if value != nil {
			return part{name, owner, t.String() + " = " + value.String(), description, false}
		}
		return part{name, owner, t.String(), description, t.NonNull}
	}
	for _, d := range schema.Types {
		if d.BuiltIn {
			continue
		}
		parts = append(parts, part{d.Name, "", string(d.Kind), d.Description, false})
		for _, v := range d.EnumValues {
			parts = append(parts, part{d.Name + "." + v.Name, d.Name, "value", v.Description, false})
		}
		for _, f := range slices.DeleteFunc(slices.Clone(d.Fields), func(f *ast.FieldDefinition) bool { return strings.HasPrefix(f.Name, "__") }) {
			field := input(d.Name+"."+f.Name, d.Name, f.Type, f.DefaultValue, f.Description)
			field.required = field.required && d.Kind == ast.InputObject
			parts = append(parts, field)
			for _, a := range f.Arguments {
				parts = append(parts, input(field.name+"("+a.Name+")", field.name, a.Type, a.DefaultValue, a.Description))
			}
		}
	}
	return parts
}

// changes holds a schema against the lines that were promised.
func changes(promised []string, schema *ast.Schema) (breaking, added []string) {
	left, had := map[string]bool{}, map[string]bool{}
	for _, line := range promised {
		name, _, _ := strings.Cut(line, " ")
		left[line], had[name] = true, true
	}
	for _, p := range partsOf(schema) {
		switch line := p.name + " " + p.signature; {
		case left[line]:
			delete(left, line)
		case p.required && had[p.owner]:
			breaking = append(breaking, "newly required: "+line)
		default:
			added = append(added, line)
		}
	}
	for line := range left {
		breaking = append(breaking, "removed or changed: "+line)
	}
	return breaking, added
}

func TestTheSchemaKeepsItsPromise(t *testing.T) {
	t.Parallel()
	promised := strings.FieldsFunc(readText(t, promiseFile), func(r rune) bool { return r == '\n' })
	breaking, added := changes(promised, loadSchema(schemaText(t)))
	switch {
	case breaking != nil:
		t.Errorf("these changes would break clients:\n%s", strings.Join(breaking, "\n"))
	case *promise:
		lines := slices.Sorted(slices.Values(append(promised, added...)))
		if err := os.WriteFile(promiseFile, []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	case added != nil:
		t.Errorf("these are new; promise them with `go test ./graph -run Promise -promise`:\n%s", strings.Join(added, "\n"))
	}
}

func TestBreakingChangesAreFound(t *testing.T) {
	t.Parallel()
	const before = `type Query { a(n: Int = 1, f: F): Int! b: E } input F { x: Int } enum E { one two }`
	_, promised := changes(nil, loadSchema(before))
	for edit, breaks := range map[[2]string]bool{
		{" b: E", ""}: true, {"Int!", "Int"}: true, {"= 1", "= 2"}: true, {" two", ""}: true, {"f: F", "f: F, m: Int!"}: true,
		{"x: Int", "x: Int y: Int!"}: true, {"x: Int", "x: Int!"}: true, {", f: F", ""}: true,
		{" two", " two three"}: false, {"f: F", "f: F, m: Int! = 1"}: false, {"b: E", "b: E c(m: Int!): Int"}: false,
	} {
		if breaking, _ := changes(promised, loadSchema(strings.Replace(before, edit[0], edit[1], 1))); breaks != (breaking != nil) {
			t.Errorf("%q to %q: found %v", edit[0], edit[1], breaking)
		}
	}
}

func TestEverythingIsDescribedAndNumbersHaveUnits(t *testing.T) {
	t.Parallel()
	unit := regexp.MustCompile(`(?i)\b(in|count|numbers?|fractions?|ratio|from 0|0 to)\b`)
	for _, p := range partsOf(loadSchema(schemaText(t))) {
		isNumber := slices.Contains([]string{"Int", "Float"}, strings.Trim(strings.Fields(p.signature)[0], "[]!"))
		if p.description == "" || isNumber && !unit.MatchString(p.description) {
			t.Errorf("%s is described as %q", p.name, p.description)
		}
	}
}

func TestTheManualsQueriesAreAnswered(t *testing.T) {
	t.Parallel()
	s := demoSite(t)
	blocks := regexp.MustCompile("(?s)```graphql\n(.*?)```").FindAllStringSubmatch(readText(t, "../docs/api.md"), -1)
	if blocks == nil {
		t.Error("docs/api.md shows no query")
	}
	for _, block := range blocks {
		s.ask(t, block[1])
	}
}
