package recipe

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// A Matcher finds config keys for the results of one attempt. It is not safe for concurrent use.
type Matcher struct {
	catalog   *catalog.Catalog
	hasMaster bool
	recipes   map[family][]*Recipe
	changed   []Pattern
	facts     map[*Recipe]facts
	// listed remembers changelogKey, which tries every key of the changelog.
	listed map[listing]string

	options map[*entry]domain.Options
	// copiedBytes counts the recipes and candidate keys that results have been given.
	copiedBytes int
}

type listing struct {
	derivedKey, framework string
	disagg                bool
}

// A family is what a recipe and a result must agree on before anything else.
type family struct {
	model, hardware, framework, precision string
	multinode                             bool
}

func familyOf(c *domain.Config) family {
	return family{c.Model, catalog.PrefillHardware(c.Hardware), c.Framework, c.Precision, c.Multinode}
}

func (r *Recipe) family(names *catalog.Catalog) family {
	f := family{multinode: r.Multinode}
	f.model, _ = names.Model(r.Prefix, "")
	f.hardware, _ = names.HardwareOf(r.Runner)
	f.framework, _ = catalog.Framework(r.Framework)
	f.precision, _ = catalog.Precision(r.Precision)
	return f
}

// Config returns the recipe's model, hardware, framework and precision, spelled as those of results.
func (r *Recipe) Config(names *catalog.Catalog) domain.Config {
	f := r.family(names)
	return domain.Config{Model: f.model, Hardware: f.hardware, Framework: f.framework, Precision: f.precision}
}

// A Pattern is a changelog's config key, in which * matches any text.
type Pattern struct {
	name    string
	pattern *regexp.Regexp // nil for a plain key
}

// NewPattern reads a changelog's config key.
func NewPattern(key string) Pattern {
	p := Pattern{name: key}
	if strings.Contains(key, "*") {
		// Only a pattern too large to compile fails, and that is then taken as a plain key.
		p.pattern, _ = regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(key), `\*`, ".*") + "$")
	}
	return p
}

// Matches reports whether the pattern stands for a key.
func (p Pattern) Matches(key string) bool {
	return p.name == key || p.pattern != nil && p.pattern.MatchString(key)
}

// NewMatcher takes the recipes at the run's commit and the keys of its changelog. Either may be empty.
func NewMatcher(names *catalog.Catalog, recipes []Recipe, changelogKeys []string) *Matcher {
	m := &Matcher{catalog: names, hasMaster: len(recipes) > 0, recipes: map[family][]*Recipe{}, facts: map[*Recipe]facts{}, listed: map[listing]string{},
		options: map[*entry]domain.Options{}}
	for i := range recipes {
		f := recipes[i].family(names)
		m.recipes[f] = append(m.recipes[f], &recipes[i])
	}
	for _, key := range changelogKeys {
		m.changed = append(m.changed, NewPattern(key))
	}
	return m
}

// ForPoint returns the config key of a point.
func (m *Matcher) ForPoint(p *domain.Point) domain.ConfigKey {
	key, _ := m.match(&p.Result, p.OffloadMode, p.Image.Canonical)
	return key
}

// Describe sets a point's config key and, if one entry of the master files fits it, its recipe.
func (m *Matcher) Describe(p *domain.Point) {
	var fitting []candidate
	p.Key, fitting = m.match(&p.Result, p.OffloadMode, p.Image.Canonical)
	if len(fitting) != 1 || p.Key.Loose {
		return
	}
	c := fitting[0]
	if m.options[c.entry] == "" {
		m.options[c.entry] = c.options()
	}
	if m.mayCopy(string(m.options[c.entry])) {
		p.Recipe = m.options[c.entry]
	}
}

// mayCopy counts texts that one more result is to be stored with.
func (m *Matcher) mayCopy(texts ...string) bool {
	for _, text := range texts {
		m.copiedBytes += len(text)
	}
	return limits.Recipes.Check(m.copiedBytes) == nil
}

// ForEval returns the config key of an eval, which names neither image nor offload mode.
func (m *Matcher) ForEval(e *domain.Eval) domain.ConfigKey {
	key, _ := m.match(&e.Result, "", "")
	return key
}

