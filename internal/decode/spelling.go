package decode

import (
	"path"
	"slices"
	"strings"
)

// fixedNames are understood only as they stand.
var fixedNames = []string{ReuseBundle, EvalMetaFile, reuseArtifact, reuseFile, changelogArtifact, "changelog_metadata.json", statsArtifact, "run_stats.json",
	"thresholds.yaml", "thresholds.yml", "thresholds.json", "runners.yaml", "perf-changelog.yaml"}

// UsualName returns the name of a file or artifact as the producer spells it: without stray
// spaces and, where the name means something, without capitals or the " (1)" of a second download.
func UsualName(name string) string {
	name = strings.TrimSpace(name)
	lower, ext := strings.ToLower(name), path.Ext(name)
	if first := withoutCopyNumber(lower); IsReserved(first) || slices.Contains(fixedNames, first) {
		return first
	}
	if HomeArtifact(lower) != "" || lower == "results_bmk" || lower == "eval_results_all" {
		return lower
	}
	if strings.EqualFold(ext, ".yaml") || strings.EqualFold(ext, ".yml") {
		return strings.TrimSuffix(name, ext) + strings.ToLower(ext)
	}
	for _, prefixes := range [][]string{sidePrefixes, resultPrefixes, {"eval_"}} {
		for _, prefix := range prefixes {
			if len(name) >= len(prefix) && strings.EqualFold(name[:len(prefix)], prefix) {
				return prefix + name[len(prefix):]
			}
		}
	}
	return name
}

func withoutCopyNumber(name string) string {
	ext := path.Ext(name)
	stem, closed := strings.CutSuffix(strings.TrimSuffix(name, ext), ")")
	stem, opened := strings.CutSuffix(strings.TrimRight(stem, "0123456789"), "(")
	if !opened || !closed {
		return name
	}
	return strings.TrimSpace(stem) + ext
}
