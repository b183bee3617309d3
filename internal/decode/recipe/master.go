// Package recipe reads the producer's master configs and finds the config key
// of a result, which result rows do not carry.
package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// A Recipe is one entry of a master file.
type Recipe struct {
	Key       string `yaml:"-"`
	Image     string `yaml:"image"`
	Prefix    string `yaml:"model-prefix"`
	Runner    string `yaml:"runner"`
	Precision string `yaml:"precision"`
	Framework string `yaml:"framework"`
	Multinode bool   `yaml:"multinode"`
	Scenarios struct {
		Fixed   []scenario `yaml:"fixed-seq-len"`
		Agentic []scenario `yaml:"agentic-coding"`
	} `yaml:"scenarios"`
	OldFixed []scenario `yaml:"seq-len-configs"` // before May 2026
	Others   others     `yaml:",inline"`
}

type scenario struct {
	ISL     int     `yaml:"isl"`
	OSL     int     `yaml:"osl"`
	Entries []entry `yaml:"search-space"`
}

type entry struct {
	Single       pool      `yaml:",inline"`
	Prefill      *pool     `yaml:"prefill"`
	Decode       *pool     `yaml:"decode"`
	Worker       *pool     `yaml:"worker"` // the only pool; ParseMaster makes it Prefill, as rows have it
	SpecDecoding string    `yaml:"spec-decoding"`
	KVOffloading string    `yaml:"kv-offloading"`
	Offloading   string    `yaml:"offloading"`
	Backend      component `yaml:"kv-offload-backend"`
	ConcList     []int     `yaml:"conc-list"`
	ConcStart    int       `yaml:"conc-start"`
	ConcEnd      int       `yaml:"conc-end"`
	Others       others    `yaml:",inline"`
}

// A component is written as a name, or as a mapping with a name and a version.
type component string

// UnmarshalYAML implements yaml.Unmarshaler.
func (c *component) UnmarshalYAML(node *yaml.Node) error {
	named := struct{ Name string }{node.Value}
	if node.Kind == yaml.MappingNode {
		if err := node.Decode(&named); err != nil {
			return err
		}
	}
	*c = component(word(named.Name))
	return nil
}

type pool struct {
	TP          int    `yaml:"tp"`
	EP          int    `yaml:"ep"`
	PP          int    `yaml:"pp"`
	DCP         int    `yaml:"dcp-size"`
	PCP         int    `yaml:"pcp-size"`
	DPAttention bool   `yaml:"dp-attn"`
	Workers     int    `yaml:"num-worker"`
	Others      others `yaml:",inline"`
}

// ParseMaster returns a master file's recipes, sorted by key.
func ParseMaster(data []byte) ([]Recipe, error) {
	var byKey map[string]Recipe
	if err := UnmarshalYAML(data, &byKey, Dialect{Spell: spellField, WholeNumbers: true}); err != nil {
		return nil, err
	}
	recipes, rivals := make([]Recipe, 0, len(byKey)), map[family]int{}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		r := byKey[key]
		r.Key = key
		for _, text := range []string{r.Image, r.Prefix, r.Runner, r.Precision, r.Framework} {
			if err := limits.Text.Check(len(text)); err != nil {
				return nil, fmt.Errorf("%q: %.20q is %w", key, text, err)
			}
		}
		family := r.family(catalog.Builtin())
		for _, s := range slices.Concat(r.Scenarios.Fixed, r.Scenarios.Agentic, r.OldFixed) {
			rivals[family] += max(len(s.Entries), 1)
			for i := range s.Entries {
				e := &s.Entries[i]
				e.SpecDecoding, e.KVOffloading, e.Offloading = word(e.SpecDecoding), word(e.KVOffloading), word(e.Offloading)
				if e.Prefill == nil && e.Worker != nil {
					e.Prefill = e.Worker
					e.Prefill.Workers = max(e.Prefill.Workers, 1)
				}
			}
		}
		if err := limits.RivalEntries.Check(rivals[family]); err != nil {
			return nil, fmt.Errorf("%q: %w", key, err)
		}
		recipes = append(recipes, r)
	}
	return recipes, nil
}

// word spells a setting as rows do. One too long for any row is cut, since aliases could repeat it often.
func word(text string) string { return strings.ToLower(text[:min(len(text), int(limits.Text.Max)+1)]) }

// spellField makes "Spec_Decoding" the same field as "spec-decoding". Config keys stay as they are.
func spellField(key string, depth int) string {
	if depth == 0 {
		return key
	}
	return strings.ReplaceAll(strings.ToLower(key), "_", "-")
}

// entries returns the search space for one workload and decoding method.
func (r *Recipe) entries(w domain.Workload, specMethod string) []*entry {
	scenarios := r.Scenarios.Agentic
	if !w.Agentic() {
		scenarios = slices.Concat(r.Scenarios.Fixed, r.OldFixed)
	}
	var found []*entry
	for _, s := range scenarios {
		if !w.Agentic() && (domain.Workload{ISL: s.ISL, OSL: s.OSL}) != w {
			continue
		}
		for i, e := range s.Entries {
			if cmp.Or(e.SpecDecoding, "none") == specMethod {
				found = append(found, &s.Entries[i])
			}
		}
	}
	return found
}

func (e entry) hasTopology(t domain.Topology) bool {
	if e.Prefill == nil {
		return e.Single.is(t.Prefill)
	}
	if !e.Prefill.is(t.Prefill) || e.Prefill.Workers != t.Prefill.Workers {
		return false
	}
	if e.Decode == nil || e.Decode.Workers == 0 { // one pool serves both roles
		return t.Prefill.GPUs == t.GPUs
	}
	return t.Prefill.GPUs != t.GPUs && e.Decode.is(t.Decode) && e.Decode.Workers == t.Decode.Workers
}

func (p pool) is(o domain.Pool) bool {
	return p.TP == o.TP && max(p.EP, 1) == o.EP && max(p.PP, 1) == o.PP &&
		max(p.DCP, 1) == o.DCP && max(p.PCP, 1) == o.PCP && p.DPAttention == o.DPAttention
}

// hasOffload compares the tier and the backend too, where both sides name them.
func (e entry) hasOffload(mode string, labels map[string]string) bool {
	value, backend := labels["kv_offloading"], labels["kv_offload_backend"]
	if backend != "" && e.Backend != "" && !strings.EqualFold(backend, string(e.Backend)) {
		return false
	}
	own := cmp.Or(e.KVOffloading, e.Offloading, "none")
	if value != "" {
		return own == value
	}
	return mode == "" || (own == "none") == (mode == "off")
}

func (e entry) hasConc(conc int) bool {
	for c := e.ConcStart; c > 0 && c <= min(conc, e.ConcEnd); c *= 2 {
		if c == conc {
			return true
		}
	}
	return conc == e.ConcEnd || slices.Contains(e.ConcList, conc)
}