func (m *Matcher) match(r *domain.Result, offloadMode, image string) (domain.ConfigKey, []candidate) {
	derived := m.derivedKey(r)
	if !m.hasMaster {
		asked := listing{derived, r.Config.Framework, r.Config.Disagg}
		key, known := m.listed[asked]
		if !known {
			key = m.changelogKey(r, derived)
			m.listed[asked] = key
		}
		if key != "" {
			return domain.ConfigKey{Name: key, Source: domain.KeyFromChangelog}, nil
		}
	}
	fitting, loose := m.fitting(r, offloadMode, image)
	var keys []string
	for _, c := range fitting {
		keys = append(keys, c.Key)
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	if len(keys) == 0 {
		return domain.ConfigKey{Name: derived, Source: domain.KeyDerived}, nil
	}
	key := domain.ConfigKey{Name: keys[0], Source: domain.KeyFromMaster, Loose: loose}
	if slices.Contains(keys, derived) {
		key.Name = derived
	}
	if len(keys) > 1 && m.mayCopy(keys...) {
		key.Candidates = keys
	}
	return key, fitting
}

// A candidate is one search-space entry that may have produced the result.
type candidate struct {
	*Recipe
	*entry
	facts
}

func (m *Matcher) fitting(r *domain.Result, offloadMode, image string) (candidates []candidate, loose bool) {
	c := &r.Config
	for _, recipe := range m.recipes[familyOf(c)] {
		for _, e := range recipe.entries(r.Workload, c.SpecMethod) {
			candidates = append(candidates, candidate{recipe, e, m.factsOf(recipe)})
		}
	}
	// narrow skips a step that would leave nothing, and reports whether it applied.
	narrow := func(fits func(candidate) bool) bool {
		if !slices.ContainsFunc(candidates, fits) {
			return false
		}
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return !fits(c) })
		return true
	}
	narrow(func(c candidate) bool { return c.changed })
	hasTopology := narrow(func(c candidate) bool {
		return c.hasTopology(r.Config.Topology) && c.hasOffload(offloadMode, r.Metrics.Labels)
	})
	hasConc := narrow(func(c candidate) bool { return c.hasConc(r.Conc) })
	narrow(func(c candidate) bool { return c.canonicalImage == image })
	narrow(func(c candidate) bool { return strings.EqualFold(c.Runner, r.Runner) })
	return candidates, !hasTopology || !hasConc
}

// facts are worked out once for a recipe, and not for each row.
type facts struct {
	changed        bool
	canonicalImage string
}

func (m *Matcher) factsOf(r *Recipe) facts {
	f, known := m.facts[r]
	if !known {
		f = facts{slices.ContainsFunc(m.changed, func(p Pattern) bool { return p.Matches(r.Key) }), domain.ParseImage(r.Image).Canonical}
		m.facts[r] = f
	}
	return f
}

// changelogKey returns the one changelog key that begins like the result, or "".
func (m *Matcher) changelogKey(r *domain.Result, derived string) string {
	stem, found := m.stem(&r.Config), ""
	for _, c := range m.changed {
		if c.pattern != nil {
			if c.pattern.MatchString(derived) {
				return "" // The pattern stands for further keys that fit as well.
			}
			continue
		}
		rest, begins := strings.CutPrefix(c.name+"-", stem+"-")
		// "vllm-disagg" and "sglang-disagg" are frameworks of their own.
		if !begins || strings.HasPrefix(rest, "disagg-") && !r.Config.Disagg {
			continue
		}
		if found != "" {
			return ""
		}
		found = c.name
	}
	return found
}

func (m *Matcher) stem(c *domain.Config) string {
	return m.catalog.ModelPrefix(c.Model) + "-" + c.Precision + "-" + catalog.PrefillHardware(c.Hardware) + "-" + catalog.FrameworkInKeys(c.Framework)
}

// derivedKey follows the producer's naming convention. It may name no recipe, or another one.
func (m *Matcher) derivedKey(r *domain.Result) string {
	key := m.stem(&r.Config)
	if r.Workload.Agentic() {
		key += "-agentic"
	}
	if r.Config.SpecMethod == "mtp" {
		key += "-mtp"
	}
	return key
}
