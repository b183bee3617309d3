// Package catalog knows the names of models, hardware, frameworks and
// precisions. It is data: builtin.yaml, plus what operators have added.
package catalog

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/inferencex/ixw/internal/domain"
)

// An Entry is one model or one kind of hardware.
type Entry struct {
	Key         string   `yaml:"key" json:"key"`
	Name        string   `yaml:"name" json:"name"`
	Aliases     []string `yaml:"aliases" json:"aliases,omitempty"`
	Names       []string `yaml:"names" json:"other_names,omitempty"`
	Prefix      string   `yaml:"prefix" json:"-"`
	Checkpoints []string `yaml:"checkpoints" json:"checkpoints,omitempty"`
	Vendor      string   `yaml:"vendor" json:"vendor,omitempty"`

	// The rest describes one chip. Zero means unknown.
	Architecture     string  `yaml:"architecture" json:"architecture,omitempty"`
	TDPWatts         float64 `yaml:"tdp_w" json:"tdp_w,omitempty" doc:"Thermal design power of one chip, in watts."`
	AllInKilowatts   float64 `yaml:"all_in_kw" json:"all_in_kw,omitempty" doc:"Power of one chip with its share of host and network, in kilowatts."`
	HyperscalerPrice float64 `yaml:"hyperscaler" json:"hyperscaler_usd_per_hour,omitempty" doc:"Estimated cost of one chip to a hyperscaler, in US dollars an hour."`
	RetailPrice      float64 `yaml:"retail" json:"retail_usd_per_hour,omitempty" doc:"Estimated rent of one chip, in US dollars an hour."`
}

//go:embed builtin.yaml
var builtinYAML []byte

type builtinData struct {
	Models           []Entry           `yaml:"models"`
	Hardware         []Entry           `yaml:"hardware"`
	Frameworks       []string          `yaml:"frameworks"`
	FrameworkAliases []frameworkAlias  `yaml:"framework_aliases"`
	Precisions       map[string]string `yaml:"precisions"`
	Thresholds       domain.Thresholds `yaml:"thresholds"`
	Questions        map[string]int    `yaml:"questions"`
}

var builtin = sync.OnceValue(func() *builtinData {
	var data builtinData
	file := yaml.NewDecoder(bytes.NewReader(builtinYAML))
	file.KnownFields(true)
	if err := file.Decode(&data); err != nil {
		panic(fmt.Sprintf("catalog: builtin.yaml: %v", err))
	}
	return &data
})

// Thresholds returns the built-in eval thresholds.
func Thresholds() *domain.Thresholds { return &builtin().Thresholds }

// Questions returns the size of an eval's task, or 0 if that is unknown.
func Questions(task string) int { return builtin().Questions[task] }

// A Catalog resolves the names of models and hardware. It is immutable.
type Catalog struct {
	Models, Hardware []Entry

	modelKeys    map[string]string // by key or alias, in lower case
	checkpoints  map[string]string
	families     map[string]string // by checkpointFamily
	hardwareKeys map[string]string // by key or alias
}

// Builtin returns the catalog with no additions.
var Builtin = sync.OnceValue(func() *Catalog { return index(builtin().Models, builtin().Hardware) })

func index(models, hardware []Entry) *Catalog {
	c := &Catalog{Models: models, Hardware: hardware, modelKeys: keysByName(models),
		hardwareKeys: keysByName(hardware), checkpoints: map[string]string{}, families: map[string]string{}}
	for _, m := range models {
		for _, checkpoint := range m.Checkpoints {
			c.checkpoints[checkpoint] = m.Key
			c.families[checkpointFamily(checkpoint)] = m.Key
		}
	}
	return c
}

func keysByName(entries []Entry) map[string]string {
	keys := map[string]string{}
	for _, e := range entries {
		keys[e.Key] = e.Key
		for _, alias := range e.Aliases {
			keys[strings.ToLower(alias)] = e.Key
		}
	}
	return keys
}

var precisionSuffix = regexp.MustCompile(`-(fp4|fp8|mxfp4|nvfp4)(-.*)?$`)

