package decode

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain/limits"
)

// fields reads loosely typed values from one JSON object, by their plain names.
// It remembers the first failure, so that a decoder can read straight through and check once.
type fields struct {
	own *object
	// given holds values from elsewhere, which take the place of the object's own.
	given map[string]value
	err   error
}

// parseFields reads a file that holds one object, alone or as a list of one.
func parseFields(data []byte) (*fields, error) {
	v, err := parseValue(data)
	if err != nil {
		return nil, err
	}
	if items := v.items(); len(items) == 1 {
		v = items[0]
	}
	f := new(parser).fields(v)
	return f, f.err
}

// fields reads a value that must be an object. Any other gives empty fields that have failed.
func (p *parser) fields(v value) *fields {
	o, _, err := p.object(v)
	return &fields{own: o, err: err}
}

func (f *fields) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *fields) failf(format string, args ...any) {
	if f.err == nil {
		f.err = fmt.Errorf(format, args...)
	}
}

// written follows a path of names.
func (f *fields) written(path ...string) value {
	last := len(path) - 1
	if v, isGiven := f.given[path[0]]; isGiven && last == 0 {
		return v
	}
	return f.object(path[:last]...).written(path[last])
}

// get is written, but treats a blank value as missing.
func (f *fields) get(path ...string) value {
	if v := f.written(path...); !v.isBlank() {
		return v
	}
	return nil
}

func (f *fields) has(key string) bool { return f.get(key) != nil }

// object returns the object at a path, or nil.
func (f *fields) object(path ...string) *object {
	o := f.own
	for _, name := range path {
		child, err := o.child(name)
		f.fail(err)
		o = child
	}
	return o
}

func (f *fields) text(path ...string) string {
	v := f.get(path...)
	if v == nil {
		return ""
	}
	if v.isText() {
		text := bytes.TrimSpace(v.unquoted())
		if err := limits.Text.Check(len(text)); err != nil {
			f.failf("%s is %w", strings.Join(path, "."), err)
			return ""
		}
		return string(text)
	}
	if n, isNumber := v.number(); isNumber && finite(n) {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	f.failf("%s is %s, expected text", strings.Join(path, "."), v)
	return ""
}

func (f *fields) lower(key string) string { return strings.ToLower(f.text(key)) }

// texts reads a list of strings, or one string as a list.
func (f *fields) texts(key string) []string {
	v := f.get(key)
	values := v.items()
	if v != nil && !v.isList() {
		values = []value{v}
	}
	texts := make([]string, 0, len(values))
	for _, item := range values {
		if item.isText() {
			texts = append(texts, item.text())
		} else { // YAML makes an object of a line with a colon.
			texts = append(texts, string(canonical(item.native())))
		}
	}
	return texts
}

// count reads a whole number that is not negative.
func (f *fields) count(key string, missing int) int {
	v := f.get(key)
	if v == nil {
		return missing
	}
	n, isWhole := v.whole(limits.MaxCount)
	if !isWhole {
		f.failf("%s is %s, expected a whole number from 0 to %d, with no separators", key, v, limits.MaxCount)
	}
	return int(n)
}

// flag reads a boolean, and reports whether the row states one.
func (f *fields) flag(key string) (on, stated bool) {
	v := f.get(key)
	if v == nil {
		return false, false
	}
	word := v.word()
	if on, stated = flagWords[word]; !stated && !meansNone(word) {
		f.failf("%s is %s, expected true or false", key, v)
	}
	return on, stated
}

var flagWords = map[string]bool{
	"true": true, "yes": true, "on": true, "1": true, "1.0": true,
	"false": false, "no": false, "off": false, "0": false, "0.0": false,
}

// word returns a value's text, trimmed and in lower case.
func (v value) word() string { return strings.ToLower(string(bytes.TrimSpace(v.unquoted()))) }

// meansNone reports whether a word in lower case is how some program prints a missing value.
func meansNone(word string) bool {
	return word == "none" || word == "null" || word == "nan" || word == "n/a"
}
