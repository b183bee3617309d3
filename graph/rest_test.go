package graph_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
)

// selecting asks for every field of a REST reply by its GraphQL name. It renames them in want too,
// and turns the objects that are keyed by metric into lists.
func selecting(schema *ast.Schema, owner string, replies []any) (selection string) {
	fields := map[string][]any{}
	for _, reply := range replies {
		object, _ := reply.(J)
		for _, key := range slices.Collect(maps.Keys(object)) {
			value := object[key]
			if byName, isObject := value.(J); isObject && (key == "metrics" || key == "latencies" || key == "tails") {
				value = append([]any{}, each(slices.Sorted(maps.Keys(byName)), func(name string) any { byName[name].(J)["name"] = name; return byName[name] })...)
			}
			words := strings.Split(key, "_")
			name := words[0] + strings.Join(each(words[1:], func(w string) string { return strings.ToUpper(w[:1]) + w[1:] }), "")
			delete(object, key)
			object[name] = value
			if items, isList := value.([]any); isList {
				fields[name] = append(fields[name], items...)
			} else {
				fields[name] = append(fields[name], value)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		selection += " " + name // One that the schema lacks fails the query.
		if field := schema.Types[owner].Fields.ForName(name); field != nil && schema.Types[field.Type.Name()].Kind == ast.Object {
			selection += selecting(schema, field.Type.Name(), fields[name])
		}
	}
	return "{ __typename" + selection + " }"
}

func TestRESTAndGraphQLAgreeOnEveryScenario(t *testing.T) {
	t.Parallel()
	s := demoSite(t)
	type question struct{ rest, field string }
	asked := map[question]string{}
	runs := list(at(s.rest(t, "runs?limit=100"), "items.*.id"))
	agree(t, float64(len(runs)), 13)
	for _, id := range runs {
		for _, c := range []question{{"comparison", "comparison"}, {"checks", "checks"}, {"comparison?attempt=1", "comparison(attempt: 1)"},
			{"comparison?baseline=current", "comparison(baseline: {current: true})"},
			{"comparison?baseline_run=28719988201", `comparison(baseline: {run: "28719988201"})`},
			{"comparison?baseline_date=2026-08-01", `comparison(baseline: {date: "2026-08-01"})`},
			{"comparison?baseline_image=lmsysorg/sglang:v0.5.14-cu130", `comparison(baseline: {image: "lmsysorg/sglang:v0.5.14-cu130"})`},
		} {
			asked[question{fmt.Sprintf("runs/%s/%s", id, c.rest), fmt.Sprintf("run(id: %q) { answer: %s", id, c.field)}] = map[bool]string{true: "Checks", false: "Comparison"}[c.field == "checks"]
		}
	}
	// One selection serves all replies of a kind, since a list that is empty in one has items in another.
	replies, kinds := map[question]any{}, map[string][]any{}
	for q, kind := range asked {
		replies[q] = s.rest(t, q.rest)
		kinds[kind] = append(kinds[kind], replies[q])
	}
	selections := map[string]string{}
	for kind, all := range kinds {
		selections[kind] = selecting(loadSchema(schemaText(t)), kind, all)
	}
	for q, kind := range asked {
		if complaint := differ(q.rest, at(s.ask(t, "{ %s %s } }", q.field, selections[kind]), "run.answer"), replies[q]); complaint != "" {
			t.Error(complaint)
		}
	}
}

func TestRESTAndGraphQLListTheSameResults(t *testing.T) {
	t.Parallel()
	s := demoSite(t)
	for query, filter := range map[string]string{"": "", "status=any": "status: any", "status=unofficial": "status: unofficial", "current=true": "scope: latest",
		"run_id=34422693420": `runId: "34422693420"`, "flagged=true": "flagged: true", "model=DeepSeek-R1-0528&conc=8": `model: "DeepSeek-R1-0528", conc: 8`,
		"model=dsr1": `model: " deepseek-ai/DeepSeek-R1-0528"`} {
		want := s.rest(t, "points?limit=1000&"+query)
		got := s.ask(t, `{ points(filter: {%s}, first: 1000) { totalCount nodes { id current flags { reason } metric(name: "tput_per_gpu") } } }`, filter)
		for rest, graph := range map[string]string{"id": "id", "current": "current", "flags.*.reason": "flags.*.reason", "metrics.tput_per_gpu": "metric"} {
			agree(t, J{query: at(got, "points.nodes.*."+graph)}, J{query: at(want, "items.*."+rest)})
		}
		if at(got, "points.totalCount") == 0.0 {
			t.Errorf("%q finds nothing", query)
		}
	}
	evals := s.ask(t, `{ evals(filter: {status: any}) { nodes { id score threshold gate } } }`)
	for _, field := range []string{"id", "score", "threshold", "gate"} {
		agree(t, at(evals, "evals.nodes.*."+field), at(s.rest(t, "evals?status=any"), "items.*."+field))
	}
}
