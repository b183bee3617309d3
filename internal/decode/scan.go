package decode

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/inferencex/ixw/internal/domain/limits"
)

// A scanner checks JSON and finds where its values end. No library reads what
// Python writes, with its bare NaN and Infinity. A trailing comma is accepted too.
//
// It keeps its first error, after which nothing advances.
type scanner struct {
	data  []byte
	pos   int
	depth int
	err   error
	// storable refuses what does not fit a row: a NUL, or too many values.
	storable bool
	// whole is all the text, of which data is as much as an object may take.
	whole []byte
}

var (
	errEndsEarly = errors.New("the file ends early")
	errNUL       = errors.New("the text holds a NUL character")
)

// A syntaxError is worth telling the line of.
type syntaxError string

func (e syntaxError) Error() string { return string(e) }

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.pos < len(s.data); s.pos++ {
		if c := s.data[s.pos]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (s *scanner) take(c byte) bool {
	if s.err != nil || s.peek() != c {
		return false
	}
	s.pos++
	return true
}

func (s *scanner) unexpected(expected string) {
	if s.pos >= len(s.data) {
		s.fail(errEndsEarly)
	} else {
		s.fail(syntaxError("invalid JSON: expected " + expected + ", " + describeFound(s.data, s.pos)))
	}
}

// value passes over the next value, and returns it.
func (s *scanner) value() value {
	first, start := s.peek(), s.pos
	switch first {
	case '{':
		s.members(func(_, _ value) {})
	case '[':
		s.items(func(value) {})
	case '"':
		s.text()
	default:
		if !s.number() && !s.word() {
			s.unexpected("a value")
		}
	}
	return s.data[start:s.pos]
}

// members passes over an object.
func (s *scanner) members(visit func(name, v value)) {
	s.sequence('}', func() {
		if s.peek() != '"' {
			s.unexpected("a name in double quotes")
			return
		}
		name := s.value()
		if !s.take(':') {
			s.unexpected("a colon")
			return
		}
		read := s.value
		if s.storable && string(name) == `"`+requestRecords+`"` {
			read = s.unlimitedValue
		}
		if v := read(); s.err == nil {
			visit(name, v)
		}
	})
}

// unlimitedValue passes over a value that counts towards no limit but that of nesting.
func (s *scanner) unlimitedValue() value {
	room := len(s.data) - s.pos
	s.data, s.storable = s.whole, false
	v := s.value()
	s.data, s.storable = s.whole[:min(len(s.whole), s.pos+room)], true
	return v
}

// items passes over a list.
func (s *scanner) items(visit func(value)) {
	s.sequence(']', func() {
		if v := s.value(); s.err == nil {
			visit(v)
		}
	})
}

func (s *scanner) sequence(closer byte, element func()) {
	s.pos++
	s.depth++
	s.fail(limits.JSONDepth.Check(s.depth))
	for n := 1; s.err == nil && !s.take(closer); n++ {
		element()
		if s.storable {
			s.fail(limits.JSONValues.Check(n))
		}
		if s.err == nil && !s.take(',') && s.peek() != closer {
			s.unexpected("a comma or " + string(closer))
		}
	}
	s.depth--
}

func (s *scanner) text() {
	for s.pos++; s.pos < len(s.data); s.pos++ {
		switch c := s.data[s.pos]; {
		case c == '"':
			s.pos++
			return
		case c == '\\':
			if s.escape(); s.err != nil {
				return
			}
		case c == 0:
			s.fail(errNUL)
			return
		case c < ' ':
			s.unexpected("a closing quote")
			return
		}
	}
	s.fail(errEndsEarly)
}

// escape leaves pos on the last byte of an escape sequence.
func (s *scanner) escape() {
	rest := s.data[s.pos+1:]
	switch {
	case len(rest) > 0 && bytes.IndexByte([]byte(`"\/bfnrt`), rest[0]) >= 0:
		s.pos++
	case s.storable && bytes.HasPrefix(rest, []byte("u0000")):
		s.fail(errNUL)
	case len(rest) >= 5 && rest[0] == 'u' && len(bytes.TrimLeft(rest[1:5], "0123456789abcdefABCDEF")) == 0:
		s.pos += 5
	default:
		s.unexpected(`an escape such as \n or \\`)
	}
}

// number passes over a number, if one comes next.
func (s *scanner) number() bool {
	const alwaysFinite = 300 // digits
	start := s.pos
	s.skip('-')
	valid := s.skip('0') || s.digits()
	if valid && s.skip('.') {
		valid = s.digits()
	}
	hasExponent := valid && (s.skip('e') || s.skip('E'))
	if hasExponent {
		_ = s.skip('+') || s.skip('-')
		valid = s.digits()
	}
	if !valid {
		s.pos = start
		return false
	}
	if literal := s.data[start:s.pos]; hasExponent || len(literal) > alwaysFinite {
		if _, err := strconv.ParseFloat(string(literal), 64); err != nil {
			s.fail(fmt.Errorf("the number %.40s is out of range", literal))
		}
	}
	return true
}

func (s *scanner) skip(c byte) bool {
	found := s.pos < len(s.data) && s.data[s.pos] == c
	if found {
		s.pos++
	}
	return found
}

func (s *scanner) digits() bool {
	start, end := s.pos, s.pos
	for end < len(s.data) && isDigit(s.data[end]) {
		end++
	}
	s.pos = end
	return end > start
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (s *scanner) word() bool {
	for _, word := range []string{"true", "false", "null", "NaN", "Infinity", "-Infinity"} {
		if bytes.HasPrefix(s.data[s.pos:], []byte(word)) {
			s.pos += len(word)
			return true
		}
	}
	return false
}
