// Package tracefile reads the files of an agentic replay's trace as streams:
// the producer's requests and server metrics, and what the incumbent derived from them.
package tracefile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/transform"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
)

const readBytes = 64 << 10

// lenient spares the decoder from remembering every name of an object.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// open returns the text of a file that is plain or gzipped.
func open(file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(file, readBytes)
	var text io.Reader = buffered
	magic, _ := buffered.Peek(2) // A failure comes again with the first read.
	if bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		text = unzipped
	}
	text = &boundedReader{from: text, limit: limits.TraceUnpacked}
	return decode.Text(text), nil
}

// A boundedReader fails past a limit. With used, the limit is on what has been read and not yet used.
type boundedReader struct {
	from  io.Reader
	limit limits.Limit
	read  int64
	used  func() int64
}

func (b *boundedReader) Read(p []byte) (int, error) {
	counted := b.read
	if b.used != nil {
		counted -= b.used()
	}
	if counted > b.limit.Max {
		return 0, b.limit.Err()
	}
	n, err := b.from.Read(p)
	b.read += int64(n)
	return n, err
}

// readJSON passes a file of one JSON value to read. Any failure is a domain.ErrInvalid.
func readJSON(file io.Reader, limit limits.Limit, read func(*jsontext.Decoder) error) error {
	text, err := open(file)
	if err != nil {
		return invalid(err)
	}
	text = transform.NewReader(&boundedReader{from: text, limit: limit}, &nonFiniteAsNull{})
	bounded := &boundedReader{from: text, limit: limits.TraceValue}
	decoder := jsontext.NewDecoder(bounded, lenient)
	bounded.used = decoder.InputOffset
	if err := read(decoder); err != nil {
		return invalid(err)
	}
	// Reading to the end also checks a gzipped file's sum.
	switch _, err := decoder.ReadToken(); {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return invalid(err)
	}
	return domain.Invalidf("it has more than one JSON value")
}

func invalid(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return domain.Invalidf("it was cut short")
	}
	return domain.Invalidf("%.300s", err)
}

// eachMember calls read with the decoder before each member's value. A null has no members.
func eachMember(d *jsontext.Decoder, read func(name string) error) error {
	return eachIn(d, '{', '}', func() error {
		name, err := d.ReadToken()
		if err != nil {
			return err
		}
		return read(name.String())
	})
}

// eachElement is eachMember for an array.
func eachElement(d *jsontext.Decoder, read func() error) error { return eachIn(d, '[', ']', read) }

func eachIn(d *jsontext.Decoder, opening, closing jsontext.Kind, read func() error) error {
	first, err := d.ReadToken()
	if err != nil || first.Kind() == 'n' {
		return err
	}
	if first.Kind() != opening {
		return domain.Invalidf("expected %s at byte %d", opening, d.InputOffset())
	}
	for d.PeekKind() != closing {
		if err := read(); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

// number returns nil for anything but a number of a size that no sum or ratio overflows.
func number(value jsontext.Value) *float64 {
	if value.Kind() != '0' {
		return nil
	}
	n, err := strconv.ParseFloat(string(value), 64)
	if err != nil || math.Abs(n) > limits.MaxMetric {
		return nil
	}
	if math.Abs(n) < limits.MinMetric {
		n = 0
	}
	return &n
}

// whole keeps every digit of a time in nanoseconds, which a double cannot. No difference of two overflows.
func whole(value jsontext.Value) *int64 {
	const most = 1 << 62
	rough := number(value)
	if rough == nil || math.Abs(*rough) >= most {
		return nil
	}
	n, err := strconv.ParseInt(string(value), 10, 64)
	if err != nil {
		n = int64(math.Round(*rough))
	}
	return &n
}

// text returns a string, or a number as it is written.
func text(value jsontext.Value) string {
	switch value.Kind() {
	case '"':
		unquoted, _ := jsontext.AppendUnquote(nil, value) // It mends what is not UTF-8.
		return string(unquoted)
	case '0':
		return string(value)
	}
	return ""
}
