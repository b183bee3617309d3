package domain

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Arrivals is the label of a point whose requests were sent at a set rate, and not as fast as its concurrency allows.
const Arrivals = "arrivals"

// The places in Settings.
const (
	dataParallel = iota
	weightParallel
	offloadTier
	offloadBackend
	router
	kvTransfer
	specAlgorithm
	draftModel
	arrivals
	settingCount
)

var settingNames = [settingCount]string{"dp", "dwdp", "kv_offloading", "kv_offload_backend", "router", "kv_p2p_transfer", "spec_algorithm", "spec_draft_model", Arrivals}

// Settings are the choices beyond a Config that split points into lines. A row
// has them among its metrics. An empty one is not stated, as in rows from before it had a field.
type Settings [settingCount]string

// usualTier is where a cache is offloaded to unless a row says otherwise.
const usualTier = "dram"

// Settings returns the result's settings.
func (r *Result) Settings() Settings {
	var s Settings
	if r.hasMetricBeginning("d") || r.hasMetricBeginning("prefill_d") { // Most rows are spared nine searches.
		s[dataParallel] = r.parallelism("DP", "dp_size", "dp")
		s[weightParallel] = r.parallelism("DWDP", "dwdp_size")
	}
	if len(r.Metrics.Labels) == 0 {
		return s
	}
	s[offloadBackend] = r.setting("kv_offload_backend")
	s[router] = r.setting("router_name")
	s[kvTransfer] = r.setting("kv_p2p_transfer")
	s[specAlgorithm] = r.setting("spec_algorithm")
	s[draftModel] = r.setting("spec_draft_model")
	s[arrivals] = r.setting(Arrivals)
	switch offloading := r.setting("kv_offloading"); {
	case offloading == usualTier, offloading == "cpu":
		s[offloadTier] = usualTier
	case s[offloadBackend] != "":
		s[offloadTier] = offloading
	default: // Rows of June 2026 name their backend here.
		s[offloadBackend] = offloading
	}
	return s
}

func (r *Result) hasMetricBeginning(start string) bool {
	names := r.Metrics.Names
	i, _ := slices.BinarySearch(names, start)
	return i < len(names) && strings.HasPrefix(names[i], start)
}

// namesNothing lists the words that only switch a setting on or off.
var namesNothing = []string{"none", "null", "off", "false", "on", "true"}

func (r *Result) setting(label string) string {
	word := strings.ToLower(r.Metrics.Labels[label])
	if slices.Contains(namesNothing, word) {
		return ""
	}
	return word
}

// parallelism spells a size above 1 as "DP4", or as "DP4/8" where the pools differ.
func (r *Result) parallelism(word string, names ...string) string {
	size := func(role string) float64 {
		for _, name := range names {
			if n, stated := r.Metrics.Get(role + name); stated {
				return n
			}
		}
		return 0
	}
	both := size("")
	prefill, decode := cmp.Or(size("prefill_"), both, 1), cmp.Or(size("decode_"), both, 1)
	switch {
	case r.Config.Disagg && prefill != decode:
		return fmt.Sprintf("%s%g/%g", word, prefill, decode)
	case prefill > 1:
		return fmt.Sprintf("%s%g", word, prefill)
	}
	return ""
}

// DataParallel returns a word such as "DP4", or "" for none.
func (s Settings) DataParallel() string { return s[dataParallel] }

// Agrees reports whether no setting is stated differently by the two. To state no rate of arrivals is to have none.
func (s Settings) Agrees(o Settings) bool {
	for i := range s {
		if s[i] != o[i] && s[i] != "" && o[i] != "" {
			return false
		}
	}
	return s[arrivals] == o[arrivals]
}

// Map returns the stated settings by name.
func (s Settings) Map() map[string]string {
	stated := map[string]string{}
	for i, value := range s {
		if value != "" {
			stated[settingNames[i]] = value
		}
	}
	return stated
}

// Key is text that differs when the settings do. It is empty when none is stated.
func (s Settings) Key() string {
	if s == (Settings{}) {
		return ""
	}
	return fmt.Sprintf("%q", s[:])
}

// words returns those of some settings that a label needs.
func (s Settings) words(places ...int) []string {
	var words []string
	for _, i := range places {
		if s[i] != "" && (i != offloadTier || s[i] != usualTier) {
			words = append(words, s[i])
		}
	}
	return words
}

// Details spells what else a run can vary. Like the image these change with
// updates, so they tell points apart and do not keep a line from its baseline.
func (p *Point) Details() string {
	var words []string
	if version := p.Metrics.Labels["kv_offload_backend_version"]; version != "" {
		words = append(words, "backend "+version)
	}
	if version := p.Metrics.Labels["router_version"]; version != "" {
		words = append(words, "router "+version)
	}
	if size, _ := p.Metrics.Get("allocated_cpu_dram_gb"); size > 0 {
		words = append(words, fmt.Sprintf("%g GB", size))
	}
	if p.Dataset != "" {
		words = append(words, path.Base(p.Dataset)) // An imported name lacks its owner.
	}
	return strings.Join(words, ", ")
}
