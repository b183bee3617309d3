package mcp

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxBytes bounds text and structured content together, as they are sent. The hints and notices take up to 3 kB more.
	maxBytes = 26_000
	// innerBytes bounds a list within an item, so that any item fits into an answer of its own.
	innerBytes = maxBytes / 2
)

// An entry is the same facts twice, since some clients show a model only the text, and others only the structured content.
type entry struct {
	text  string
	facts object
}

func (e *entry) add(format string, args ...any) { e.text += fmt.Sprintf(format, args...) }

func (e *entry) set(pairs ...any) { e.facts = append(e.facts, pairs...) }

func (e *entry) size() int { return len(encode(e.text)) + len(encode(e.facts)) }

// An answer is a verdict, then lists of what it rests on, then how to ask for more.
type answer struct {
	entry
	paging
	room int // in bytes
	next []string
}

// answer begins one with its verdict, which the facts must hold too.
func (c call) answer(verdict string, facts ...any) *answer {
	return &answer{entry: entry{text: verdict, facts: facts}, paging: c.paging, room: maxBytes}
}

func (a *answer) suggest(format string, args ...any) {
	a.next = append(a.next, fmt.Sprintf(format, args...))
}

// fit presents as many of the first items as room allows. Each text comes after a line break and the indent.
func fit[T any](items []T, room int, indent string, present func(T) entry) (text string, facts []object) {
	facts = []object{}
	for _, item := range items {
		e := present(item)
		e.text = "\n" + indent + e.text
		room -= e.size()
		if room < 0 {
			break
		}
		text += e.text
		facts = append(facts, e.facts)
	}
	return text, facts
}

// nest adds a list within an item.
func nest[T any](e *entry, name string, items []T, present func(T) entry) {
	if len(items) == 0 {
		return
	}
	text, facts := fit(items, innerBytes-e.size(), "  ", present)
	e.text += text
	e.set(name, facts)
	if left := len(items) - len(facts); left > 0 {
		e.add("\n  %d more %s do not fit; graphql has them all.", left, name)
		e.set(name+"_left_out", left)
	}
}

// list adds as much of a list as fits into its share of bytes, and says how to get the rest. It reports whether it added all.
func list[T any](a *answer, name, title string, items []T, share int, present func(T) entry) (whole bool) {
	room := a.room - a.size()
	switch a.part {
	case "":
		room = min(room, share)
	case name:
	default:
		return false
	}
	first := min(a.offset, len(items))
	text, facts := fit(items[first:], room, "- ", present)
	end := first + len(facts)
	a.set(name, facts)
	if len(facts) < len(items) {
		title += fmt.Sprintf(" (%d of %d, from offset %d)", len(facts), len(items), a.offset)
		a.set(name+"_total", len(items))
	}
	if len(items) > 0 {
		a.add("\n\n%s:%s", title, text)
	}
	switch {
	case end == len(items):
	case len(a.parts) == 0:
		a.suggest("Only %d of these %s fit. Call again with limit %[1]d, to get a cursor for the rest.", end, name)
	case len(a.parts) == 1:
		a.suggest("For the other %s, call again with offset %d.", name, end)
	default:
		a.suggest("For the other %s, call again with part %[1]q and offset %d.", name, end)
	}
	return end == len(items)
}

// listPage is list for one page of a longer list. Its cursor is given only if that skips nothing.
func listPage[T any](a *answer, name, title string, items []T, cursor string, present func(T) entry) {
	if list(a, name, title, items, maxBytes, present) && cursor != "" {
		a.set("next_cursor", cursor)
		a.suggest("For more %s, call again with cursor %q.", name, cursor)
	}
}

func (a *answer) result() *sdk.CallToolResult {
	if len(a.next) > 0 {
		a.add("\n\nNext:\n- %s", strings.Join(a.next, "\n- "))
	}
	if strings.Contains(a.text, dataOpens) {
		a.add("\n\n%s", dataNotice)
		a.set("notice", factsNotice)
	}
	a.set("next", a.next)
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: a.text}}, StructuredContent: a.facts}
}

// An object is names and values in turn, and keeps their order in JSON.
// It leaves out nulls and empty texts, cuts long texts, and rounds numbers.
type object []any

// MarshalJSON implements json.Marshaler.
func (o object) MarshalJSON() ([]byte, error) {
	var members []string
	for i := 0; i < len(o); i += 2 {
		value, err := json.Marshal(shortened(o[i+1]))
		if err != nil {
			return nil, err
		}
		if text := string(value); text != "null" && text != `""` {
			members = append(members, encode(o[i])+":"+text)
		}
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func shortened(value any) any {
	switch value := value.(type) {
	case *string:
		if value != nil {
			return shortened(*value)
		}
	case *float64:
		if value != nil {
			return shortened(*value)
		}
	case string:
		return clip(value, longestText)
	case float64:
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 6, 64), 64)
		return rounded
	}
	return value
}

// encode panics on what JSON cannot hold, as the other presenters do. The caller is told of an internal error.
func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
