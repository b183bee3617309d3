package tracefile

import (
	"bytes"

	"golang.org/x/text/transform"
)

// nonFiniteAsNull turns the NaN and Infinity that Python writes into JSON.
type nonFiniteAsNull struct{ inString, escaped bool }

var nonFiniteWords = [][]byte{[]byte("NaN"), []byte("Infinity"), []byte("-Infinity")}

func (t *nonFiniteAsNull) Reset() { *t = nonFiniteAsNull{} }

func (t *nonFiniteAsNull) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const null = "null"
	for read < len(src) {
		if len(dst)-written < len(null) {
			return written, read, transform.ErrShortDst
		}
		c := src[read]
		switch {
		case t.escaped:
			t.escaped = false
		case c == '"':
			t.inString = !t.inString
		case t.inString:
			t.escaped = c == '\\'
		case c == 'N' || c == 'I' || c == '-':
			if !atEOF && len(src)-read < len("-Infinity") {
				return written, read, transform.ErrShortSrc
			}
			if length := nonFiniteLength(src[read:]); length > 0 {
				read += length
				written += copy(dst[written:], null)
				continue
			}
		}
		dst[written] = c
		written++
		read++
	}
	return written, read, nil
}

func nonFiniteLength(text []byte) int {
	for _, word := range nonFiniteWords {
		if bytes.HasPrefix(text, word) {
			return len(word)
		}
	}
	return 0
}
