package decode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

var (
	errEmptyFile = errors.New("the file is empty")
	errCutShort  = errors.New("the file ends early: this row and any after it are missing")
)

// asUTF8 drops a byte-order mark and converts UTF-16, as Windows tools write it.
func asUTF8(data []byte) []byte {
	if bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF}) {
		if converted, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data); err == nil {
			return converted
		}
	}
	return bytes.TrimPrefix(data, []byte("\xEF\xBB\xBF"))
}

// splitRows cuts a file into the elements of its array, or into its top-level
// values, without parsing them. Each is parsed alone, so that one bad row
// costs only itself. An error concerns the place after the rows returned.
func splitRows(data []byte) (rows [][]byte, isList bool, err error) {
	rest := skipSeparators(data)
	if len(rest) == 0 {
		return nil, false, errEmptyFile
	}
	inArray := false
	for ; len(rest) > 0; rest = skipSeparators(rest) {
		switch {
		case rest[0] == '[' && !inArray:
			inArray, isList, rest = true, true, rest[1:]
		case rest[0] == ']' && inArray:
			inArray, rest = false, rest[1:]
		case rest[0] != '{' && !inArray:
			return rows, isList, fmt.Errorf("not JSON: expected an object or an array, found %q", rest[:min(len(rest), 20)])
		default:
			n := valueLength(rest)
			if n == 0 {
				return rows, isList, errCutShort
			}
			rows, rest = append(rows, rest[:n]), rest[n:]
		}
	}
	if inArray {
		return rows, isList, errCutShort
	}
	return rows, isList || len(rows) > 1, nil
}

func skipSeparators(data []byte) []byte { return bytes.TrimLeft(data, ", \t\r\n") }

// valueLength returns the length of the value that data starts with, or 0 if it does not end.
func valueLength(data []byte) int {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = endOfString(data, i)
		case '{', '[':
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

// endOfString returns the index of the quote that closes the string opened at start.
func endOfString(data []byte, start int) int {
	i := start + 1
	for ; i < len(data) && data[i] != '"'; i++ {
		if data[i] == '\\' {
			i++
		}
	}
	return i
}

// parseJSON is json.Unmarshal for what Python writes, and for text that Postgres can store.
func parseJSON(data []byte, into any) error {
	switch {
	case !utf8.Valid(data):
		return errors.New("the text is not valid UTF-8")
	case hasEscapedNUL(data):
		return errors.New("the text holds a NUL character")
	}
	err := json.Unmarshal(data, into)
	if _, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		err = json.Unmarshal(quoteNonFinite(data), into)
	}
	if wrong, isType := errors.AsType[*json.UnmarshalTypeError](err); isType {
		if wrong.Field == "" {
			return fmt.Errorf("unexpected %.40s", wrong.Value)
		}
		return fmt.Errorf("%s: unexpected %.40s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return fmt.Errorf("invalid JSON: %w", err)
	}
	return nil
}

func hasEscapedNUL(data []byte) bool {
	nul := []byte(`\u0000`)
	return bytes.Contains(data, nul) && bytes.Contains(bytes.ReplaceAll(data, []byte(`\\`), nil), nul)
}

// notANumber stands in parsed rows for Python's bare NaN, Infinity and -Infinity.
const notANumber = "NaN"

func quoteNonFinite(data []byte) []byte {
	var out []byte
	copied := 0
	for i := 0; i < len(data); i++ {
		if data[i] == '"' {
			i = endOfString(data, i)
			continue
		}
		for _, word := range []string{"NaN", "Infinity", "-Infinity"} {
			if bytes.HasPrefix(data[i:], []byte(word)) {
				out = append(append(out, data[copied:i]...), `"`+notANumber+`"`...)
				copied = i + len(word)
				i = copied - 1
				break
			}
		}
	}
	return append(out, data[copied:]...)
}
