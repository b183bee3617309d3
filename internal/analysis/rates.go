package analysis

import (
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
)

// OutputThroughput is output tokens per second and GPU. A disaggregated point states it for its decode GPUs alone.
const OutputThroughput = "output_tput_per_gpu"

// OverAllGPUs returns a point's metric, or 0. A rate that is stated for one pool is spread over the whole deployment.
func OverAllGPUs(p *domain.Point, name string) float64 {
	stated := coordinate(p, name)
	if !p.Config.Disagg || stated == 0 || !metric.Of(name).OverOnePool() {
		return stated
	}
	c := &p.Config
	pool, tokens := c.Prefill.GPUs, p.Workload.ISL
	if name == OutputThroughput {
		pool, tokens = c.Decode.GPUs, p.Workload.OSL
	}
	switch {
	case pool > 0 && c.Prefill.GPUs+c.Decode.GPUs == c.GPUs:
		return stated * float64(pool) / float64(c.GPUs)
	case p.Workload.Agentic():
		return 0
	}
	// Early results do not state their pools, but the fixed lengths give each kind's share of the total.
	return p.Throughput() * float64(tokens) / float64(p.Workload.ISL+p.Workload.OSL)
}
