// Package view holds the JSON shapes that /api/v2 and the command line share.
// They are a public interface: fields can be added, but not changed or removed.
package view

import (
	"strconv"

	"github.com/inferencex/ixw/internal/domain"
)

// ID spells an id as text, which no JSON parser rounds.
func ID(id int64) string { return strconv.FormatInt(id, 10) }

// OptionalID is ID, or null for 0.
func OptionalID(id int64) *string {
	if id == 0 {
		return nil
	}
	return new(ID(id))
}

// Optional turns a zero value into null.
func Optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// List turns nil into an empty list, which JSON shows as [] and not as null.
func List[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// Curve names a curve.
type Curve struct {
	Model         string  `json:"model"`
	Hardware      string  `json:"hardware"`
	Framework     string  `json:"framework"`
	Precision     string  `json:"precision"`
	SpecMethod    *string `json:"spec_method" doc:"Null on an agentic curve, whose lines and points carry it"`
	Disagg        *bool   `json:"disagg" doc:"Whether prefill and decode run on separate GPUs. Null like spec_method"`
	OffloadMode   *string `json:"offload_mode" doc:"Null like spec_method"`
	BenchmarkType string  `json:"benchmark_type" enum:"single_turn,agentic_traces"`
	ISL           *int    `json:"isl" doc:"Input tokens; null when agentic"`
	OSL           *int    `json:"osl" doc:"Output tokens; null when agentic"`
}

// CurveOf presents a curve.
func CurveOf(c domain.Curve) Curve {
	v := Curve{Model: c.Model, Hardware: c.Hardware, Framework: c.Framework, Precision: c.Precision,
		BenchmarkType: c.BenchmarkType(), ISL: Optional(c.ISL), OSL: Optional(c.OSL)}
	if c.Serving != (domain.Serving{}) {
		v.SpecMethod, v.Disagg, v.OffloadMode = &c.SpecMethod, &c.Disagg, &c.OffloadMode
	}
	return v
}

// Topology is a deployment's layout. Without disaggregation both halves describe the same GPUs.
type Topology struct {
	IsMultinode        bool `json:"is_multinode"`
	PrefillTP          int  `json:"prefill_tp"`
	PrefillEP          int  `json:"prefill_ep"`
	PrefillPP          int  `json:"prefill_pp"`
	PrefillDCPSize     int  `json:"prefill_dcp_size"`
	PrefillPCPSize     int  `json:"prefill_pcp_size"`
	PrefillDPAttention bool `json:"prefill_dp_attention"`
	PrefillNumWorkers  int  `json:"prefill_num_workers"`
	NumPrefillGPU      int  `json:"num_prefill_gpu"`
	DecodeTP           int  `json:"decode_tp"`
	DecodeEP           int  `json:"decode_ep"`
	DecodePP           int  `json:"decode_pp"`
	DecodeDCPSize      int  `json:"decode_dcp_size"`
	DecodePCPSize      int  `json:"decode_pcp_size"`
	DecodeDPAttention  bool `json:"decode_dp_attention"`
	DecodeNumWorkers   int  `json:"decode_num_workers"`
	NumDecodeGPU       int  `json:"num_decode_gpu"`
}

// TopologyOf presents a topology.
func TopologyOf(t domain.Topology) Topology {
	p, d := t.Prefill, t.Decode
	return Topology{t.Multinode,
		p.TP, p.EP, p.PP, p.DCP, p.PCP, p.DPAttention, p.Workers, p.GPUs,
		d.TP, d.EP, d.PP, d.DCP, d.PCP, d.DPAttention, d.Workers, d.GPUs}
}
