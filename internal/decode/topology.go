package decode

import (
	"cmp"
	"math"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/limits"
)

func readBenchmarkTopology(c *domain.Config, f *fields, alwaysDisagg bool) {
	disagg, stated := f.flag("disagg")
	multinode, statesNodes := f.flag("is_multinode")
	if !f.has("prefill_tp") {
		c.Disagg = alwaysDisagg || disagg || !stated && catalog.DisaggByDefault(c.Framework)
		c.Topology = plainTopology(f, multinode, c.Disagg)
		return
	}
	prefill, decode := readPool(f, prefillRole), readPool(f, decodeRole)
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
		prefill := readPool(f, prefillRole)
		if !multinode && !disagg {
			prefill.Workers = 0
		}
		return pooledTopology(f, multinode, disagg, prefill, readPool(f, decodeRole))
	}
	switch {
	case alwaysDisagg || stated:
		c.Disagg = alwaysDisagg || disagg
	case multinode && f.has("prefill_tp"):
		c.Disagg = hasWorkers(readPool(f, decodeRole))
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
	pool := readPool(f, noRole)
	if pool.TP == 0 {
		f.failf("the row has no tp above 0")
	}
	pool.Workers, pool.EP = 0, max(pool.EP, 1)
	pool.GPUs = cmp.Or(f.count("num_gpus", 0), onePoolGPUs(f, noRole, pool))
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
		prefill.GPUs = cmp.Or(prefill.GPUs, f.count("num_aggregate_gpu", 0), onePoolGPUs(f, prefillRole, prefill))
		return domain.Topology{Multinode: multinode, Prefill: prefill, Decode: prefill, GPUs: prefill.GPUs}
	}
	prefill.GPUs = cmp.Or(prefill.GPUs, impliedGPUs(f, prefillRole, prefill))
	if decode.GPUs = f.count("num_decode_gpu", 0); decode.GPUs == 0 && (decode.Workers > 0 || !f.has("decode_num_workers")) {
		decode.GPUs = impliedGPUs(f, decodeRole, decode)
	}
	return domain.Topology{Multinode: multinode, Prefill: prefill, Decode: decode, GPUs: prefill.GPUs + decode.GPUs}
}

// onePoolGPUs counts a deployment that states no count. Its rates tell where its parallelism leaves
// that open: experts can span more GPUs than tp, and DP attention with tp 1 does not say how many.
func onePoolGPUs(f *fields, r *role, p domain.Pool) int {
	implied := impliedGPUs(f, r, p)
	if p.EP > p.TP || p.DPAttention && p.TP == 1 {
		return max(implied, ratedGPUs(f))
	}
	return implied
}

// ratedGPUs returns the count that the producer divided the total rate by, or 0 if the rates do not show one.
func ratedGPUs(f *fields) int {
	total, isFlat := f.amount("total_tput_tps")
	perGPU, _ := f.amount(domain.Throughput)
	if !isFlat {
		total, _ = f.amount("request_metrics", "throughput", "total", "tokens_per_second")
		perGPU, _ = f.amount("request_metrics", "throughput", "per_gpu", "total_tput_tps")
	}
	if perGPU == 0 {
		return 0
	}
	const rounding = 0.001
	gpus := math.Round(total / perGPU)
	if gpus > limits.MaxCount || math.Abs(total/perGPU-gpus) > rounding*gpus {
		return 0
	}
	return int(gpus)
}

// replicas returns the copies of a worker that data parallelism runs. DP attention within tp shares its GPUs.
func replicas(f *fields, r *role, p domain.Pool) int {
	dp := cmp.Or(f.count(r.dp, 0), f.count(noRole.dp, 0), f.count("dp", 0), 1)
	if p.DPAttention && dp <= p.TP {
		return 1
	}
	return dp
}

// impliedGPUs leaves out expert and decode context parallelism, which reuse the tensor-parallel GPUs.
func impliedGPUs(f *fields, r *role, p domain.Pool) int {
	gpus := float64(p.TP) * float64(p.PP) * float64(p.PCP) * float64(replicas(f, r, p)) * float64(max(p.Workers, 1))
	if gpus > limits.MaxCount {
		f.failf("the parallelism fields imply more than %d GPUs", limits.MaxCount)
		return 0
	}
	return int(gpus)
}

// A role holds the names of one pool's fields.
type role struct{ name, tp, ep, pp, dp, dcp, pcp, dpAttention, workers string }

var noRole, prefillRole, decodeRole = newRole(""), newRole("prefill_"), newRole("decode_")

func newRole(prefix string) *role {
	return &role{name: strings.TrimSuffix(prefix, "_"), tp: prefix + "tp", ep: prefix + "ep", pp: prefix + "pp", dp: prefix + "dp_size",
		dcp: prefix + "dcp_size", pcp: prefix + "pcp_size", dpAttention: prefix + "dp_attention", workers: prefix + "num_workers"}
}

func readPool(f *fields, r *role) domain.Pool {
	return domain.Pool{
		TP:          f.count(r.tp, 0),
		EP:          f.count(r.ep, 1),
		PP:          max(f.count(r.pp, 1), 1),
		DCP:         max(f.count(r.dcp, 1), 1),
		PCP:         max(f.count(r.pcp, 1), 1),
		DPAttention: readDPAttention(f, r),
		Workers:     f.count(r.workers, 0),
	}
}

func readDPAttention(f *fields, r *role) bool {
	if r != noRole && f.has(r.dpAttention) {
		on, _ := f.flag(r.dpAttention)
		return on
	}
	// Aggregate evals may put both roles in one field: "prefill=true,decode=false".
	if both := f.get(noRole.dpAttention).word(); strings.Contains(both, "=") {
		return strings.Contains(strings.ReplaceAll(both, " ", ""), r.name+"=true")
	}
	on, _ := f.flag(noRole.dpAttention)
	return on
}
