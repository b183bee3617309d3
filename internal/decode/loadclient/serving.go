package loadclient

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

func readVLLM(r *reading) {
	r.copyText("model", "model_id")
	r.total, _ = r.number("total_token_throughput")
	r.readServing()
	if _, generates := r.number("output_throughput"); !generates {
		r.failf("it has no output_throughput, as in a run of embeddings, which cannot be compared")
	}
	r.failed, _ = r.number("failed")
	if asked, stated := r.number("num_prompts"); stated {
		r.failed = max(r.failed, asked-r.good)
	}
}

func readSGLang(r *reading) {
	r.readServing()
	r.readTotal("total_throughput", "total_input_tokens", "total_output_tokens", "duration")
	r.failed, _ = r.number(errorsField)
	if strings.HasPrefix(strings.ToLower(r.text("dataset_name")), "random") {
		r.copyNumber("isl", "random_input_len")
		r.copyNumber("osl", "random_output_len")
	}
	if at(r.record, "server_info.prefill.0") == nil {
		r.readServer("server_info.", "")
		return
	}
	r.Fields["disagg"] = true
	r.readPool("prefill")
	r.readPool("decode")
}

// readPool leaves out the count of workers, since a router does not list them all.
func (r *reading) readPool(role string) {
	workers, _ := at(r.record, "server_info."+role).([]any)
	r.readServer("server_info."+role+".0.", role+"_")
	if slices.ContainsFunc(workers, func(other any) bool { return at(other, "tp_size") == nil || differ(workers[0], other, "tp_size") }) {
		delete(r.Fields, role+"_tp")
	}
}

func differ(a, b any, name string) bool {
	x, _ := at(a, name).(float64)
	y, _ := at(b, name).(float64)
	return x != y
}

// readServer reads the settings of one SGLang server into the fields of a role.
func (r *reading) readServer(server, role string) {
	r.copyText("model", server+"model_path")
	r.copyText("spec_decoding", server+"speculative_algorithm")
	r.copyNumber(role+"tp", server+"tp_size")
	r.copyNumber(role+"ep", server+"ep_size")
	if stages, _ := r.number(server + "pp_size"); stages > 1 {
		r.Fields[role+"pp"] = stages
	}
	if isTrue(at(r.record, server+"enable_dp_attention")) {
		r.Fields[role+"dp_attention"] = true
	} else if copies, _ := r.number(server + "dp_size"); copies > 1 {
		r.Fields[role+"dp_size"] = copies
	}
}

var latencyName = regexp.MustCompile(`^(mean|median|std|p\d+(?:\.\d+)?)_(ttft|tpot|itl|e2el|e2e_latency)_ms$`)

// readServing reads what vLLM and SGLang write alike.
func (r *reading) readServing() {
	r.copyNumber("conc", "max_concurrency")
	r.copyNumber(requestRate, "request_rate")
	r.output, _ = r.number("output_throughput")
	r.good, _ = r.number("completed")
	r.readMeanLengths("total_input_tokens", "total_output_tokens")
	for _, name := range slices.Sorted(maps.Keys(r.record)) {
		if parts := latencyName.FindStringSubmatch(name); parts != nil {
			ms, _ := r.numberOf(name, r.record[name])
			r.putLatency(parts[1], strings.Replace(parts[2], "e2e_latency", "e2el", 1), ms/1000)
		}
	}
}
