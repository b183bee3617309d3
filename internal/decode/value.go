package decode

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A value is the text of one JSON value that a scanner has checked. It is
// converted only when asked for. Nil stands for a missing one.
type value []byte

// notANumber is what native makes of Python's bare NaN, Infinity and -Infinity.
const notANumber = "NaN"

func (v value) starts(c byte) bool { return len(v) > 0 && v[0] == c }
func (v value) isText() bool       { return v.starts('"') }
func (v value) isList() bool       { return v.starts('[') }
func (v value) isObject() bool     { return v.starts('{') }

// isBlank is true for the ways of writing no value: null, blank text, and the NaN that pandas puts in every empty cell.
func (v value) isBlank() bool {
	return len(v) == 0 || v[0] == 'n' || v[0] == 'N' || v.isText() && len(bytes.TrimSpace(v.unquoted())) == 0
}

// unquoted returns the content of text, and any other value as it is written.
func (v value) unquoted() []byte {
	if !v.isText() {
		return v
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	var text string
	_ = json.Unmarshal(v, &text) // The scanner has checked it.
	return []byte(text)
}

// text returns the content of text, and "" for any other value.
func (v value) text() string {
	if !v.isText() {
		return ""
	}
	return string(v.unquoted())
}

// number reads a number, or text that spells one. The result may not be finite.
func (v value) number() (float64, bool) {
	if len(v) == 0 || v.isList() || v.isObject() {
		return 0, false
	}
	n, err := strconv.ParseFloat(string(bytes.TrimSpace(v.unquoted())), 64)
	return n, err == nil
}

// thousands is a thousand times more in half of the world.
var thousands = regexp.MustCompile(`^"\s*[1-9]\d{0,2}\.000\s*"$`)

func (v value) whole(limit int64) (int64, bool) {
	n, isNumber := v.number()
	if !isNumber || n != math.Trunc(n) || n < 0 || n > float64(limit) || v.isText() && thousands.Match(v) {
		return 0, false
	}
	return int64(n), true
}

func finite(n float64) bool { return !math.IsNaN(n) && !math.IsInf(n, 0) }

// items returns the elements of a list, and nil for any other value.
func (v value) items() (items []value) {
	if v.isList() {
		(&scanner{data: v}).items(func(item value) { items = append(items, item) })
	}
	return items
}

// A member is a name in an object, as it is written, and its value.
type member struct {
	name  string
	value value
}

// members returns those of an object in order, and nil for any other value.
func (v value) members() (members []member) {
	if v.isObject() {
		(&scanner{data: v}).members(func(name, item value) { members = append(members, member{name.text(), item}) })
	}
	return members
}

// native returns the value as encoding/json would.
func (v value) native() any {
	switch {
	case v == nil, v.starts('n'):
		return nil
	case v.starts('t'), v.starts('f'):
		return v.starts('t')
	case v.isText():
		return v.text()
	case v.isList():
		list := []any{}
		for _, item := range v.items() {
			list = append(list, item.native())
		}
		return list
	case v.isObject():
		object := map[string]any{}
		for _, m := range v.members() {
			object[m.name] = m.value.native()
		}
		return object
	}
	if n, _ := v.number(); finite(n) {
		return n
	}
	return notANumber
}

// String quotes the value briefly, on one line, for a message.
func (v value) String() string {
	const most = 60
	if v == nil {
		return "missing"
	}
	return strings.Join(strings.Fields(fmt.Sprintf("%.*s", most, []byte(v))), " ")
}

func textValue(text string) value {
	encoded, _ := json.Marshal(text) // Text always can be.
	return encoded
}
