package demo

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"
)

// The sweeps are half a year of made-up official runs, for the pages and queries that need a past and several kinds of hardware.
// They end before the scenarios begin.
const (
	sweeps       = 13
	firstSweepID = 900000008001
	firstSweepPR = 9101
	isl, osl     = 8192, 1024
)

var firstSweepTime = time.Date(2026, 1, 8, 8, 0, 0, 0, time.UTC)

// A recipe is a config key of DeepSeek-R1.
type recipe struct {
	precision, hardware, framework, specMethod string
	watts, score                               float64
	lines                                      []line
	// releases are its images, oldest first.
	releases []release
}

// A line is a topology. A token takes it fastestMs, and more by loadMs as the concurrency doubles up to highestConc.
type line struct {
	// prefillGPUs is 0 unless it is disaggregated.
	prefillGPUs, tp, ep     int
	lowestConc, highestConc int
	fastestMs, loadMs       float64
}

// A release is in use from one sweep on.
type release struct {
	from      int
	speed     float64
	scoreLoss float64
}

var (
	steady    = []release{{from: 0, speed: 0.8}, {from: 4, speed: 0.9}, {from: 10, speed: 1}}
	steep     = []release{{from: 0, speed: 0.55}, {from: 3, speed: 0.7}, {from: 7, speed: 0.85}, {from: 11, speed: 1}}
	recovered = []release{{from: 0, speed: 0.75}, {from: 3, speed: 0.9}, {from: 6, speed: 0.75}, {from: 8, speed: 1}}
	regressed = []release{{from: 0, speed: 0.9}, {from: 5, speed: 1}, {from: 11, speed: 0.86}}
	marginal  = []release{{from: 0, speed: 0.7}, {from: 6, speed: 0.85}, {from: 12, speed: 1, scoreLoss: 0.032}}
	inexact   = []release{{from: 0, speed: 0.65}, {from: 5, speed: 0.8}, {from: 11, speed: 1, scoreLoss: 0.09}}
)

// The first recipe leads up to the baseline of the scenario extended-sweep.
var recipes = []recipe{
	{"fp8", "b200", "sglang", "none", 900, 0.955, []line{{0, 8, 1, 4, 32, 5.5, 0.45}, {0, 4, 1, 4, 32, 6.5, 0.7}}, steady},
	{"fp8", "b200", "sglang", "mtp", 920, 0.954, []line{{0, 4, 1, 4, 64, 4.8, 0.62}}, steady},
	{"fp4", "b200", "sglang", "none", 850, 0.947, []line{{0, 4, 1, 4, 128, 5.2, 0.55}}, steady},
	{"fp8", "b200", "dynamo-trt", "none", 880, 0.956, []line{{8, 8, 8, 32, 512, 6, 0.14}}, steep},
	{"fp4", "gb300", "dynamo-trt", "none", 1150, 0.949, []line{{4, 8, 8, 32, 512, 4.5, 0.13}, {16, 32, 32, 128, 2048, 5.5, 0.035}}, marginal},
	{"fp8", "h200", "sglang", "none", 620, 0.956, []line{{0, 8, 1, 4, 64, 8.5, 0.85}}, regressed},
	{"fp8", "mi355x", "sglang", "none", 1050, 0.953, []line{{0, 8, 1, 4, 128, 6.5, 0.42}}, recovered},
	{"fp4", "mi355x", "sglang", "none", 1000, 0.945, []line{{0, 4, 1, 4, 128, 5.8, 0.56}}, inexact},
}

// Each hardware has the same clusters of two nodes. One node is slow, and its cluster loses jobs.
const (
	nodesInCluster = 2
	slowNode       = "h200-synthetic-b_2"
	slowNodeSpeed  = 0.95
	flakyCluster   = "h200-synthetic-b"
	failureRate    = 0.2
)

var clusters = []string{"synthetic-a", "synthetic-b"}

type jobCount struct {
	Succeeded int `json:"n_success"`
	Total     int `json:"total"`
}

type sweep struct {
	number      int
	random      *rand.Rand
	rows, evals []object
	jobs        map[string]jobCount
}

func addSweep(files folders, number int) {
	s := &sweep{number: number, random: rand.New(rand.NewPCG(uint64(number), 2026)), jobs: map[string]jobCount{}}
	var keys []string
	for _, r := range recipes {
		keys = append(keys, r.key())
		s.measure(r)
	}
	id, created := strconv.Itoa(firstSweepID+number), firstSweepTime.AddDate(0, 0, 14*number)
	add := files.addRun(id, "Synthetic example: sweep "+strconv.Itoa(number+1)+" of DeepSeek-R1", "push", "main", created)
	add("results_bmk/agg_bmk.json", asJSON(s.rows))
	add("eval_results_all/agg_eval_all.json", asJSON(s.evals))
	add("run-stats/run_stats.json", asJSON(s.jobs))
	add("changelog-metadata/changelog_metadata.json", asJSON(object{"entries": []object{{
		"config-keys": keys,
		"description": []string{"A synthetic sweep"},
		"pr-link":     fmt.Sprint("https://github.com/SemiAnalysisAI/InferenceX/pull/", firstSweepPR+number),
	}}}))
}

