package v1

import (
	"fmt"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain/catalog"
)

// Paths describes the routes for OpenAPI. The producer's image-update bot takes its list of models from here.
func Paths(names *catalog.Catalog) map[string]*huma.PathItem {
	type params = []*huma.Param
	var (
		model   = required(text("model", "A display name. Model keys and other names are accepted too, in any letter case.", names.DisplayNames()...))
		id      = required(whole("id", "The id of a benchmark row."))
		agentic = text("benchmarkType", "Only agentic results.", "agentic_traces")
		moment  = params{day("date", "As of this day."), flag("exact", "Only the runs of that day."),
			whole("runId", "With date, leave out what started after this GitHub run."), flag("exactRun", "Only the run runId."),
			text("powerValid", "Only rows with valid power readings of schema version 2.", "strictV2")}
		calculator = text("view", "Only the calculator's metrics.", "calculator")
		series     = params{model, whole("isl", "Input tokens; required without benchmarkType."), whole("osl", "Output tokens; required without benchmarkType."), agentic}
		page       = params{text("filter", "Which samples, by verdict.", sampleFilters...), whole("offset", "Samples to skip."), whole("limit", "From 1 to 500; default 200.")}
	)
	paths := map[string]*huma.PathItem{}
	get := func(path, shape, summary string, parameters ...*huma.Param) *huma.Operation {
		paths[path] = &huma.PathItem{Get: operation(path, shape, summary, parameters)}
		return paths[path].Get
	}
	const list, object = huma.TypeArray, huma.TypeObject

	get("/api/v1/benchmarks", list, "The points of each curve's winning run", slices.Concat(params{model}, moment, params{calculator,
		text("scenario", "The calculator's workload.", sequenceNames()...), text("sequence", "The older name of scenario.", sequenceNames()...)})...)
	get("/api/v1/benchmarks/history", list, "Each curve as every one of its runs left it", slices.Concat(series, params{calculator})...)
	get("/api/v1/benchmarks/history/trends", object, "The history, packed, with the metrics that are drawn over time", series...)
	get("/api/v1/availability", list, "The days on which each model, workload and deployment has points")
	get("/api/v1/availability/compact", object, "The availability, packed")
	get("/api/v1/workflow-info", object, "A day's runs, changelogs and configs", required(day("date", "The day.")), agentic)
	get("/api/v1/workflow-changelogs", object, "The runs and changelogs of a range of days", required(day("from", "The first day.")), required(day("to", "The last day.")), agentic)
	get("/api/v1/evaluations", list, "All published evals")
	get("/api/v1/evaluations/compact", object, "All published evals, packed")
	get("/api/v1/reliability", list, "Job counts by run and hardware")
	get("/api/v1/reliability/daily", list, "Job counts by day and hardware")
	get("/api/v1/submissions", object, "Point counts by day and config")
	get("/api/v1/latest-images", list, "The newest image of each deployment and workload")
	get("/api/v1/framework-releases", object, "The newest releases of vLLM and SGLang")
	get("/api/unofficial-run", object, "The points and evals of any runs", required(text("runId", "GitHub run ids, separated by commas.")))

	get("/api/v1/tco-feed", object, "Each hardware's best output throughput at levels of interactivity",
		text("model", "A display name, or a model key for that key alone; default dsv4."),
		text("workloads", "Up to 8 pairs; default 1024x1024,8192x1024."), text("tiers", "Up to 20 levels in tokens/s per user; default 30,50,75,100."),
		moment[0], text("format", "Default json.", "json", "csv"), text("view", "Default points.", "points", "scores"),
		text("weights", "For scores: one for each tier."), text("workload_weights", "For scores: one for each workload."),
		param("alpha", huma.TypeNumber, "For scores: the worth of an input token beside an output token, from 0 to 10; default 0.25."),
	).Responses["200"].Content["text/csv"] = &huma.MediaType{}
	get("/api/v1/pareto", object, "The best and the worst edge of the points on two metrics", slices.Concat(params{model,
		required(text("rawModel", "One of the model's keys.")), required(text("sequence", "The workload.", sequenceNames()...)),
		required(text("xMetric", "A metric's name.")), required(text("yMetric", "A metric's name.")),
		required(text("xDirection", "Which end is better.", directions...)), required(text("yDirection", "Which end is better.", directions...)),
		text("hardware", "Only this hardware."), text("framework", "Only this framework."), text("precision", "Only this precision.")}, moment)...)

	get("/api/v1/benchmark-siblings", object, "The points of one attempt that share a point's deployment", id)
	get("/api/v1/benchmark-presence", object, "The ids of the published rows that have a trace, and a log, as gap lists")
	get("/api/v1/log-availability", object, "Which of some rows have a log", ids(maxIDs))
	get("/api/v1/trace-availability", object, "Which of some rows have the requests of a trace", ids(maxIDs))
	get("/api/v1/derived-agentic-metrics", object, "The end-to-end interactivity of agentic points", ids(maxSummaryIDs))
	get("/api/v1/agentic-aggregates", object, "Percentiles of agentic points' lengths, KV cache use and cache hit rate", ids(maxSummaryIDs))
	get("/api/v1/resident-sequence-lengths", object, "The pooled lengths of agentic points, as histograms", ids(maxSummaryIDs))
	get("/api/v1/trace-histograms", object, "The lengths of each request of agentic points", ids(maxSummaryIDs))
	get("/api/v1/request-timeline", object, "Every request of an agentic point", id)
	get("/api/v1/request-chart-data", object, "Every request of an agentic point, packed", id)
	get("/api/v1/trace-server-metrics", object, "An agentic point's cache, queue and token rates over time", id)
	get("/api/v1/trace-server-metric-source", object, "The same of one worker or router", id,
		required(text("source", "An id among the point's metricSources.")))
	get("/api/v1/gpu-metrics-point", object, "The GPU readings of a point's job, with statistics", id)
	get("/api/v1/server-log-files", list, "The names of a point's logs, the main one first", id).
		Responses["200"].Content[echo.MIMEApplicationJSON].Schema.Items.Type = huma.TypeString
	get("/api/v1/server-log-search", object, "The places of a text in a point's logs", id,
		required(text("q", "Up to 256 characters, matched literally in any letter case.")), whole("limit", "From 1 to 100; default 50."))
	get("/api/v1/server-log", object, "A point's server log, whole or in part, with secrets masked", id, text("file", "Another of the point's log files."),
		whole("offset", "The first character of a range; default 0."), whole("limit", "The characters in a range, up to 262144; default 65536."),
		text("download", "The file itself, as an attachment.", "1"),
	).Responses["200"].Content["text/plain"] = &huma.MediaType{}
	get("/api/v1/eval-samples", object, "The questions and answers of a published eval", slices.Concat(params{
		required(whole("eval_result_id", "The id of an eval.")), whole("doc_id", "Show the page that holds this question.")}, page)...)
	get("/api/v1/eval-samples-live", object, "The questions and answers of an eval of any run", slices.Concat(params{
		required(whole("run_id", "A GitHub run id.")), required(text("task", "Such as gsm8k.")), required(text("model", "A model key.")),
		required(text("framework", "A framework key.")), required(text("hardware", "A hardware key.")), required(text("precision", "Such as fp8.")),
		required(text("spec_method", "The decoding method, or none.")), flag("disagg", "Whether it is disaggregated."), whole("conc", "The concurrency.")}, page)...)
	paths["/api/gpu-metrics"] = gpuMetricsPath()

	purge := operation("/api/v1/invalidate", object, "Accepted, with nothing to do",
		params{text("scope", "Echoed.", "collectivex", "operatorx", "video"), flag("immediate", "Echoed.")})
	purge.Security = []map[string][]string{{"admin": {}}}
	paths["/api/v1/invalidate"] = &huma.PathItem{Post: purge}
	describeCollectives(paths)
	return paths
}

