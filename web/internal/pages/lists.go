package pages

import (
	"cmp"
	"slices"
	"strings"
)

// groupBy keeps the order of first appearance.
func groupBy[T any](items []T, keyOf func(T) string) (groups [][]T) {
	places := map[string]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, seen := places[key]; !seen {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], item)
	}
	return groups
}

// distinct returns the items' keys, sorted.
func distinct[T any](items []T, keyOf func(T) string) (keys []string) {
	for _, item := range items {
		keys = append(keys, keyOf(item))
	}
	slices.SortFunc(keys, compareNaturally)
	return slices.Compact(keys)
}

// compareNaturally puts "8" before "16". Texts that open with no number come first, by their letters.
func compareNaturally(a, b string) int {
	digits := func(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }
	return cmp.Or(cmp.Compare(digits(a), digits(b)), cmp.Compare(a, b))
}

func countIf[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

// valueOf returns what an optional field holds, or the zero value.
func valueOf[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}
