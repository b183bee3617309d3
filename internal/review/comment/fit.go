package comment

import "strings"

const (
	// shownItems is how much of a list stands outside a fold.
	shownItems = 10
	// trimmings is room for a fold's tags and for the sentence that ends a cut list, its link aside.
	trimmings = 250
)

// fit returns as many of the first items as room allows, set as text.
func fit[T any](items []T, room int, set func(*T) string) (texts []string) {
	for i := range items {
		text := set(&items[i])
		if room -= len(text); room < 0 {
			break
		}
		texts = append(texts, text)
	}
	return texts
}

// within returns the room that is left for a list's items.
func (w *writer) within(room int) int { return room - trimmings - len(w.rest) }

// leftOut tells of the end of a list that did not fit.
func (w *writer) leftOut(n int) string {
	if n == 0 {
		return ""
	}
	return w.say("%d more would not fit.%s\n\n", "篇幅所限，另有 %d 项未列出。%s\n\n", n, w.rest)
}

// list sets items as bullets within room, the later ones folded.
func list[T any](w *writer, items []T, room int, set func(*T) string) string {
	if len(items) == 0 {
		return ""
	}
	bullets := fit(items, w.within(room), func(item *T) string { return "- " + set(item) + "\n" })
	shown := min(len(bullets), shownItems)
	text := strings.Join(bullets[:shown], "") + "\n"
	if more := bullets[shown:]; len(more) > 0 {
		text += folded(w.say("%d more", "另外 %d 项", len(more)), strings.Join(more, ""))
	}
	return text + w.leftOut(len(items)-len(bullets))
}
