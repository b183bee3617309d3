package decode

import (
	"cmp"
	"strings"

	"github.com/inferencex/ixw/internal/catalog"
	"github.com/inferencex/ixw/internal/domain"
)

func readBenchmarkTopology(c *domain.Config, f *fields, alwaysDisagg bool) {
	disagg, stated := f.flag("disagg")
	multinode, statesNodes := f.flag("is_multinode")
	if !f.has("prefill_tp") {
		c.Disagg = alwaysDisagg || disagg || !stated && catalog.DisaggByDefault(c.Framework)
		c.Topology = plainTopology(f, multinode, c.Disagg)
		return
	}
	prefill, decode := readPool(f, "prefill_"), readPool(f, "decode_")
	c.Disagg = alwaysDisagg || disagg || hasWorkers(decode)
	c.Topology = pooledTopology(f, multinode || !statesNodes, c.Disagg, prefill, decode)
}

// readEvalTopology differs from the benchmarks' in trusting worker counts less:
// eval metadata sets both to 1 even for a single server. Where disaggregation
// is only a guess from the framework's name, it returns the other reading too.
func readEvalTopology(c *domain.Config, f *fields, alwaysDisagg bool) (aggregated *domain.Topology) {
	disagg, stated := f.flag("disagg")
	multinode, _ := f.flag("is_multinode")
	read := func(disagg bool) domain.Topology {
		if !f.has("prefill_tp") || !multinode && !disagg && f.has("tp") {
			return plainTopology(f, multinode, disagg)
		}
		prefill := readPool(f, "prefill_")
		if !multinode && !disagg {
			prefill.Workers = 0
		}
		return pooledTopology(f, multinode, disagg, prefill, readPool(f, "decode_"))
	}
	switch {
	case alwaysDisagg || stated:
		c.Disagg = alwaysDisagg || disagg
	case multinode && f.has("prefill_tp"):
		c.Disagg = hasWorkers(readPool(f, "decode_"))
	default:
		c.Disagg = catalog.DisaggByDefault(c.Framework)
	}
	if c.Topology = read(c.Disagg); c.Disagg && !alwaysDisagg && !stated {
		return new(read(false))
	}
	return nil
}

func hasWorkers(p domain.Pool) bool { return p.Workers > 0 && p.TP > 0 }

// plainTopology reads a row with one set of parallelism fields.
func plainTopology(f *fields, multinode, disagg bool) domain.Topology {
	pool := readPool(f, "")
	if pool.TP == 0 {
		f.failf("the row has no tp above 0")
	}
	pool.Workers, pool.EP = 0, max(pool.EP, 1)
	pool.GPUs = cmp.Or(f.count("num_gpus", 0), impliedGPUs(f, pool))
	t := domain.Topology{Multinode: multinode, Prefill: pool, Decode: pool, GPUs: pool.GPUs}
	// On the disaggregated rows of 2025, tp is the total GPU count. Only the later ones give its split.
	if prefill, decode := f.count("num_prefill_gpu", 0), f.count("num_decode_gpu", 0); disagg && prefill > 0 && decode > 0 {
		t.Prefill.GPUs, t.Decode.GPUs, t.GPUs = prefill, decode, prefill+decode
	}
	return t
}

// pooledTopology reads a row with a set of fields for each role.
func pooledTopology(f *fields, multinode, disagg bool, prefill, decode domain.Pool) domain.Topology {
	if prefill.TP == 0 {
		f.failf("the row has no prefill_tp above 0")
	}
	prefill.EP = max(prefill.EP, 1)
	prefill.GPUs = f.count("num_prefill_gpu", 0)
	if !disagg {
		prefill.GPUs = cmp.Or(prefill.GPUs, f.count("num_aggregate_gpu", 0), impliedGPUs(f, prefill))
		return domain.Topology{Multinode: multinode, Prefill: prefill, Decode: prefill, GPUs: prefill.GPUs}
	}
	prefill.GPUs = cmp.Or(prefill.GPUs, impliedGPUs(f, prefill))
	if decode.GPUs = f.count("num_decode_gpu", 0); decode.GPUs == 0 && (decode.Workers > 0 || !f.has("decode_num_workers")) {
		decode.GPUs = impliedGPUs(f, decode)
	}
	return domain.Topology{Multinode: multinode, Prefill: prefill, Decode: decode, GPUs: prefill.GPUs + decode.GPUs}
}

// impliedGPUs leaves out expert and decode context parallelism, which reuse the tensor-parallel GPUs.
func impliedGPUs(f *fields, p domain.Pool) int {
	gpus := float64(p.TP) * float64(p.PP) * float64(p.PCP) * float64(max(p.Workers, 1))
	if gpus > maxCount {
		f.failf("the parallelism fields imply more than %d GPUs", maxCount)
		return 0
	}
	return int(gpus)
}

func readPool(f *fields, role string) domain.Pool {
	return domain.Pool{
		TP:          f.count(role+"tp", 0),
		EP:          f.count(role+"ep", 1),
		PP:          max(f.count(role+"pp", 1), 1),
		DCP:         max(f.count(role+"dcp_size", 1), 1),
		PCP:         max(f.count(role+"pcp_size", 1), 1),
		DPAttention: readDPAttention(f, role),
		Workers:     f.count(role+"num_workers", 0),
	}
}

func readDPAttention(f *fields, role string) bool {
	if role != "" && f.has(role+"dp_attention") {
		on, _ := f.flag(role + "dp_attention")
		return on
	}
	// Aggregate evals may put both roles in one field: "prefill=true,decode=false".
	if both, _ := f.get("dp_attention").(string); strings.Contains(both, "=") {
		return strings.Contains(strings.ToLower(both), strings.TrimSuffix(role, "_")+"=true")
	}
	on, _ := f.flag("dp_attention")
	return on
}
