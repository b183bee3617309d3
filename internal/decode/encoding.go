package decode

import (
	"bytes"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// textDecoder reads UTF-8, or the UTF-16 that a byte-order mark announces, as Windows tools write it.
func textDecoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Text returns a file as UTF-8, without a byte-order mark.
func Text(file io.Reader) io.Reader { return transform.NewReader(file, textDecoder()) }

func asUTF8(data []byte) []byte {
	text, _, _ := transform.Bytes(textDecoder(), data) // What cannot be decoded becomes U+FFFD.
	return text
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
	{regexp.MustCompile(`\x00|^\x{FEFF}|^\p{Han}{4}`), "save the whole file as UTF-8"},
}

// describeFound quotes the text at pos for a message, with its likely cause.
func describeFound(data []byte, pos int) string {
	return fmt.Sprintf("found %q", foundAt(data, pos)) + likelyCause(data, pos)
}

func foundAt(data []byte, pos int) []byte { return data[pos:min(len(data), pos+20)] }

// likelyCause is in brackets, or empty.
func likelyCause(data []byte, pos int) string {
	if pos >= 2 && pos < len(data) && isDigit(data[pos-2]) && data[pos-1] == ',' && isDigit(data[pos]) {
		return " (a number cannot hold a comma)"
	}
	for _, likely := range likelyCauses {
		if likely.found.Match(foundAt(data, pos)) {
			return " (" + likely.cause + ")"
		}
	}
	return ""
}
