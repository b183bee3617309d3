package mcp

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"

	"github.com/inferencex/ixw/internal/domain"
)

var graphQLSchema = &tool{
	name: "graphql_schema",
	description: "The GraphQL schema, in pieces that are short enough to read. With no arguments: the root fields, the names of all types, " +
		"and the questions that have an example query. With names: those types or examples in full.",
	own:   []parameter{{Name: "names", Doc: "Types or examples, with commas between, such as PointFilter,Point,01-best-hardware"}},
	parts: []string{"definitions"},
	hint:  "With no arguments, this tool lists all types and examples.",
	do: func(_ context.Context, c call) (*answer, error) {
		examples, err := readExamples(c.GraphQL.Examples)
		if err != nil {
			return nil, err
		}
		names := strings.Fields(strings.ReplaceAll(c.Get("names"), ",", " "))
		if len(names) == 0 {
			return c.schemaOverview(examples), nil
		}
		return c.definitions(names, examples)
	},
}

// readExamples returns the queries by the names of their files. The first line of each is a comment with its question.
func readExamples(files fs.FS) (map[string]string, error) {
	examples := map[string]string{}
	return examples, fs.WalkDir(files, ".", func(name string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, name)
		examples[strings.TrimSuffix(path.Base(name), ".graphql")] = string(text)
		return err
	})
}

func ownTypes(schema *ast.Schema) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(schema.Types)), func(name string) bool { return schema.Types[name].BuiltIn })
}

func (c call) schemaOverview(examples map[string]string) *answer {
	var fields, questions []string
	for _, field := range c.GraphQL.Schema.Query.Fields {
		if !strings.HasPrefix(field.Name, "__") {
			fields = append(fields, signature(field))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(examples)) {
		question, _, _ := strings.Cut(examples[name], "\n")
		questions = append(questions, name+": "+strings.TrimLeft(question, "#0123456789. "))
	}
	types := ownTypes(c.GraphQL.Schema)
	const summary = "Each XConnection is a page: { nodes { ...fields of X } totalCount pageInfo { hasNextPage endCursor } }."
	a := c.answer(summary, "summary", summary, "fields", fields, "examples", questions, "types", types)
	a.add("\n\nFields of Query:\n- %s", strings.Join(fields, "\n- "))
	a.add("\n\nExamples:\n- %s", strings.Join(questions, "\n- "))
	a.add("\n\nTypes: %s", strings.Join(types, ", "))
	a.suggest("Call again with the names of the nearest example and of the types that you need, such as PointFilter,Point.")
	return a
}

func signature(field *ast.FieldDefinition) string {
	var arguments []string
	for _, argument := range field.Arguments {
		text := argument.Name + ": " + argument.Type.String()
		if argument.DefaultValue != nil {
			text += " = " + argument.DefaultValue.String()
		}
		arguments = append(arguments, text)
	}
	name := field.Name
	if arguments != nil {
		name += "(" + strings.Join(arguments, ", ") + ")"
	}
	return fmt.Sprintf("%s: %s # %s", name, field.Type, domain.Plain(field.Description))
}

// compact puts the formatter's three lines of a short description on one.
func compact(definition *ast.Definition) string {
	var out strings.Builder
	formatter.NewFormatter(&out, formatter.WithIndent("")).FormatSchemaDocument(&ast.SchemaDocument{Definitions: ast.DefinitionList{definition}})
	pieces := strings.Split(out.String(), `"""`)
	for i := 1; i < len(pieces); i += 2 {
		pieces[i] = "# " + domain.Plain(strings.TrimSpace(pieces[i]))
	}
	return strings.Join(pieces, "")
}

func (c call) definitions(names []string, examples map[string]string) (*answer, error) {
	known := slices.Concat(ownTypes(c.GraphQL.Schema), slices.Collect(maps.Keys(examples)))
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, domain.NotFoundf("no type or example is named %.100q%s", name, domain.DidYouMean(domain.Near(name, known)))
		}
	}
	a := c.tally(len(names), "definition", "")
	list(a, "definitions", "Definitions", names, maxBytes, func(name string) entry {
		text, isExample := examples[name]
		if !isExample {
			text = compact(c.GraphQL.Schema.Types[name])
		}
		return entry{text: name + "\n" + text, facts: object{"name", name, "text", whole(text)}}
	})
	return a, nil
}
