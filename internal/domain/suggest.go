package domain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Near returns up to three of the known names that given may be a slip for, or a part of, nearest first.
func Near(given string, known []string) []string {
	const most, longest = 3, 200
	if given = strings.ToLower(strings.TrimSpace(given)); given == "" || len(given) > longest {
		return nil
	}
	distances := map[string]int{}
	var near []string
	for _, name := range known {
		lower := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(given, lower)
		if _, seen := distances[name]; !seen && (distance <= max(2, len(given)/4) || len(given) >= 3 && strings.Contains(lower, given)) {
			distances[name], near = distance, append(near, name)
		}
	}
	slices.SortFunc(near, func(a, b string) int { return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b)) })
	return near[:min(len(near), most)]
}

// DidYouMean ends a message with suggestions. It is empty when there are none.
func DidYouMean(near []string) string {
	if len(near) == 0 {
		return ""
	}
	return "; did you mean " + strings.Join(near, " or ") + "?"
}
