package demo

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/analysis/tracestats"
)

// Agentic is a synthetic run with traces. Its new image keeps more of each conversation in the cache than its baseline's.
const Agentic = "900000006002"

// An agenticRun is made up by a toy model of a server, so that its rows, traces, readings and logs agree.
type agenticRun struct {
	id, event, branch, name, image string
	created                        time.Time
	// reused is the share of a conversation that the cache still has at its next turn.
	reused float64
}

var agenticRuns = []agenticRun{
	{id: "900000006001", event: "push", branch: "main", name: "Synthetic example: an agentic baseline",
		image: "example/synthetic-engine:v1", created: time.Date(2026, 6, 20, 8, 0, 0, 0, time.UTC), reused: 0.7},
	{id: Agentic, event: "pull_request", branch: "better-cache", name: "Synthetic example: a better prefix cache on agentic traces",
		image: "example/synthetic-engine:v2", created: time.Date(2026, 6, 22, 8, 0, 0, 0, time.UTC), reused: 0.98},
}

const (
	replaySeconds  = 600
	readingSeconds = 10
	gpus           = 4
	cacheTokens    = 800_000
)

func (r agenticRun) addTo(files folders) {
	add := files.addRun(r.id, r.name, r.event, r.branch, r.created)
	for _, users := range []int{2, 4, 8} {
		p := r.replay(users)
		job := "synthetic_conc" + strconv.Itoa(users)
		add("bmk_agentic_"+job+"/"+job+".json", asJSON(p.row()))
		add("agentic_"+job+"/aiperf_artifacts/profile_export.jsonl", p.requestFile())
		add("agentic_"+job+"/aiperf_artifacts/server_metrics_export.json", p.metricsFile())
		add("agentic_"+job+"/server.log", p.log())
		add("gpu_metrics_"+job+"/gpu_metrics.csv", p.gpuFile())
	}
}

// A replay is one point. Its times are seconds after the run was created.
type replay struct {
	agenticRun
	users    int
	requests []request
}

type request struct {
	user, turn            int
	start, ttft, tpot     float64
	input, cached, output int
}

func (q request) latency() float64 { return q.ttft + q.tpot*float64(q.output) }

func (r agenticRun) replay(users int) *replay {
	p := &replay{agenticRun: r, users: users}
	load := 1 + float64(users)/8
	for user := range users {
		random := rand.New(rand.NewPCG(uint64(user), 2026)) // Both runs replay the same conversations.
		at, context := float64(2*user), 0
		for turn := 0; ; turn++ {
			q := request{user: user, turn: turn, start: at, cached: int(r.reused * float64(context)), output: 200 + random.IntN(1000)}
			q.input = max(context, 30_000) + 500 + random.IntN(3000)
			q.ttft = 0.2 + load*float64(q.input-q.cached)/6000
			q.tpot = load * (0.010 + float64(q.input)/4e7)
			if at+q.latency() > replaySeconds {
				break
			}
			p.requests = append(p.requests, q)
			at += q.latency() + 1 + 5*random.Float64()
			context = q.input + q.output
		}
	}
	return p
}

func (p *replay) time(seconds float64) time.Time {
	return p.created.Add(time.Duration(seconds * float64(time.Second)))
}

func (p *replay) row() object {
	var input, output float64
	latencies := map[string][]float64{}
	for _, q := range p.requests {
		input += float64(q.input)
		output += float64(q.output)
		for name, value := range map[string]float64{"ttft": q.ttft, "itl": q.tpot, "tpot": q.tpot, "e2el": q.latency()} {
			latencies[name] = append(latencies[name], value)
		}
	}
	row := object{"infmax_model_prefix": "minimaxm2.5", "hw": "h200", "framework": "vllm", "precision": "fp8", "spec_decoding": "none",
		"scenario_type": "agentic-coding", "is_multinode": false, "disagg": false, "tp": gpus, "ep": 1, "dp_attention": "false",
		"conc": p.users, "image": p.image, "kv_offloading": "dram", "kv_offload_backend": "lmcache",
		"dataset":            object{"source_type": "public_dataset", "hf_dataset_name": "example/synthetic-traces"},
		"num_requests_total": len(p.requests), "num_requests_successful": len(p.requests), "duration_seconds": replaySeconds,
		"tput_per_gpu":       (input + output) / replaySeconds / gpus,
		"input_tput_per_gpu": input / replaySeconds / gpus, "output_tput_per_gpu": output / replaySeconds / gpus}
	for name, values := range latencies {
		slices.Sort(values)
		row["median_"+name] = tracestats.Percentile(values, 0.5)
		row["p90_"+name] = tracestats.Percentile(values, 0.9)
	}
	return row
}

