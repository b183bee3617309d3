package decode

import (
	"bytes"
	"errors"
	"fmt"
)

var (
	errEmptyFile = errors.New("the file is empty")
	errCutShort  = errors.New("the file ends early: this row and any after it are missing")
)

// A splitter reads a file's rows in turn: the elements of its lists, or its
// top-level objects. A bad row costs only itself.
type splitter struct {
	parser *parser
	rest   []byte
	lines  lineCounter
	lists  int // how many are open
	// isList turns true at a list, or with the first of several top-level objects.
	isList bool
}

func newSplitter(p *parser, data []byte) *splitter {
	return &splitter{parser: p, rest: data, lines: lineCounter{data: data}}
}

// more moves to the next row, and reports whether there is one or one is missing.
func (s *splitter) more() bool {
	for s.rest = skipSeparators(s.rest); len(s.rest) > 0; s.rest = skipSeparators(s.rest[1:]) {
		switch {
		case s.rest[0] == '[':
			s.lists, s.isList = s.lists+1, true
		case s.rest[0] == ']' && s.lists > 0:
			s.lists--
		default:
			return true
		}
	}
	return s.lists > 0
}

// next returns a row, or the reason why it cannot be read.
func (s *splitter) next() (row *object, err error) {
	var length int
	start := s.rest
	if s.lists == 0 && start[0] != '{' {
		s.rest = fromNextRow(start)
		err = s.lines.locate(syntaxError("not JSON: expected an object or an array, "+describeFound(start, 0)), start)
	} else if row, length, err = s.parser.object(start); err == nil {
		s.rest = start[length:]
	} else {
		err = s.skipBadRow(s.lines.locate(err, start[length:]))
	}
	if next := value(skipSeparators(s.rest)); next.isObject() || next.isList() {
		s.isList = true
	}
	return row, err
}

func (s *splitter) skipBadRow(cause error) error {
	if length := valueLength(s.rest, s.lists == 0); length > 0 {
		s.rest = s.rest[length:]
		return cause
	}
	s.rest, s.lists = nil, 0
	if errors.Is(cause, errEndsEarly) {
		return errCutShort
	}
	return fmt.Errorf("%w; the row never ends, so any after it are missing too", cause)
}

// fromNextRow skips to the next line that opens an object or a list.
func fromNextRow(data []byte) []byte {
	for i := 1; i < len(data); i++ {
		if data[i-1] == '\n' && (data[i] == '{' || data[i] == '[') {
			return data[i:]
		}
	}
	return nil
}

func skipSeparators(data []byte) []byte { return bytes.TrimLeft(data, ", \t\r\n") }

// valueLength guesses where a damaged value ends, by its brackets. It returns 0
// if it does not end. In JSON Lines, a line that opens an object ends it too.
func valueLength(data []byte, inLines bool) int {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = endOfText(data, i)
		case '{', '[':
			if inLines && i > 0 && data[i-1] == '\n' && data[i] == '{' {
				return i
			}
			depth++
		case '}', ']':
			if depth == 0 {
				return max(i, 1)
			}
			if depth--; depth == 0 {
				return i + 1
			}
		case ',':
			if depth == 0 {
				return i
			}
		}
	}
	return 0
}

// endOfText returns the index of the quote that closes the text opened at start, or of the end of its line.
func endOfText(data []byte, start int) int {
	i := start + 1
	for ; i < len(data) && data[i] != '"' && data[i] != '\n'; i++ {
		if data[i] == '\\' {
			i++
		}
	}
	return i
}

// A lineCounter finds the lines of places in a file. It counts from the last
// place, so that a file full of errors is still read in linear time.
type lineCounter struct {
	data          []byte
	pos, newlines int
}

// locate adds to a syntax error the line on which rest, a tail of the file, begins.
func (c *lineCounter) locate(err error, rest []byte) error {
	if _, isSyntax := errors.AsType[syntaxError](err); !isSyntax {
		return err
	}
	pos := len(c.data) - len(rest)
	if pos >= c.pos {
		c.newlines += bytes.Count(c.data[c.pos:pos], []byte("\n"))
	} else {
		c.newlines -= bytes.Count(c.data[pos:c.pos], []byte("\n"))
	}
	c.pos = pos
	return fmt.Errorf("%w, on line %d", err, c.newlines+1)
}
