//go:build faults

package graph_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/inferencex/ixw/internal/demo"
)

// A route is the fields that lead from Query to a type.
type route []*ast.FieldDefinition

// routes returns the shortest way to each field of the schema.
func routes(schema *ast.Schema) (all []route) {
	seen := map[string]bool{"Query": true}
	for queue := []route{nil}; len(queue) > 0; queue = queue[1:] {
		owner := schema.Query
		if way := queue[0]; way != nil {
			owner = schema.Types[way[len(way)-1].Type.Name()]
		}
		for _, field := range owner.Fields {
			if way := append(slices.Clone(queue[0]), field); !strings.HasPrefix(field.Name, "__") {
				if all = append(all, way); !seen[field.Type.Name()] && field.Name != "point" && field.Name != "eval" {
					seen[field.Type.Name()], queue = true, append(queue, way)
				}
			}
		}
	}
	return all
}

// sound is arguments with which each field finds rows among the scenarios.
var sound = map[string]map[string]string{
	"run": {"id": demo.ImageBump}, "point": {"id": "1099511627776"}, "eval": {"id": "1099511627776"}, "ranking": {"at": "50"}, "trends": {"at": "50", "count": "3"}, "at": {"x": "50"},
	"effects": {"factor": "precision", "from": `"fp8"`, "to": `"fp4"`, "ignoring": "[spec_method]"}, "compare": {"from": `{date: "2026-07-06"}`},
	"history": {"configKey": `"qwen3.5-fp8-h100-sglang-mtp"`}, "metric": {"name": `"tput_per_gpu"`}, "stats": {"metric": `"tput_per_gpu"`},
	"aggregates": {"groupBy": "[config, curve, run]"}, "standing": {"run": demo.ImageBump},
}

// query asks for the route's last field, with one argument set to a literal or a variable.
func (way route) query(schema *ast.Schema, argument, value string) string {
	text := ""
	if schema.Types[way[len(way)-1].Type.Name()].Kind == ast.Object {
		text = "{ __typename }"
		if strings.HasSuffix(way[len(way)-1].Type.Name(), "Connection") {
			text = "{ totalCount nodes { __typename } }"
		}
	}
	for i, field := range slices.Backward(way) {
		given := map[string]string{}
		if field.Arguments.ForName("first") != nil {
			given["first"] = "5"
		}
		if maps.Copy(given, sound[field.Name]); i == len(way)-1 && argument != "" {
			given[argument] = value
		}
		var arguments []string
		for _, a := range field.Arguments {
			if given[a.Name] != "" {
				arguments = append(arguments, a.Name+": "+given[a.Name])
			}
		}
		text = "{ " + field.Name + strings.TrimSuffix("("+strings.Join(arguments, ", ")+")", "()") + text + " }"
	}
	return text
}

var awkward = map[string][]any{
	"Int":     {0, 1, -1, 8, 1000, 1001, 1<<31 - 1, 1 << 31, -1 << 31, json.Number("99999999999999999999"), 1.5, "7"},
	"Float":   {0, 50, -1, 1e-30, 1e30, 5e-324, 1e308, json.Number("1e999"), "NaN", "Inf"},
	"Boolean": {true, false, "true", 0},
	"Date":    {"2026-07-05", "1970-01-01", "9999-12-31", "0000-01-01", "0001-01-01", "2026-02-30", "yesterday", "", 20260705, J{}},
	"ID":      {demo.ImageBump, "900000001001", "1099511627777", "0", "-1", "9223372036854775807", "9223372036854775808", 7, 1.5, "", "a\x00"},
	"String": {"", " ", "dsr1", "GLM-5", "b200", "fp4", "mtp", "on", "true", "conc", "gpus", "tput_per_gpu", "median_ttft", "em_strict", "qwen3.5-fp8-h100-sglang-mtp",
		"a\x00b", "'; --", `%_\?$1`, "日本語", "sha256:" + strings.Repeat("0", 64), "lmsysorg/sglang:v0.5.14-cu130", "MCAwIDAgMCAwIDA", strings.Repeat("x", 3000)},
}

// valuesOf returns values that reach every leaf of a type: for an input object, each field by itself.
func valuesOf(schema *ast.Schema, t *ast.Type) (values []any) {
	definition := schema.Types[t.Name()]
	switch {
	case t.Elem != nil:
		values = valuesOf(schema, t.Elem)
		return append(values, []any{}, []any{nil}, []any{values[0], values[len(values)/2]}, []any{[]any{values[0]}})
	case definition.Kind == ast.InputObject:
		for _, field := range definition.Fields {
			for _, value := range valuesOf(schema, field.Type) {
				object := J{}
				maps.Copy(object, required[definition.Name])
				object[field.Name], values = value, append(values, object)
			}
		}
		values = append(values, J{}, "text")
	case definition.Kind == ast.Enum:
		values = each(definition.EnumValues, func(v *ast.EnumValueDefinition) any { return enumValue(v.Name) })
		values = append(values, enumValue(strings.ToUpper(definition.EnumValues[0].Name)), 1)
	}
	return slices.Concat(values, awkward[t.Name()], []any{nil})
}

var required = map[string]J{"MetricLimit": {"metric": "conc"}, "Price": {"hardware": "b200", "usdPerGpuHour": 1}, "AggregateOrder": {"by": enumValue("max"), "metric": "gpus"}}

var codesOfTheClient = []any{"BAD_ARGUMENT", "BAD_CURSOR", "UNKNOWN_NAME", "NOT_FOUND", "PAGE_TOO_LARGE", "TOO_COSTLY", "GRAPHQL_PARSE_FAILED", "GRAPHQL_VALIDATION_FAILED"}

func (s site) survives(t *testing.T, query string, variables J) (answered bool) {
	t.Helper()
	status, reply := s.post(t, query, variables)
	codes := list(at(reply, "errors.*.extensions.code"))
	if status >= http.StatusInternalServerError || slices.ContainsFunc(codes, func(code any) bool { return !slices.Contains(codesOfTheClient, code) }) {
		t.Errorf("%.400s with %.200s: status %d, %.300s", query, fmt.Sprint(variables), status, fmt.Sprint(reply))
	}
	return len(codes) == 0
}

func TestNoValueOfAnyArgumentFailsTheServer(t *testing.T) {
	t.Parallel()
	s, schema := demoSite(t), loadSchema(schemaText(t))
	for _, way := range routes(schema) {
		field := way[len(way)-1]
		if ofEvals := way[0].Name == "eval" || way[0].Name == "evals" && field.Name == "metric"; !ofEvals && !s.survives(t, way.query(schema, "", ""), nil) {
			t.Errorf("%s has errors", way.query(schema, "", ""))
		}
		for _, argument := range field.Arguments {
			for _, value := range valuesOf(schema, argument.Type) {
				s.survives(t, way.query(schema, argument.Name, literal(value)), nil)
				s.survives(t, fmt.Sprintf("query($v: %s) %s", argument.Type, way.query(schema, argument.Name, "$v")), J{"v": value})
			}
		}
	}
}
