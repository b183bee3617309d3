package decode

import (
	"bytes"
	"io"
)

// requestRecords lists each request of a benchmark. It can be far larger than a row may be, and is never read.
const requestRecords = "request_records"

// WithoutRequestRecords empties each such object or list in a stream of JSON, so that it counts towards no limit.
// All else passes unchanged, valid or not.
func WithoutRequestRecords(json io.Reader) io.Reader { return &recordsFilter{from: json} }

func (v value) withoutRequestRecords() value {
	if !bytes.Contains(v, []byte(requestRecords)) {
		return v
	}
	bare, _ := io.ReadAll(WithoutRequestRecords(bytes.NewReader(v))) // Memory cannot fail.
	return bare
}

type recordsFilter struct {
	from            io.Reader
	inText, escaped bool
	// name is the start of the last text, until anything but a colon follows it.
	name []byte
	// depth counts the open brackets of the records.
	depth int
}

func (f *recordsFilter) Read(into []byte) (kept int, err error) {
	for kept == 0 && err == nil && len(into) > 0 {
		var n int
		n, err = f.from.Read(into)
		for _, c := range into[:n] {
			wasWithin := f.depth > 0
			if f.advance(c); !wasWithin || f.depth == 0 {
				into[kept] = c
				kept++
			}
		}
	}
	return kept, err
}

func (f *recordsFilter) advance(c byte) {
	switch {
	case f.escaped:
		f.escaped = false
	case c == '"':
		if f.inText = !f.inText; f.inText {
			f.name = f.name[:0]
		}
	case f.inText:
		f.escaped = c == '\\'
		if len(f.name) <= len(requestRecords) {
			f.name = append(f.name, c)
		}
	case c == ':', c <= ' ':
	default:
		if (c == '{' || c == '[') && (f.depth > 0 || string(f.name) == requestRecords) {
			f.depth++
		} else if (c == '}' || c == ']') && f.depth > 0 {
			f.depth--
		}
		f.name = f.name[:0]
	}
}
