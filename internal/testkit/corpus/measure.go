package corpus

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

type object = map[string]any

const (
	evalChance    = 0.11 // for a point of the summary workload
	outlierChance = 0.002
	digestChance  = 0.3 // for a run
)

// powerSince is when single servers of two chips begin to report their energy.
var powerSince = time.Date(2026, time.May, 1, 0, 0, 0, 0, time.UTC)

// files measures the sweep, and returns its run folder.
func (s sweep) files(random *rand.Rand, id int64) object {
	var rows, evals []object
	var keys []string
	digests, jobs := object{}, map[string]int{}
	for _, r := range s.recipes {
		image, speed := s.release(r)
		speed *= 1 + 0.01*random.NormFloat64()
		for _, j := range r.jobs() {
			certain := s.landmark && j.workload == summary && j.conc == 32
			noise := 1 + 0.015*random.NormFloat64()
			if random.Float64() < outlierChance || certain && j.tp == 8 && r.precision == "fp4" {
				noise = 0.4
			}
			row := r.describe(j)
			if certain || j.workload == summary && random.Float64() < evalChance {
				evals = append(evals, evalOf(random, r.model, row))
			}
			row["infmax_model_prefix"], row["image"] = r.model, image
			maps.Copy(row, s.measure(random, r, j, speed*noise))
			rows = append(rows, row)
			jobs[r.hardware]++
		}
		keys = append(keys, r.configKey())
		digests[image] = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(image)))
	}

	files := s.describe(id, keys, jobs)
	files["results_bmk/agg_bmk.json"] = rows
	if evals != nil {
		files["eval_results_all/agg_eval_all.json"] = evals
	}
	if s.landmark || random.Float64() < digestChance {
		files["images.json"] = digests
	}
	return files
}

// release gives each week an image of its own, which is 1% faster than the last.
func (s sweep) release(r recipe) (image string, speed float64) {
	weeksAgo := int(lastDay.Sub(s.at).Hours() / (7 * 24))
	speed = r.speed * math.Pow(0.99, float64(weeksAgo))
	if r.precision == "fp4" {
		speed *= 1.3
	}
	if r.spec == "mtp" {
		speed *= 1.4
	}
	return fmt.Sprintf("example/%s:v0.%d", r.framework, 1000-weeksAgo), speed
}

func (s sweep) describe(id int64, keys []string, jobs map[string]int) object {
	repo, commit := "https://github.com/"+domain.DefaultRepo, fmt.Sprintf("%040d", id)
	stats := object{}
	for hardware, succeeded := range jobs {
		stats[hardware] = object{"n_success": succeeded, "total": succeeded + succeeded/16}
	}
	entry := object{"config-keys": keys, "description": []string{"An invented sweep"}, "pr-link": fmt.Sprint(repo, "/pull/", 1+id-firstRunID)}
	return object{
		"run.json": object{
			"id": id, "run_attempt": 1, "name": "An invented sweep", "html_url": fmt.Sprint(repo, "/actions/runs/", id),
			"path": ".github/workflows/run-sweep.yml", "event": "push", "head_branch": "main", "head_sha": commit,
			"status": "completed", "conclusion": "success", "created_at": s.at, "run_started_at": s.at,
		},
		"run-stats/run_stats.json":                   stats,
		"changelog-metadata/changelog_metadata.json": object{"base_ref": "main", "head_ref": commit, "entries": []object{entry}},
	}
}

// describe returns the fields that a benchmark row and an eval share.
func (r recipe) describe(j job) object {
	row := object{"model": "example/" + r.model, "hw": r.hardware, "framework": r.framework, "precision": r.precision,
		"spec_decoding": r.spec, "disagg": r.disagg(), "is_multinode": r.disagg(), "conc": j.conc}
	if r.agentic {
		row["scenario_type"], row["kv_offloading"], row["dataset"] = "agentic-coding", j.offload, object{"hf_dataset_name": "example/traces"}
	} else {
		row["isl"], row["osl"] = j.isl, j.osl
	}
	if !r.disagg() {
		row["tp"], row["ep"], row["dp_attention"] = j.tp, 1, "false"
		return row
	}
	addPool := func(role string, size, workers int) {
		row[role+"_tp"], row[role+"_ep"], row[role+"_dp_attention"] = size, size, "false"
		row[role+"_num_workers"], row["num_"+role+"_gpu"] = workers, size*workers
	}
	addPool("prefill", 4, j.prefillWorkers)
	addPool("decode", 8, j.decodeWorkers)
	return row
}

// measure gives figures that agree with each other: users slow down as they crowd a GPU, and throughput follows by Little's law.
func (s sweep) measure(random *rand.Rand, r recipe, j job, speed float64) object {
	gpus := float64(j.gpus())
	crowding := math.Pow(1+float64(j.conc)/gpus, 0.7)
	tpot := 0.006 * crowding / speed
	ttft := (0.1 + float64(j.isl)/40_000) * math.Sqrt(crowding) / speed
	e2el := ttft + tpot*float64(j.osl)
	requestsPerSecond := float64(j.conc) / e2el
	throughput := requestsPerSecond * float64(j.isl+j.osl) / gpus

	metrics := object{"tput_per_gpu": throughput}
	spread := map[string]float64{"median": 1, "mean": 1.03, "p99": 1.4, "std": 0.07}
	if r.agentic {
		spread["p90"] = 1.2
		metrics["num_requests_total"], metrics["num_requests_successful"] = 500, 500
	}
	for statistic, factor := range spread {
		metrics[statistic+"_ttft"], metrics[statistic+"_e2el"] = ttft*factor, e2el*factor
		metrics[statistic+"_tpot"], metrics[statistic+"_itl"] = tpot*factor, tpot*factor*0.98
		metrics[statistic+"_intvty"] = 1 / (tpot * factor)
	}
	if r.disagg() {
		metrics["input_tput_per_gpu"] = requestsPerSecond * float64(j.isl) / float64(4*j.prefillWorkers)
		metrics["output_tput_per_gpu"] = requestsPerSecond * float64(j.osl) / float64(8*j.decodeWorkers)
	} else if s.at.After(powerSince) && (r.hardware == "b200" || r.hardware == "h200") {
		watts := 550 + 100*random.Float64()
		metrics["power_valid"], metrics["power_metric_schema_version"] = 1, 2
		metrics["avg_power_w"], metrics["joules_per_total_token"] = watts, watts/throughput
	}
	return metrics
}

func evalOf(random *rand.Rand, model string, config object) object {
	const questions = 1319
	score := math.Round((0.96+0.005*random.NormFloat64())*questions) / questions
	standardError := math.Sqrt(score * (1 - score) / (questions - 1))
	eval := object{"model_prefix": model, "task": "gsm8k", "n_eff": questions, "score_name": "em_strict"}
	for _, name := range []string{"score", "em_strict", "em_flexible"} {
		eval[name], eval[name+"_se"] = score, standardError
	}
	maps.Copy(eval, config)
	return eval
}
