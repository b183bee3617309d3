package domain

import (
	"regexp"
	"slices"
	"strconv"
)

// A Changelog holds the entries that a change adds to the producer's perf-changelog.yaml.
type Changelog struct {
	BaseRef string           `json:"base_ref"`
	HeadRef string           `json:"head_ref"`
	Entries []ChangelogEntry `json:"entries"`
}

// A ChangelogEntry says which recipes a change touches, and why.
type ChangelogEntry struct {
	ConfigKeys  []string `json:"config_keys" doc:"Keys, or patterns in which * matches any text"`
	Description string   `json:"description"`
	PRLink      string   `json:"pr_link,omitempty"`
	EvalsOnly   bool     `json:"evals_only"`
	AppendOnly  bool     `json:"append_only"`

	// These choose which jobs run.
	AllEvals         bool     `json:"all_evals,omitempty"`
	EvalMinPrefillEP int      `json:"eval_min_prefill_ep,omitempty"`
	ScenarioTypes    []string `json:"scenario_types,omitempty" doc:"fixed-seq-len or agentic-coding; none means both"`
}

// AppendOnly reports whether the run measured only points to add to existing curves.
func (c *Changelog) AppendOnly() bool {
	return c.all(func(e ChangelogEntry) bool { return e.AppendOnly })
}

// EvalsOnly reports whether the run is meant to publish nothing but evals.
func (c *Changelog) EvalsOnly() bool {
	return c.all(func(e ChangelogEntry) bool { return e.EvalsOnly })
}

func (c *Changelog) all(has func(ChangelogEntry) bool) bool {
	return c != nil && len(c.Entries) > 0 && !slices.ContainsFunc(c.Entries, func(e ChangelogEntry) bool { return !has(e) })
}

// ConfigKeys returns the keys and patterns of all entries, sorted and distinct.
func (c *Changelog) ConfigKeys() []string {
	if c == nil {
		return nil
	}
	var keys []string
	for _, e := range c.Entries {
		keys = append(keys, e.ConfigKeys...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

var pullLink = regexp.MustCompile(`/pull/([0-9]{1,9})\b`)

// PR returns the first pull request number among the links, or 0.
func (c *Changelog) PR() int {
	if c == nil {
		return 0
	}
	for _, e := range c.Entries {
		if number := e.PR(); number != 0 {
			return number
		}
	}
	return 0
}

// PR returns the number of the linked pull request, or 0 for a placeholder.
func (e ChangelogEntry) PR() int {
	match := pullLink.FindStringSubmatch(e.PRLink)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}
