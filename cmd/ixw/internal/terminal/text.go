// Package terminal writes results as text for a terminal.
package terminal

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/inferencex/ixw/internal/domain"
)

// A Text is a report under construction. Names and descriptions come from
// anyone's pull request, so no control character gets through to the terminal.
type Text struct{ out strings.Builder }

func (t *Text) String() string { return t.out.String() }

// Linef adds one line.
func (t *Text) Linef(format string, args ...any) {
	t.out.WriteString(strings.TrimRight(domain.Plain(fmt.Sprintf(format, args...)), " ") + "\n")
}

// Blank adds an empty line.
func (t *Text) Blank() { t.out.WriteString("\n") }

// Table adds rows in aligned columns, each line after indent.
func (t *Text) Table(indent string, rows [][]string) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		line := indent
		for i, cell := range row {
			line += cell + strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)+2)
		}
		t.Linef("%s", line)
	}
}

// orDash shows an optional value.
func orDash[T any](value *T) string {
	if value == nil {
		return "-"
	}
	return cmp.Or(fmt.Sprint(*value), "-")
}

func shortened(text string, limit int) string {
	text, _, _ = strings.Cut(text, "\n")
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

func shortSHA(sha *string) string { return fmt.Sprintf("%.8s", orDash(sha)) }
