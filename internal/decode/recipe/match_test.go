package recipe

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

const master = `
base: &base
  {image: e/e:v1, model-prefix: gptoss, runner: b200, precision: fp4, framework: trtllm, seq-len-configs: [{isl: 1024, osl: 1024,
    search-space: [{tp: 8, conc-start: 4, conc-end: 48}, {tp: 4, spec-decoding: mtp, conc-list: [4]}]}]}
newer-image:
  <<: *base
  image: e/e:v2
wide:
  {image: e/e:v1, model-prefix: gptoss, runner: b200-trt, precision: fp4, framework: trt, scenarios: {fixed-seq-len: [{isl: 1024, osl: 1024,
    search-space: [{tp: 8, conc-list: [128]}, {tp: 2, dp-attn: true, conc-list: [4]}]}]}}
pooled:
  {image: e/e:v1, model-prefix: gptoss, runner: b200, precision: fp4, framework: trt, multinode: true, scenarios: {fixed-seq-len: [{isl: 1024, osl: 1024,
    search-space: [{conc-list: [4], prefill: {num-worker: 1, tp: 8}, decode: {num-worker: 2, tp: 8}}]}]}}
`

func point(change func(*domain.Point)) *domain.Point {
	pool := domain.Pool{TP: 8, EP: 1, PP: 1, DCP: 1, PCP: 1, GPUs: 8}
	p := &domain.Point{OffloadMode: "off", Image: domain.ParseImage("docker.io/e/e:v1"), Result: domain.Result{Conc: 4, Runner: "b200",
		Workload: domain.Workload{ISL: 1024, OSL: 1024}, Config: domain.Config{Model: "gptoss120b", Hardware: "b200", Framework: "trt",
			Precision: "fp4", SpecMethod: "none", Topology: domain.Topology{Prefill: pool, Decode: pool, GPUs: 8}}}}
	if change != nil {
		change(p)
	}
	return p
}

func TestKeysFromAMasterFile(t *testing.T) {
	recipes, err := ParseMaster([]byte(master))
	if err != nil {
		t.Fatal(err)
	}
	named := func(name string) domain.ConfigKey { return domain.ConfigKey{Name: name, Source: "master"} }
	for name, c := range map[string]struct {
		changelog []string
		change    func(*domain.Point)
		want      domain.ConfigKey
	}{
		"by image":              {nil, nil, named("base")},
		"by changelog pattern":  {[]string{"new*"}, nil, named("newer-image")},
		"by concurrency":        {nil, func(p *domain.Point) { p.Conc = 128 }, named("wide")},
		"at the end of a range": {nil, func(p *domain.Point) { p.Conc = 48 }, named("base")},
		"by topology":           {nil, func(p *domain.Point) { p.Config.Prefill.TP, p.Config.Prefill.DPAttention = 2, true }, named("wide")},
		"multi-node": {nil, func(p *domain.Point) {
			p.Config.Multinode, p.Config.Prefill.Workers, p.Config.Decode.Workers, p.Config.GPUs = true, 1, 2, 24
		}, named("pooled")},
		"loosely": {nil, func(p *domain.Point) { p.Conc = 5 }, domain.ConfigKey{Name: "base", Source: "master", Loose: true}},
		"ambiguous": {nil, func(p *domain.Point) { p.Image = domain.Image{} },
			domain.ConfigKey{Name: "base", Source: "master", Candidates: []string{"base", "newer-image"}}},
		"no recipe": {[]string{"gptoss-fp4-b200-trt-x"}, func(p *domain.Point) { p.Workload.ISL = 8192 }, domain.ConfigKey{Name: "gptoss-fp4-b200-trt", Source: "derived"}},
	} {
		if diff := cmp.Diff(c.want, NewMatcher(catalog.Builtin(), recipes, c.changelog).ForPoint(point(c.change))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestKeysWithoutAMasterFile(t *testing.T) {
	const stem = "gptoss-fp4-b200-trt"
	for name, c := range map[string]struct {
		changelog []string
		want      string
	}{
		"one key begins like the row": {[]string{stem + "-agg", "dsr1-fp4-b200-trt"}, stem + "-agg changelog"},
		"two do":                      {[]string{stem + "-a", stem + "-b"}, stem + " derived"},
		"a pattern hides more":        {[]string{stem + "-a", "gptoss-*"}, stem + " derived"},
		"only as part of a word":      {[]string{stem + "x"}, stem + " derived"},
		"a disaggregated framework":   {[]string{stem + "-disagg-mtp"}, stem + " derived"},
	} {
		if key := NewMatcher(catalog.Builtin(), nil, c.changelog).ForPoint(point(nil)); key.Name+" "+key.Source != c.want {
			t.Errorf("%s: got %+v, want %s", name, key, c.want)
		}
	}
	agentic := point(func(p *domain.Point) {
		p.Workload, p.Config.Framework, p.Config.SpecMethod = domain.Workload{}, "mori-sglang", "mtp"
	})
	if got, want := NewMatcher(catalog.Builtin(), nil, nil).ForPoint(agentic).Name, "gptoss-fp4-b200-sglang-disagg-agentic-mtp"; got != want {
		t.Errorf("derived key = %s, want %s", got, want)
	}
}

func TestALongRecipeIsNotRepeatedForEveryPoint(t *testing.T) {
	var fields strings.Builder
	for i := range 100 {
		fmt.Fprintf(&fields, "field%d: %s, ", i, strings.Repeat("x ", 150))
	}
	recipes, err := ParseMaster([]byte(strings.Replace(master, "{tp: 8, conc-list: [128]}", "{"+fields.String()+"tp: 8, conc-list: [128]}", 1)))
	if err != nil {
		t.Fatal(err)
	}
	matcher := NewMatcher(catalog.Builtin(), recipes, nil)
	described := 0
	for range 700 {
		p := point(func(p *domain.Point) { p.Conc = 128 })
		matcher.Describe(p)
		described += len(p.Recipe)
		if p.Key.Name != "wide" {
			t.Fatalf("the key is %q, want wide", p.Key.Name)
		}
	}
	if described < 15<<20 || described > 16<<20 {
		t.Errorf("the points have %d bytes of recipes, want just under 16 MiB", described)
	}
}

func TestManyCandidateKeysAreNotRepeatedForEveryPoint(t *testing.T) {
	tied := master
	for i := range 200 {
		tied += fmt.Sprintf("k%0499d: *base\n", i)
	}
	recipes, err := ParseMaster([]byte(tied))
	if err != nil {
		t.Fatal(err)
	}
	matcher := NewMatcher(catalog.Builtin(), recipes, nil)
	listed := 0
	for range 200 {
		p := point(nil)
		matcher.Describe(p)
		listed += len(strings.Join(p.Key.Candidates, ""))
		if p.Key.Name != "base" {
			t.Fatalf("the key is %q, want base", p.Key.Name)
		}
	}
	if listed < 15<<20 || listed > 16<<20 {
		t.Errorf("the points have %d bytes of candidates, want just under 16 MiB", listed)
	}
}
