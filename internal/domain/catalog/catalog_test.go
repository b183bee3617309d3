package catalog

import (
	"math"
	"slices"
	"testing"

	"github.com/inferencex/ixw/internal/domain"
)

func TestModelKeys(t *testing.T) {
	for _, c := range []struct {
		prefix, checkpoint, want string
		known                    bool
	}{
		{"DSR1", "", "dsr1", true},
		{"gptoss-fp4", "", "gptoss120b", true},
		{"kimik2.7-mxfp4-preview", "", "kimik2.7-code", true},
		{"qwen3.827beager", "Qwen/Qwen3.8-27B", "qwen3.827beager", true},
		{"", "amd/Llama-3.3-70B-Instruct-FP8-KV", "llama70b", true},
		{"", "amd/MiniMax-M2.5-MXFP4", "minimaxm2.5", true},
		{"", "amd/Kimi-K2.5-MXFP4", "kimik2.5", true},
		{"", "/scratch/models/Qwen3.5-397B-A17B-NVFP4-v2/", "qwen3.5", true},
		{"", "amd/Kimi-K2.5-Distill-FP8", "amd/kimi-k2.5-distill-fp8", false},
		{"dsr1-bf16", "", "dsr1-bf16", false},
		{"qwen3.827bturbo", "Qwen/Qwen3.8-27B", "qwen3.827bturbo", false},
	} {
		if got, known := Builtin().Model(c.prefix, c.checkpoint); got != c.want || known != c.known {
			t.Errorf("%+v: got %q, %v", c, got, known)
		}
	}
}

func TestHardwareKeys(t *testing.T) {
	for label, want := range map[string]string{"h200-nv": "h200", "MI355X-amds": "mi355x", "b200-dgxc-slurm": "b200",
		"cluster:b300-nv": "b300", "h100-cw_00": "h100", "vrnvl72-a": "vr200", "h100_0": "", "": ""} {
		if got, known := Builtin().HardwareOf(label); known != (want != "") || known && got != want {
			t.Errorf("HardwareOf(%q) = %q, %v; want %q", label, got, known, want)
		}
	}
}

func TestAdditionsLeaveTheBuiltinCatalogAlone(t *testing.T) {
	renamed := Builtin().With(Addition{Kind: domain.ModelName, Key: "dsr1", Name: "R1", Aliases: []string{"r1x"}})
	for _, name := range []string{"r1", "DeepSeek-R1-0528", "r1x"} {
		if got := renamed.Select(name); !slices.Equal(got, []string{"dsr1"}) {
			t.Errorf("Select(%q) = %v, want dsr1", name, got)
		}
	}
	if got := Builtin().Select("r1x"); got != nil {
		t.Errorf("the built-in catalog selects %v", got)
	}
}

func TestCostOfAMillionTokens(t *testing.T) {
	for _, chip := range Builtin().Hardware {
		if chip.HyperscalerPrice <= 0 || chip.RetailPrice <= 0 || chip.AllInKilowatts*1000 <= chip.TDPWatts {
			t.Errorf("%s lacks a price or a plausible power: %+v", chip.Key, chip)
		}
	}
	h100, _ := Builtin().Chip("h100")
	if cost, known := CostPerMillionTokens(h100.HyperscalerPrice, 1000); !known || math.Abs(cost-0.325) > 1e-9 {
		t.Errorf("at 1000 tokens/s on an H100: %v, %v; want 0.325", cost, known)
	}
	added, _ := Builtin().With(Addition{Kind: domain.HardwareName, Key: "x900"}).Chip("x900")
	if cost, known := CostPerMillionTokens(added.HyperscalerPrice, 1000); known {
		t.Errorf("hardware without a price costs %v", cost)
	}
}

func TestAnOperatorCanClaimACheckpointThatPassesForACopy(t *testing.T) {
	const checkpoint = "amd/Kimi-K2.5-MXFP4"
	own := Addition{Kind: domain.ModelName, Key: "tuned", Aliases: []string{checkpoint}}
	if err := Builtin().Check(own); err != nil || !Builtin().ClaimsACopy(own) {
		t.Errorf("check: %v, claims a copy: %v", err, Builtin().ClaimsACopy(own))
	}
	if key, _ := Builtin().With(own).Model("", checkpoint); key != "tuned" {
		t.Errorf("the checkpoint is of %s", key)
	}
}
