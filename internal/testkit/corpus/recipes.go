package corpus

import (
	"math/rand/v2"
	"slices"
	"strings"
)

var models = []string{Model, "dsv4", "glm5", "gptoss", "kimik2.5", "llama70b", "minimaxm2.5", "minimaxm3", "qwen3.5"}

type engine struct{ hardware, framework, precision string }

// engines are those that run in both precisions, and then those that run only in FP8.
var engines = slices.Concat(
	enginesIn([]string{"fp8", "fp4"}, "b200 sglang", "b200 trt", "b300 sglang", "mi355x sglang", "mi355x atom",
		"b200 dynamo-sglang", "b200 dynamo-trt", "b300 dynamo-trt", "gb200 dynamo-sglang", "gb200 dynamo-trt",
		"gb300 dynamo-sglang", "gb300 dynamo-trt", "mi355x sglang-disagg"),
	enginesIn([]string{"fp8"}, "h200 sglang", "h200 trt", "mi325x sglang", "h100 dynamo-trt", "h200 dynamo-sglang", "h200 dynamo-trt"),
)

func enginesIn(precisions []string, pairs ...string) (all []engine) {
	for _, pair := range pairs {
		hardware, framework, _ := strings.Cut(pair, " ")
		for _, precision := range precisions {
			all = append(all, engine{hardware, framework, precision})
		}
	}
	return all
}

func (e engine) disagg() bool { return strings.Contains(e.framework, "-") }

// A recipe is one entry of the master config.
type recipe struct {
	engine
	model, spec string
	speed       float64
	agentic     bool
}

// recipesByModel leaves the other models without a quarter of Model's disaggregated recipes, and gives them agentic ones.
func recipesByModel(random *rand.Rand) map[string][]recipe {
	all := map[string][]recipe{}
	for _, model := range models {
		for _, e := range engines {
			for _, spec := range []string{"none", "mtp"} {
				r := recipe{engine: e, model: model, spec: spec, speed: 0.8 + 0.5*random.Float64()}
				if model == Model || !e.disagg() || random.IntN(4) > 0 {
					all[model] = append(all[model], r)
				}
				r.agentic = true
				if model != Model && e.framework == "sglang" && e.precision == "fp4" && spec == "none" {
					all[model] = append(all[model], r)
				}
			}
		}
	}
	return all
}

func (r recipe) configKey() string {
	key := strings.Join([]string{r.model, r.precision, r.hardware, r.framework}, "-")
	if r.spec != "none" {
		key += "-" + r.spec
	}
	if r.agentic {
		key += "-agentic"
	}
	return key
}

type workload struct{ isl, osl int }

var (
	chat, summary, reasoning = workload{1024, 1024}, workload{8192, 1024}, workload{1024, 8192}
	// traces are the mean lengths of an agentic replay.
	traces = workload{60_000, 500}
)

// A job measures one point.
type job struct {
	workload
	conc int
	// tp is the size of a single server, and the workers are of 4 and 8 GPUs.
	tp, prefillWorkers, decodeWorkers int
	offload                           string
}

func (j job) gpus() int { return j.tp + 4*j.prefillWorkers + 8*j.decodeWorkers }

func (r recipe) jobs() (jobs []job) {
	addLine := func(first job, points int) {
		for j := first; points > 0; points-- {
			jobs = append(jobs, j)
			j.conc *= 2
		}
	}
	switch {
	case r.agentic:
		addLine(job{workload: traces, conc: 1, tp: 8, offload: "none"}, 7)
		addLine(job{workload: traces, conc: 4, tp: 8, offload: "dram"}, 7)
	case r.disagg():
		for i, w := range []workload{chat, summary} {
			for size := range 3 {
				addLine(job{workload: w, conc: 16 << (3 * size), prefillWorkers: 1 + i + 2*size, decodeWorkers: 1 + size}, 4)
			}
		}
	default:
		for _, w := range []workload{chat, summary, reasoning} {
			addLine(job{workload: w, conc: 4, tp: 8}, 9)
			addLine(job{workload: w, conc: 4, tp: 4}, 4)
		}
	}
	return jobs
}