func (p *replay) requestFile() string {
	var file strings.Builder
	for _, q := range p.requests {
		conversation := "conversation-" + strconv.Itoa(q.user)
		file.WriteString(asJSON(object{
			"metadata": object{"conversation_id": conversation, "x_correlation_id": conversation, "turn_index": q.turn, "benchmark_phase": "profiling",
				"request_start_ns": p.time(q.start).UnixNano(), "request_end_ns": p.time(q.start + q.latency()).UnixNano()},
			"metrics": object{"time_to_first_token": 1000 * q.ttft, "inter_token_latency": 1000 * q.tpot, "request_latency": 1000 * q.latency(),
				"input_sequence_length": q.input, "output_sequence_length": q.output},
		}))
	}
	return file.String()
}

// A state is the server in the middle of one reading's time. Its rates are per second.
type state struct{ running, waiting, held, input, cached, output float64 }

func (p *replay) stateFrom(second float64) (s state) {
	now := second + readingSeconds/2
	for _, q := range p.requests {
		if q.start >= second && q.start < second+readingSeconds {
			s.input += float64(q.input) / readingSeconds
			s.cached += float64(q.cached) / readingSeconds
		}
		switch {
		case now < q.start || now > q.start+q.latency():
		case now < q.start+q.ttft:
			s.waiting++
		default:
			s.running++
			s.held += float64(q.input) / cacheTokens
			s.output += 1 / q.tpot
		}
	}
	return s
}

// eachReading goes through the replay's time.
func (p *replay) eachReading(use func(at time.Time, s state)) {
	for second := 0.0; second < replaySeconds; second += readingSeconds {
		use(p.time(second), p.stateFrom(second))
	}
}

func (p *replay) metricsFile() string {
	slicesOf := map[string][]object{}
	p.eachReading(func(at time.Time, s state) {
		add := func(name, field string, value float64) {
			slice := object{"start_ns": at.UnixNano(), "end_ns": at.Add(readingSeconds * time.Second).UnixNano(), field: value}
			slicesOf[name] = append(slicesOf[name], slice)
		}
		add("kv_cache_usage_perc", "avg", s.held)
		add("num_requests_running", "avg", s.running)
		add("num_requests_waiting", "avg", s.waiting)
		add("prompt_tokens", "rate", s.input)
		add("prefix_cache_queries", "rate", s.input)
		add("prefix_cache_hits", "rate", s.cached)
		add("generation_tokens", "rate", s.output)
	})
	metrics := object{}
	for name, timeslices := range slicesOf {
		metrics["vllm:"+name] = object{"series": []object{{"endpoint_url": "http://localhost:8000/metrics", "timeslices": timeslices}}}
	}
	return asJSON(object{"metrics": metrics})
}

func (p *replay) log() string {
	var log strings.Builder
	fmt.Fprintf(&log, "INFO This log is synthetic, like all of run %s.\nINFO Starting %s on %d GPUs\n", p.id, p.image, gpus)
	p.eachReading(func(at time.Time, s state) {
		fmt.Fprintf(&log, "INFO %s running %.0f, waiting %.0f, KV cache %.1f%%\n", at.Format(time.TimeOnly), s.running, s.waiting, 100*s.held)
		if s.waiting >= 3 {
			fmt.Fprintf(&log, "WARNING %s %.0f requests wait for their prefill\n", at.Format(time.TimeOnly), s.waiting)
		}
	})
	return log.String()
}

func (p *replay) gpuFile() string {
	var file strings.Builder
	file.WriteString("timestamp, index, power.draw [W], temperature.gpu, utilization.gpu [%]\n")
	p.eachReading(func(at time.Time, s state) {
		busy := min(0.55+0.04*s.running+0.1*s.waiting, 1)
		for gpu := range gpus {
			own := busy * (1 - 0.03*float64(gpu))
			fmt.Fprintf(&file, "%s, %d, %.1f W, %.0f, %.0f %%\n", at.Format("2006/01/02 15:04:05.000"), gpu, 120+560*own, 35+35*own, 100*own)
		}
	})
	return file.String()
}
