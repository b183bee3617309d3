package domain

import (
	"cmp"
	"fmt"
	"strings"
)

// A Pool is the set of workers that serve one role, prefill or decode.
type Pool struct {
	TP, EP      int // tensor and expert parallelism, per worker
	PP          int // pipeline parallelism
	DCP, PCP    int // decode and prefill context parallelism
	DPAttention bool
	Workers     int // 0 on a single node
	GPUs        int
}

// A Topology is how a deployment is laid out over GPUs. Without
// disaggregation both pools describe the same GPUs.
type Topology struct {
	Multinode       bool
	Prefill, Decode Pool
	// GPUs is the whole deployment's count. It cannot be computed from the
	// pools, because early disaggregated results state only the total.
	GPUs int
}

// A Config is what was measured, apart from the load put on it.
type Config struct {
	Model, Hardware, Framework, Precision, SpecMethod string
	Disagg                                            bool
	Topology
}

// Label names the topology in a few words, such as "TP8 EP8".
func (t Topology) Label() string {
	if t.Prefill.GPUs == t.GPUs && t.Prefill == t.Decode {
		if t.Prefill.Workers > 1 {
			return fmt.Sprintf("%d×%s", t.Prefill.Workers, t.Prefill.label())
		}
		return t.Prefill.label()
	}
	if t.Prefill.Workers == 0 && t.Decode.Workers == 0 {
		return fmt.Sprintf("prefill %d GPUs, decode %d GPUs", t.Prefill.GPUs, t.Decode.GPUs)
	}
	return fmt.Sprintf("prefill %d×%s, decode %d×%s", t.Prefill.Workers, t.Prefill.label(), t.Decode.Workers, t.Decode.label())
}

func (p Pool) label() string {
	words := []string{fmt.Sprintf("TP%d", p.TP)}
	for _, axis := range []struct {
		name string
		size int
	}{{"EP", p.EP}, {"PP", p.PP}, {"DCP", p.DCP}, {"PCP", p.PCP}} {
		if axis.size > 1 {
			words = append(words, fmt.Sprintf("%s%d", axis.name, axis.size))
		}
	}
	if p.DPAttention {
		words = append(words, "DPA")
	}
	return strings.Join(words, " ")
}

// Compare orders configs by their own fields.
func (c *Config) Compare(o *Config) int {
	// Sorting spends most of its time here, so nothing is compared after the first difference.
	switch {
	case c.Model != o.Model:
		return strings.Compare(c.Model, o.Model)
	case c.Hardware != o.Hardware:
		return strings.Compare(c.Hardware, o.Hardware)
	case c.Framework != o.Framework:
		return strings.Compare(c.Framework, o.Framework)
	case c.Precision != o.Precision:
		return strings.Compare(c.Precision, o.Precision)
	case c.SpecMethod != o.SpecMethod:
		return strings.Compare(c.SpecMethod, o.SpecMethod)
	case c.Disagg != o.Disagg || c.GPUs != o.GPUs || c.Multinode != o.Multinode:
		return cmp.Or(CompareBool(c.Disagg, o.Disagg), cmp.Compare(c.GPUs, o.GPUs), CompareBool(c.Multinode, o.Multinode))
	case c.Prefill != o.Prefill:
		return c.Prefill.compare(&o.Prefill)
	}
	return c.Decode.compare(&o.Decode)
}

func (p *Pool) compare(o *Pool) int {
	return cmp.Or(
		cmp.Compare(p.TP, o.TP), cmp.Compare(p.EP, o.EP), cmp.Compare(p.PP, o.PP), cmp.Compare(p.DCP, o.DCP),
		cmp.Compare(p.PCP, o.PCP), CompareBool(p.DPAttention, o.DPAttention),
		cmp.Compare(p.Workers, o.Workers), cmp.Compare(p.GPUs, o.GPUs))
}

// CompareBool orders false before true.
func CompareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
