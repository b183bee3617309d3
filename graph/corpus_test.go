package graph_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/inferencex/ixw/internal/testkit/corpus"
)

// A benchmark of an empty answer would measure nothing.
func TestEveryExampleHasAnAnswerOnTheGeneratedCorpus(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := corpus.Write(dir, 0); err != nil {
		t.Fatal(err)
	}
	s := newSite(t, dir)
	// The nodes of these must hold more than their names.
	details := map[string]string{
		"01-best-hardware.graphql": "*.tputPerGpu",
		"04-history.graphql":       "*.changes.*.kind",
		"05-compare.graphql":       "*.lines.*.typicalPct",
		"07-effects.graphql":       "*.atEqualInteractivity.typicalPct",
		"11-provenance.graphql":    "*.image.digest",
		"12-evals.graphql":         "*.evals.*.score",
		"13-energy.graphql":        "*.stats.min",
		"15-agentic.graphql":       "*.ttft.median",
		"16-power.graphql":         "*.tokensPerSecondPerMegawatt",
		"18-weekly.graphql":        "*.days.*.reading.y",
		"19-output-cost.graphql":   "*.cost.usdPerMillionOutputTokens",
	}
	for _, file := range questions(t) {
		for field, answer := range s.ask(t, readText(t, file)).(J) {
			path := details[filepath.Base(file)]
			found := list(at(at(answer, "nodes"), path))
			if !slices.ContainsFunc(found, func(item any) bool { return item != nil }) {
				t.Errorf("%s: %s has no nodes %s", file, field, path)
			}
		}
	}
}
