package incumbenttest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain/catalog"
)

func text(row object, key string) string { s, _ := row[key].(string); return s }

func texts(list any) []string {
	values, _ := list.([]any)
	all := []string{}
	for _, value := range values {
		all = append(all, fmt.Sprint(value))
	}
	return all
}

func number(row object, key string, missing float64) float64 {
	if n, found := row[key].(float64); found {
		return n
	}
	return missing
}

// configOf counts GPUs as TP × EP × workers, and takes any decode worker for proof of disaggregation.
func configOf(row object, isEval bool) object {
	names := catalog.Builtin()
	model, _ := names.Model(cmp.Or(text(row, "infmax_model_prefix"), text(row, "model_prefix")), text(row, "model"))
	hardware, _ := names.HardwareOf(text(row, "hw"))
	framework, alwaysDisagg := catalog.Framework(text(row, "framework"))
	disagg, stated := row["disagg"].(bool)
	config := object{"model": model, "hardware": hardware, "framework": framework, "precision": row["precision"],
		"spec_method": cmp.Or(text(row, "spec_decoding"), "none"), "is_multinode": row["is_multinode"] == true,
		"disagg": alwaysDisagg || disagg || !stated && catalog.DisaggByDefault(framework) || number(row, "decode_num_workers", 0) > 0}
	for _, role := range []string{"prefill", "decode"} {
		prefix := role + "_"
		if row["prefill_tp"] == nil {
			prefix = ""
		}
		tp, ep, workers := number(row, prefix+"tp", 0), number(row, prefix+"ep", 1), number(row, prefix+"num_workers", 0)
		gpus := tp * ep * max(workers, 1)
		if !isEval {
			gpus = number(row, "num_"+role+"_gpu", gpus)
		}
		config[role+"_tp"], config[role+"_ep"], config[role+"_num_workers"], config["num_"+role+"_gpu"] = tp, ep, workers, gpus
		config[role+"_dp_attention"] = fmt.Sprint(row[prefix+"dp_attention"]) == "true"
	}
	return config
}

var notMetrics = strings.Fields(`isl osl conc tp ep prefill_tp prefill_ep prefill_num_workers decode_tp decode_ep decode_num_workers
	num_prefill_gpu num_decode_gpu num_requests_total num_requests_successful`)

func metricsOf(row object) object {
	metrics := object{}
	for name, value := range row {
		if _, isNumber := value.(float64); isNumber && !slices.Contains(notMetrics, name) {
			metrics[name] = value
		}
	}
	return metrics
}

func benchmarkOf(row object) object {
	kind := "single_turn"
	if row["scenario_type"] != nil {
		kind = "agentic_traces"
	}
	return object{"benchmark_type": kind, "offload_mode": cmp.Or(text(row, "offload_mode"), "off"), "image": row["image"],
		"isl": row["isl"], "osl": row["osl"], "conc": row["conc"], "metrics": metricsOf(row), "workers": row["workers"],
		"recipe_fingerprint": row["recipe_fingerprint"], "power_invalid_reasons": row["power_invalid_reasons"], "power_audit": row["power_audit"]}
}

func evalOf(row object) object {
	return object{"task": row["task"], "isl": row["isl"], "osl": row["osl"], "conc": row["conc"], "metrics": metricsOf(row)}
}
