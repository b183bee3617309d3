package decode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inferencex/ixw/internal/domain/limits"
)

// An object is a JSON object whose values can be found by name. Nil is an empty one.
type object struct {
	*layout
	raw      value
	values   []value
	parser   *parser
	children map[string]*object // those that have been asked for
}

// A layout is the names of an object, in order. The rows of a file have only a
// few layouts, so whatever depends on names alone is worked out once for each.
type layout struct {
	names   []string       // in plain spelling
	index   map[string]int // of each name's first place
	repeats []int          // the places of names that came before
	metrics []int          // the places of what may be metrics, sorted by name
	// metricNames is the list that the last point of this layout had, for the next to share.
	metricNames []string
}

var plainSeparators = strings.NewReplacer("-", "_", " ", "_")

// plainName makes " Spec-Decoding" the same field as "spec_decoding", where it would else pass for an absent one.
func plainName(name string) string {
	return plainSeparators.Replace(strings.ToLower(strings.TrimSpace(name)))
}

func newLayout(members []member) *layout {
	l := &layout{names: make([]string, len(members)), index: make(map[string]int, len(members))}
	for i, m := range members {
		name := plainName(m.name)
		l.names[i] = name
		if _, repeated := l.index[name]; repeated {
			l.repeats = append(l.repeats, i)
			continue
		}
		if l.index[name] = i; !notMetrics[name] {
			l.metrics = append(l.metrics, i)
		}
	}
	slices.SortFunc(l.metrics, func(a, b int) int { return strings.Compare(l.names[a], l.names[b]) })
	return l
}

// written returns a value as it stands, even a blank one.
func (o *object) written(name string) value {
	if o != nil {
		if i, found := o.index[name]; found {
			return o.values[i]
		}
	}
	return nil
}

// child returns the object under a name, or nil.
func (o *object) child(name string) (*object, error) {
	v := o.written(name)
	if !v.isObject() {
		return nil, nil
	}
	if known := o.children[name]; known != nil {
		return known, nil
	}
	child, _, err := o.parser.object(v)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if o.children == nil {
		o.children = map[string]*object{}
	}
	o.children[name] = child
	return child, nil
}

// A parser reads objects, and remembers their layouts. The zero value is ready to use.
type parser struct {
	layouts map[string]*layout // by their names as written, joined
	names   []byte             // scratch space, as is values
	values  []value
}

var errNotUTF8 = errors.New("the text is not valid UTF-8: save the file as UTF-8")

// object reads the object that data starts with. It also returns how far it got.
func (p *parser) object(data []byte) (*object, int, error) {
	p.names, p.values = p.names[:0], p.values[:0]
	raw, err := scan(data, func(s *scanner) {
		if s.peek() != '{' {
			v := s.value()
			s.fail(fmt.Errorf("expected a JSON object, found %s", strings.ToValidUTF8(v.String(), "?")))
			return
		}
		s.members(func(name, v value) { p.names, p.values = append(p.names, name...), append(p.values, v) })
	})
	if err != nil {
		return nil, len(raw), err
	}
	o := &object{layout: p.layoutOf(raw), raw: raw, values: slices.Clone(p.values), parser: p}
	for _, i := range o.repeats {
		if first := o.written(o.names[i]); !bytes.Equal(first, o.values[i]) {
			return nil, 0, fmt.Errorf("%.60s is given twice, as %s and as %s", o.names[i], first, o.values[i])
		}
	}
	return o, len(raw), nil
}

func (p *parser) layoutOf(raw value) *layout {
	const remembered = 1 << 16 // names, in all layouts
	l := p.layouts[string(p.names)]
	if l == nil {
		if p.layouts == nil || len(p.layouts)*len(p.values) > remembered {
			p.layouts = map[string]*layout{}
		}
		l = newLayout(raw.members())
		p.layouts[string(p.names)] = l
	}
	return l
}

// scan lets pass go over the value that data starts with, and returns the text that it covered.
func scan(data []byte, pass func(*scanner)) (value, error) {
	s := scanner{data: data[:min(len(data), int(limits.JSONObject.Max))], storable: true, whole: data}
	pass(&s)
	raw := data[:s.pos]
	switch {
	case errors.Is(s.err, errEndsEarly) && len(s.data) < len(data):
		return raw, limits.JSONObject.Err()
	case s.err == nil && !utf8.Valid(raw):
		return raw, errNotUTF8
	}
	return raw, s.err
}

// parseValue reads a file that holds one JSON value.
func parseValue(data []byte) (value, error) {
	rest := skipSeparators(data)
	if len(rest) == 0 {
		return nil, errEmptyFile
	}
	v, err := scan(rest, func(s *scanner) { s.value() })
	if rest = rest[len(v):]; err == nil {
		if rest = skipSeparators(rest); len(rest) == 0 {
			return v, nil
		}
		err = syntaxError("invalid JSON: expected the end of the file, " + describeFound(rest, 0))
	}
	return nil, (&lineCounter{data: data}).locate(err, rest)
}

// parseJSON is json.Unmarshal for what Python writes, and for text that Postgres can store.
func parseJSON(data []byte, into any) error {
	v, err := parseValue(data)
	if err != nil {
		return err
	}
	if !json.Valid(v) {
		v, _ = json.Marshal(v.native()) // It holds nothing but finite numbers and text.
	}
	err = json.Unmarshal(v, into)
	if wrong, isType := errors.AsType[*json.UnmarshalTypeError](err); isType {
		return errors.New(strings.TrimPrefix(fmt.Sprintf("%s: unexpected %.40s", wrong.Field, wrong.Value), ": "))
	}
	return err
}

// Line reads a line of JSON Lines that holds anyone's free text, as encoding/json would. A NaN becomes that text.
func Line(line []byte) (map[string]any, error) {
	s := scanner{data: line}
	v := s.value()
	if s.peek(); s.pos < len(line) {
		s.unexpected("the end of the line")
	}
	if s.err != nil {
		return nil, fmt.Errorf("not a JSON object: %w", s.err)
	}
	object, isObject := v.native().(map[string]any)
	if !isObject {
		return nil, errors.New("not a JSON object")
	}
	return object, nil
}
