package pages

import (
	"fmt"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/review"
)

// verdictOrder is how urgently a reader should hear of each.
var verdictOrder = []analysis.Verdict{analysis.Regressed, analysis.Mixed, analysis.Improved, analysis.Unchanged, analysis.Inconclusive,
	analysis.NoOverlap, analysis.NotComparable, analysis.NotJudged, review.NoBaseline}

type verdictCount struct {
	Verdict analysis.Verdict
	Count   int
}

func tally[T any](items []T, verdictOf func(T) analysis.Verdict) (counts []verdictCount) {
	for _, verdict := range verdictOrder {
		if n := countIf(items, func(item T) bool { return verdictOf(item) == verdict }); n > 0 {
			counts = append(counts, verdictCount{verdict, n})
		}
	}
	return counts
}

func describe(counts []verdictCount, opening string) string {
	parts := make([]string, len(counts))
	for i, c := range counts {
		words := strings.ToLower(badgeOf(c.Verdict).Text)
		if strings.HasPrefix(words, "no ") {
			words = "with " + words
		}
		parts[i] = fmt.Sprint(c.Count, " ", words)
	}
	return opening + ": " + strings.Join(parts, ", ") + "."
}
