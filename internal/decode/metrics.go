package decode

import (
	"maps"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/redact"
)

// notMetrics are the fields that say what was measured. Every other number in
// a row is a metric, so a new one needs no release.
var notMetrics = setOf(
	"hw", "model", "infmax_model_prefix", "model_prefix", "framework", "precision", "spec_decoding", "mtp", "disagg",
	"is_multinode", "isl", "osl", "conc", "users", "image", "recipe_fingerprint", "scenario_type", "result_schema_version",
	"tp", "ep", "dp_attention", "num_gpus", "num_prefill_gpu", "num_decode_gpu", "offload_mode", "offloading", requestRecords,
	"prefill_tp", "prefill_ep", "prefill_dp_attention", "prefill_num_workers",
	"decode_tp", "decode_ep", "decode_dp_attention", "decode_num_workers")

// textSettings are kept among the metrics, as text.
var textSettings = []string{"kv_offload_backend_version", "kv_p2p_transfer", "router_name", "router_version",
	"spec_algorithm", "spec_draft_model", "prefill_hw", "decode_hw", domain.Arrivals}

var (
	gpuPowerMetrics = []string{
		"avg_power_w", "p75_power_w", "p90_power_w", "prefill_avg_power_w", "decode_avg_power_w",
		"avg_total_gpu_power_w", "p75_total_gpu_power_w", "p90_total_gpu_power_w", "total_gpu_energy_j",
		"joules_per_total_token", "joules_per_output_token", "joules_per_input_token", "joules_per_successful_query",
		"prefill_joules_per_input_token", "decode_joules_per_output_token",
		"avg_temp_c", "peak_temp_c", "avg_util_pct", "avg_mem_used_mb"}
	cpuPowerMetrics = []string{
		"avg_cpu_socket_power_w", "avg_total_cpu_power_w", "avg_total_module_power_w", "total_cpu_energy_j", "total_module_energy_j"}
)

func setOf(names ...string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func (m *metricSet) readAll(f *fields, p *domain.Point, agentic bool) {
	m.begin(f)
	for _, i := range f.own.metrics {
		m.read(f.own.names[i], f.own.values[i])
	}
	m.readSettings(f)
	if agentic {
		m.readAgentic(f, p)
	}
	if !p.Config.Disagg { // The decode half is a copy of the prefill half.
		m.read(decodeRole.pp, f.get(prefillRole.pp))
		m.read(decodeRole.dcp, f.get(prefillRole.dcp))
		m.read(decodeRole.pcp, f.get(prefillRole.pcp))
	}
	if verdict, judged := powerVerdict(f, "power_valid"); judged {
		if m.put("power_valid", verdict); verdict != 1 {
			m.remove(gpuPowerMetrics...)
		}
	}
	cpuVerdict, judged := powerVerdict(f, "cpu_power_valid")
	if judged {
		m.put("cpu_power_valid", cpuVerdict)
	}
	if cpuVerdict != 1 {
		m.remove(cpuPowerMetrics...)
	}
}

// powerVerdict returns 1 for valid readings. Anything else that is stated counts as invalid.
func powerVerdict(f *fields, key string) (verdict float64, judged bool) {
	v := f.get(key)
	if v != nil && flagWords[v.word()] {
		return 1, true
	}
	return 0, v != nil
}

func (m *metricSet) readSettings(f *fields) {
	for _, name := range textSettings {
		m.label(name, f.text(name))
	}
	m.label("kv_offloading", offloadValue(f))
	m.readComponent(f, "router", "router_name", "router_version")
	m.readComponent(f, "kv_offload_backend", "kv_offload_backend", "kv_offload_backend_version")
}

// readComponent reads a field that is either a name or {name, version}.
func (m *metricSet) readComponent(f *fields, key, nameLabel, versionLabel string) {
	if f.object(key) == nil {
		m.label(nameLabel, f.text(key))
		return
	}
	m.label(nameLabel, f.text(key, "name"))
	m.label(versionLabel, f.text(key, "version"))
}

func readPowerDetail(f *fields) domain.PowerDetail {
	var detail domain.PowerDetail
	verdict, judged := powerVerdict(f, "power_valid")
	list := func(key string) []any { items, _ := f.get(key).native().([]any); return items }
	if workers := list("workers"); len(workers) > 0 && (!judged || verdict == 1) {
		detail.Workers = redact.Bytes(canonical(withoutNonFinite(workers)))
	}
	if reasons := list("power_invalid_reasons"); len(reasons) > 0 {
		detail.InvalidReasons = redact.Bytes(canonical(reasons))
	}
	if audit := f.get("power_audit"); audit.isObject() {
		detail.Audit = redact.Bytes(canonical(withoutNonFinite(audit.native())))
	}
	return detail
}

// withoutNonFinite removes, in place, the fields that held NaN or an infinity.
func withoutNonFinite(content any) any {
	switch content := content.(type) {
	case map[string]any:
		maps.DeleteFunc(content, func(_ string, field any) bool { return withoutNonFinite(field) == notANumber })
	case []any:
		for _, element := range content {
			withoutNonFinite(element)
		}
	}
	return content
}