var quantisation = regexp.MustCompile(`-((mx|nv)?fp[48]|int[48]|bf16)(-(v\d+|preview|kv))?$`)

// checkpointFamily leaves out the owner or folder and the number format, which differ between copies of one model.
func checkpointFamily(checkpoint string) string {
	return quantisation.ReplaceAllString(path.Base(plain(checkpoint)), "")
}

// Model returns the model key of a result, or its raw name and false.
//
// The checkpoint decides only when there is no prefix. A new prefix on a known
// checkpoint is usually a new variant, whose numbers must not replace the
// original's.
func (c *Catalog) Model(prefix, checkpoint string) (string, bool) {
	name, listed := c.listedModel(prefix, checkpoint)
	if listed || prefix != "" {
		return name, listed
	}
	if key, isCopy := c.families[checkpointFamily(checkpoint)]; isCopy {
		return key, true
	}
	return name, false
}

func (c *Catalog) listedModel(prefix, checkpoint string) (string, bool) {
	if key, found := c.checkpoints[checkpoint]; found && prefix == "" {
		return key, true
	}
	name := plain(cmp.Or(prefix, checkpoint))
	if key, found := c.modelKeys[name]; found {
		return key, true
	}
	if key, found := c.modelKeys[precisionSuffix.ReplaceAllString(name, "")]; found {
		return key, true
	}
	return name, false
}

// ModelPrefix returns the producer's spelling of a model key in config keys.
func (c *Catalog) ModelPrefix(key string) string {
	for i := range c.Models {
		if m := &c.Models[i]; m.Key == key && m.Prefix != "" {
			return m.Prefix
		}
	}
	return key
}

// HardwareOf returns the hardware key of a runner label, or the label in lower case and false.
func (c *Catalog) HardwareOf(label string) (string, bool) {
	label = plain(label)
	for _, name := range []string{label, afterColon(label), HardwareStem(label)} {
		if key, found := c.hardwareKeys[name]; found {
			return key, true
		}
	}
	return label, false
}

// mixed joins the keys of a deployment's prefill and decode hardware.
const mixed = "+"

// Pools returns the key of a deployment whose pools have these two, such as "b200+h100". Its results are those of neither chip.
func Pools(prefill, decode string) string {
	if prefill == decode {
		return prefill
	}
	return prefill + mixed + decode
}

// PrefillHardware returns the first part of a key that Pools has made, and any other key as it is.
func PrefillHardware(key string) string {
	prefill, _, _ := strings.Cut(key, mixed)
	return prefill
}

// HardwareStem returns the part of a runner label that names the chip: "b300" of "cluster:b300-nv".
func HardwareStem(label string) string {
	stem, _, _ := strings.Cut(afterColon(label), "-")
	return strings.ToLower(stem)
}

func afterColon(label string) string { return label[strings.LastIndex(label, ":")+1:] }

// Select returns the keys of the display model that a request names by any of
// its names or keys, in any letter case. It returns nil for an unknown name.
func (c *Catalog) Select(name string) []string {
	name = strings.TrimSpace(name)
	same := func(other string) bool { return strings.EqualFold(name, other) }
	for _, matches := range []func(Entry) bool{
		func(m Entry) bool { return same(m.Name) },
		func(m Entry) bool { return slices.ContainsFunc(m.Names, same) },
		func(m Entry) bool { return same(m.Key) || slices.ContainsFunc(m.Aliases, same) },
	} {
		if i := slices.IndexFunc(c.Models, matches); i >= 0 {
			return c.keysOf(c.Models[i].Name)
		}
	}
	return nil
}

func (c *Catalog) keysOf(displayName string) []string {
	var keys []string
	for _, m := range c.Models {
		if strings.EqualFold(m.Name, displayName) {
			keys = append(keys, m.Key)
		}
	}
	return keys
}

// DisplayNames returns the display names, sorted.
func (c *Catalog) DisplayNames() []string {
	var names []string
	for _, m := range c.Models {
		names = append(names, m.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
