package decode

import (
	"bytes"
	"fmt"
	"regexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\uFEFF"

// asUTF8 drops a byte-order mark and converts UTF-16 and UTF-32, as Windows tools write them.
func asUTF8(data []byte) []byte {
	if wide := wideEncoding(data); wide != nil {
		if converted, err := wide.NewDecoder().Bytes(data); err == nil {
			data = converted
		}
	}
	return bytes.TrimPrefix(data, []byte(byteOrderMark))
}

// wideEncoding needs no byte-order mark: our files begin with ASCII, so their zero bytes tell.
func wideEncoding(data []byte) encoding.Encoding {
	if len(data) < 4 {
		return nil
	}
	switch start := string(data[:2]); {
	case start != "\x00\x00" && data[2] == 0 && data[3] == 0:
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case start == "\x00\x00" && data[3] != 0:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case start == "\xFF\xFE", data[0] != 0 && data[1] == 0 && data[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case start == "\xFE\xFF", data[0] == 0 && data[1] != 0 && data[2] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

var escapedNUL = regexp.MustCompile(`\\\\|\\u0000`) // An escaped backslash matches too, so that what follows it does not.

// mendText replaces the NULs and invalid UTF-8 of a JSON file with U+FFFD. It is
// for files that hold anyone's free text, which must not cost the run.
func mendText(data []byte) []byte {
	data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	if !bytes.Contains(data, []byte(`\u0000`)) {
		return data
	}
	return escapedNUL.ReplaceAllFunc(data, func(escape []byte) []byte { return bytes.Replace(escape, []byte("0000"), []byte("FFFD"), 1) })
}

// likelyCauses explain what stands in the place of JSON.
var likelyCauses = []struct {
	found *regexp.Regexp
	cause string
}{
	{regexp.MustCompile(`^(//|/\*|#)`), "JSON has no comments"},
	{regexp.MustCompile(`^('|True|False|None)`), "this is how Python prints a value: write it with json.dump"},
	{regexp.MustCompile(`^[“”„]`), "JSON needs straight quotes"},
	{regexp.MustCompile(`^<`), "this is HTML or XML, perhaps an error page saved by a download"},
	{regexp.MustCompile(`^PK\x03\x04`), "this is a zip: give it the ending .zip"},
	{regexp.MustCompile(`^\x1f`), "this is compressed with gzip: unpack it first"},
	{regexp.MustCompile(`^version https://git`), "this is a Git LFS pointer: run git lfs pull"},
	{regexp.MustCompile(`\x00.\x00|^\p{Han}{4}`), "the file seems to mix two encodings, as after PowerShell's >>"},
}

// describeFound quotes the text at pos for a message, with its likely cause.
func describeFound(data []byte, pos int) string {
	found := data[pos:min(len(data), pos+20)]
	description := fmt.Sprintf("found %q", found)
	if pos >= 2 && isDigit(data[pos-2]) && data[pos-1] == ',' && isDigit(data[pos]) {
		return description + " (a number cannot hold a comma)"
	}
	for _, likely := range likelyCauses {
		if likely.found.Match(found) {
			return description + " (" + likely.cause + ")"
		}
	}
	return description
}
