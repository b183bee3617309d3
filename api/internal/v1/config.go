package v1

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// config is the 17 config fields, which lie flat in benchmark and eval rows.
type config struct {
	Hardware           string `json:"hardware"`
	Framework          string `json:"framework"`
	Model              string `json:"model"`
	Precision          string `json:"precision"`
	SpecMethod         string `json:"spec_method"`
	Disagg             bool   `json:"disagg"`
	IsMultinode        bool   `json:"is_multinode"`
	PrefillTP          int    `json:"prefill_tp"`
	PrefillEP          int    `json:"prefill_ep"`
	PrefillDPAttention bool   `json:"prefill_dp_attention"`
	PrefillNumWorkers  int    `json:"prefill_num_workers"`
	DecodeTP           int    `json:"decode_tp"`
	DecodeEP           int    `json:"decode_ep"`
	DecodeDPAttention  bool   `json:"decode_dp_attention"`
	DecodeNumWorkers   int    `json:"decode_num_workers"`
	NumPrefillGPU      int    `json:"num_prefill_gpu"`
	NumDecodeGPU       int    `json:"num_decode_gpu"`
}

func configOf(c *domain.Config) config {
	p, d := &c.Prefill, &c.Decode
	return config{c.Hardware, c.Framework, c.Model, c.Precision, c.SpecMethod, c.Disagg, c.Multinode,
		p.TP, p.EP, p.DPAttention, p.Workers, d.TP, d.EP, d.DPAttention, d.Workers, p.GPUs, d.GPUs}
}

// number is equal for equal configs, in any warehouse, and fits a JavaScript number.
func (c config) number() int64 {
	encoded, _ := json.Marshal(c) // text, integers and booleans
	sum := sha256.Sum256(encoded)
	return 1 + int64(binary.BigEndian.Uint64(sum[:])>>12)
}

func isoTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }
