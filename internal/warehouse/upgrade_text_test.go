package warehouse

import (
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestAnUpgradeConvertsOnlyTheFilesThatNeedAGuess(t *testing.T) {
	const rows = "[{\"image\": \"é\uFEFF\"}]\n[{\"conc\": 4}]\n"
	in := func(e encoding.Encoding) string {
		encoded, _ := e.NewEncoder().String(rows)
		return encoded
	}
	for name, c := range map[string]struct {
		file    string
		guessed bool
	}{
		"UTF-8":                 {rows, false},
		"UTF-8 with a mark":     {"\uFEFF" + rows, false},
		"UTF-16 with a mark":    {in(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)), false},
		"UTF-16LE":              {in(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)), true},
		"UTF-16BE":              {in(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)), true},
		"UTF-32LE with a mark":  {in(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)), true},
		"UTF-32BE":              {in(utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)), true},
		"files joined by a DOS": {"\uFEFF[{\"image\": \"é\uFEFF\"}]\n\uFEFF[{\"conc\": 4}]\n\x1a", true},
	} {
		if text, guessed := guessText([]byte(c.file)); string(text) != rows || guessed != c.guessed {
			t.Errorf("%s gives %q, guessed %v", name, text, guessed)
		}
	}
}
