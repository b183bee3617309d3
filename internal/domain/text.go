package domain

import (
	"strings"
	"unicode"
)

// Plain replaces control characters, line breaks among them, by spaces.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
}
