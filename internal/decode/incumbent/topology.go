package incumbent

import (
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// A config is a row of configs.
type config struct {
	Hardware   string `json:"hardware"`
	Framework  string `json:"framework"`
	Model      string `json:"model"`
	Precision  string `json:"precision"`
	SpecMethod string `json:"spec_method"`
	Disagg     bool   `json:"disagg"`
	Multinode  bool   `json:"is_multinode"`

	PrefillTP          int  `json:"prefill_tp"`
	PrefillEP          int  `json:"prefill_ep"`
	PrefillDPAttention bool `json:"prefill_dp_attention"`
	PrefillWorkers     int  `json:"prefill_num_workers"`
	PrefillGPUs        int  `json:"num_prefill_gpu"`
	DecodeTP           int  `json:"decode_tp"`
	DecodeEP           int  `json:"decode_ep"`
	DecodeDPAttention  bool `json:"decode_dp_attention"`
	DecodeWorkers      int  `json:"decode_num_workers"`
	DecodeGPUs         int  `json:"num_decode_gpu"`
}

// topologyFields decide a row's shape by their presence, so a stray metric must not supply one.
var topologyFields = []string{"disagg", "num_gpus", "num_prefill_gpu", "num_decode_gpu", "prefill_tp", "decode_tp", "decode_num_workers"}

func (c *config) pools() (prefill, decode domain.Pool) {
	return domain.Pool{TP: c.PrefillTP, EP: c.PrefillEP, DPAttention: c.PrefillDPAttention, Workers: c.PrefillWorkers, GPUs: c.PrefillGPUs},
		domain.Pool{TP: c.DecodeTP, EP: c.DecodeEP, DPAttention: c.DecodeDPAttention, Workers: c.DecodeWorkers, GPUs: c.DecodeGPUs}
}

func (c *config) halvesAgree() bool {
	return c.PrefillTP == c.DecodeTP && c.PrefillEP == c.DecodeEP && c.PrefillWorkers == c.DecodeWorkers
}

func (c *config) hasPools() bool { return c.PrefillWorkers > 0 || !c.halvesAgree() }

func (c *config) spellForBenchmark(row object, pp, pcp int, agentic bool) {
	prefill, decode := c.pools()
	row["disagg"] = c.Disagg && decode.TP > 0
	switch {
	case c.hasPools(): // Such a row states its own counts, and the incumbent keeps them.
		spellPool(row, "prefill_", prefill)
		row["num_prefill_gpu"] = prefill.GPUs
		if c.Disagg { // Otherwise the decode half is zeros or a copy.
			spellPool(row, "decode_", decode)
			row["num_decode_gpu"] = decode.GPUs
		}
	case c.Disagg && (prefill.GPUs != decode.GPUs || prefill.GPUs+decode.GPUs == prefill.TP): // In 2025 tp was the total.
		spellPool(row, "", prefill)
		row["num_prefill_gpu"], row["num_decode_gpu"] = prefill.GPUs, decode.GPUs
	case agentic && prefill.TP == 1 && prefill.EP > 1: // Such a row can state its count, and its experts do need that many GPUs.
		spellPool(row, "", prefill)
		row["num_gpus"] = prefill.GPUs
	default:
		spellPool(row, "", prefill)
		row["num_gpus"] = statedGPUs(prefill, pp, pcp)
	}
}

func (c *config) spellForEval(row object) {
	prefill, decode := c.pools()
	// The incumbent infers disaggregation from worker counts that default to 1, so only a "no" or two unlike pools tell anything.
	if unlikePools := !c.halvesAgree() && decode.TP > 0; !c.Disagg || !c.Multinode && unlikePools {
		row["disagg"] = c.Disagg
	}
	spellPool(row, "", prefill)
	row["num_gpus"] = statedGPUs(prefill, 1, 1)
	if c.hasPools() {
		spellPool(row, "prefill_", prefill)
		spellPool(row, "decode_", decode)
		row["num_prefill_gpu"], row["num_decode_gpu"] = statedGPUs(prefill, 1, 1), statedGPUs(decode, 1, 1)
	}
}

func spellPool(row object, role string, p domain.Pool) {
	row[role+"tp"], row[role+"ep"], row[role+"dp_attention"] = p.TP, p.EP, p.DPAttention
	if role != "" { // A single node has no such field, so it would be taken for a metric.
		row[role+"num_workers"] = p.Workers
	}
}

// statedGPUs returns a pool's count, or 0 where that is the incumbent's own product with expert parallelism.
func statedGPUs(p domain.Pool, pp, pcp int) int {
	product := p.TP * max(p.EP, 1) * max(p.Workers, 1)
	if slices.Contains([]int{product, product * pp, product * pcp, product * pp * pcp}, p.GPUs) {
		return 0
	}
	return p.GPUs
}

// A Correction is a fault of the incumbent that an import mends.
type Correction string

// The corrections. A row that needs several counts under the last.
const (
	GPUCount   Correction = "gpu_count"
	NotDisagg  Correction = "not_disaggregated"
	SinglePool Correction = "single_pool"
)

// Correction names what sets the row apart from the config that it became, or returns "".
func (r Result) Correction(became domain.Config) Correction {
	switch c := r.config; {
	case !became.Disagg && c.Multinode && (c.Disagg || c.DecodeTP == 0):
		return SinglePool
	case !became.Disagg && c.Disagg:
		return NotDisagg
	case c.PrefillGPUs != became.Prefill.GPUs || c.DecodeGPUs != became.Decode.GPUs:
		return GPUCount
	}
	return ""
}