// describeCollectives adds two routes that stay with the dashboard. Behind the proxy this description replaces the
// dashboard's own, and the command line of InferenceX looks for them in it.
func describeCollectives(paths map[string]*huma.PathItem) {
	const runs = "/api/v1/collectivex/runs"
	list := operation(runs, huma.TypeObject, "The runs of CollectiveX", nil)
	one := operation(runs+"/run", huma.TypeObject, "One run of CollectiveX", []*huma.Param{
		{Name: "runId", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}}})
	for path, get := range map[string]*huma.Operation{runs: list, runs + "/{runId}": one} {
		get.Tags = []string{"left with the dashboard"}
		get.Description = "The dashboard answers this, behind the proxy that it shares with ixw. ixw alone answers 404."
		paths[path] = &huma.PathItem{Get: get}
	}
}

func gpuMetricsPath() *huma.PathItem {
	const path = "/api/gpu-metrics"
	run := required(whole("runId", "A GitHub run id."))
	prefix := text("prefix", "Only the jobs whose names begin so.")
	series := func() *huma.Param { return text("series", "Only the watts, second by second.", "power") }
	get := operation(path, huma.TypeObject, "Power, temperature, clocks and use of the GPUs in each of a run's jobs", []*huma.Param{run, prefix, series()})
	post := operation(path, huma.TypeObject, "The watts of the GPUs during some of a run's points", []*huma.Param{run, prefix, required(series())})
	post.OperationID += "-sources"
	sources := &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeString}, Description: "Up to 1000 names, each a row's power_audit.source."}
	post.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{echo.MIMEApplicationJSON: {
		Schema: &huma.Schema{Type: huma.TypeObject, Required: []string{"sources"}, Properties: map[string]*huma.Schema{"sources": sources}},
	}}}
	return &huma.PathItem{Get: get, Post: post}
}

func ids(most int) *huma.Param {
	return required(text("ids", fmt.Sprintf("Up to %d ids, separated by commas.", most)))
}

func operation(path, shape, summary string, parameters []*huma.Param) *huma.Operation {
	content := func(schema *huma.Schema) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{echo.MIMEApplicationJSON: {Schema: schema}}
	}
	reply := &huma.Schema{Type: shape}
	if shape == huma.TypeArray {
		reply.Items = &huma.Schema{Type: huma.TypeObject}
	}
	failure := &huma.Schema{Type: huma.TypeObject, Required: []string{"error"}, Properties: map[string]*huma.Schema{"error": {Type: huma.TypeString}}}
	return &huma.Operation{OperationID: strings.ReplaceAll(strings.TrimPrefix(path, "/api/"), "/", "-"), Summary: summary, Tags: []string{"dashboard"},
		Parameters: parameters, Responses: map[string]*huma.Response{
			"200":     {Description: "OK", Content: content(reply)},
			"default": {Description: "Error", Content: content(failure)},
		}}
}

func param(name, kind, description string) *huma.Param {
	return &huma.Param{Name: name, In: "query", Description: description, Schema: &huma.Schema{Type: kind}}
}

func whole(name, description string) *huma.Param { return param(name, huma.TypeInteger, description) }
func flag(name, description string) *huma.Param  { return param(name, huma.TypeBoolean, description) }

func day(name, description string) *huma.Param {
	p := text(name, description)
	p.Schema.Format = "date"
	return p
}

func text(name, description string, allowed ...string) *huma.Param {
	p := param(name, huma.TypeString, description)
	for _, value := range allowed {
		p.Schema.Enum = append(p.Schema.Enum, value)
	}
	return p
}

func required(p *huma.Param) *huma.Param {
	p.Required = true
	return p
}