func (r recipe) key() string {
	key := "dsr1-" + r.precision + "-" + r.hardware + "-" + r.framework
	if r.specMethod != "none" {
		key += "-" + r.specMethod
	}
	return key
}

func (s *sweep) measure(r recipe) {
	version := slices.IndexFunc(r.releases, func(next release) bool { return next.from > s.number })
	if version < 0 {
		version = len(r.releases)
	}
	current := r.releases[version-1]
	for _, l := range r.lines {
		for conc := l.lowestConc; conc <= l.highestConc; conc *= 2 {
			node := s.runJob(r.hardware)
			speed := current.speed * s.noise()
			if node == slowNode {
				speed *= slowNodeSpeed
			}
			row := l.row(r, conc, speed)
			row["hw"] = node
			row["image"] = fmt.Sprintf("example/synthetic-%s-%s:v%d", r.framework, r.hardware, version)
			s.rows = append(s.rows, row)
		}
		eval := l.deployment(r, l.highestConc)
		eval["task"], eval["n_eff"], eval["em_strict_se"] = "gsm8k", 1319, 0.006
		eval["em_strict"] = rounded((r.score-current.scoreLoss)*s.noise(), 4)
		s.evals = append(s.evals, eval)
	}
}

// noise is a factor within half a percent of 1.
func (s *sweep) noise() float64 { return 0.995 + s.random.Float64()/100 }

// runJob counts a job, and returns its node.
func (s *sweep) runJob(hardware string) string {
	cluster := hardware + "-" + clusters[s.random.IntN(len(clusters))]
	count := s.jobs["cluster:"+cluster]
	count.Succeeded++
	count.Total++
	if cluster == flakyCluster && s.random.Float64() < failureRate { // It was tried again.
		count.Total++
	}
	s.jobs["cluster:"+cluster] = count
	return fmt.Sprint(cluster, "_", 1+s.random.IntN(nodesInCluster))
}

// deployment has the fields that a benchmark's row and an eval's share.
func (l line) deployment(r recipe, conc int) object {
	disagg := l.prefillGPUs > 0
	fields := object{"infmax_model_prefix": "dsr1", "model_prefix": "dsr1", "hw": r.hardware, "framework": r.framework,
		"precision": r.precision, "spec_decoding": r.specMethod, "isl": isl, "osl": osl, "conc": conc, "disagg": disagg, "is_multinode": disagg}
	if !disagg {
		fields["tp"], fields["ep"] = l.tp, l.ep
		return fields
	}
	fields["prefill_tp"], fields["prefill_ep"], fields["prefill_num_workers"] = 4, 1, l.prefillGPUs/4
	fields["decode_tp"], fields["decode_ep"], fields["decode_num_workers"] = l.tp, l.ep, 1
	fields["num_prefill_gpu"], fields["num_decode_gpu"] = l.prefillGPUs, l.tp
	return fields
}

// row keeps to Little's law, so that no point is flagged. The client's lengths average 90% of the nominal ones.
func (l line) row(r recipe, conc int, speed float64) object {
	load := math.Pow(float64(conc), 0.8)
	ttft := (0.2 + 0.01*load) / speed
	tpot := (l.fastestMs + l.loadMs*load) / 1000 / speed
	latency := ttft + 0.9*osl*tpot
	requestsPerSecond := 0.97 * float64(conc) / latency
	input, output := 0.9*isl*requestsPerSecond, 0.9*osl*requestsPerSecond
	throughput := (input + output) / float64(l.prefillGPUs+l.tp)
	watts := r.watts * (0.6 + 0.4*float64(conc)/float64(l.highestConc))

	row := l.deployment(r, conc)
	row["tput_per_gpu"] = rounded(throughput, 1)
	// The producer divides these by the GPUs of their own pool.
	row["input_tput_per_gpu"] = rounded(input/float64(cmp.Or(l.prefillGPUs, l.tp)), 1)
	row["output_tput_per_gpu"] = rounded(output/float64(l.tp), 1)
	row["median_ttft"], row["median_tpot"] = rounded(ttft, 3), rounded(tpot, 5)
	row["median_e2el"], row["median_intvty"] = rounded(latency, 2), rounded(1/tpot, 2)
	row["avg_power_w"], row["joules_per_total_token"] = rounded(watts, 1), rounded(watts/throughput, 4)
	row["power_valid"], row["power_metric_schema_version"] = 1, 2
	return row
}

func rounded(value float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(value*scale) / scale
}
