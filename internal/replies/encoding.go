package replies

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/andybalholm/brotli/flate"
	"github.com/andybalholm/brotli/matchfinder"
	"github.com/klauspost/compress/gzip"
)

var encodings = []string{"", "gzip", "br"}

// negotiate returns "br", "gzip" or "" for none. The highest weight wins, and br on a tie.
func negotiate(acceptEncoding string) string {
	br, gz, identity, others := -1.0, -1.0, 0.0, 0.0
	for offer := range strings.SplitSeq(acceptEncoding, ",") {
		name, parameter, _ := strings.Cut(strings.ToLower(offer), ";")
		weight := 1.0
		if text, found := strings.CutPrefix(strings.TrimSpace(parameter), "q="); found {
			weight, _ = strconv.ParseFloat(text, 64)
		}
		switch strings.TrimSpace(name) {
		case "br":
			br = weight
		case "gzip", "x-gzip":
			gz = weight
		case "identity":
			identity = weight
		case "*":
			others = weight
		}
	}
	if br < 0 {
		br = others
	}
	if gz < 0 {
		gz = others
	}
	switch {
	case br > 0 && br >= gz && br >= identity:
		return "br"
	case gz > 0 && gz >= identity:
		return "gzip"
	}
	return ""
}

type compressor interface {
	io.WriteCloser
	Reset(io.Writer)
}

// A method is an encoding, and whether the reply is rows.
type method struct {
	encoding string
	rows     bool
}

// Low levels: replies are mostly digits, which harder work barely shrinks, and the first caller waits for it.
var (
	compressors = map[string]*sync.Pool{
		"gzip": {New: func() any { w, _ := gzip.NewWriterLevel(nil, 2); return w }},
		"br":   {New: func() any { return brotli.NewWriterV2(nil, 1) }},
	}
	rowCompressors = map[string]*sync.Pool{
		"gzip": {New: func() any { return &matchfinder.Writer{MatchFinder: &rowMatcher{}, Encoder: flate.NewGZIPEncoder()} }},
		"br":   {New: func() any { return &matchfinder.Writer{MatchFinder: &rowMatcher{}, Encoder: &brotli.Encoder{}} }},
	}
)

// compress reads in to its end, one block at a time.
func compress(out *bytes.Buffer, in io.Reader, block []byte, m method) error {
	pool := compressors[m.encoding]
	if m.rows {
		pool = rowCompressors[m.encoding]
	}
	if pool == nil {
		_, err := out.ReadFrom(in)
		return err
	}
	w, _ := pool.Get().(compressor)
	defer pool.Put(w)
	w.Reset(out)
	defer w.Reset(io.Discard)
	for n := len(block); n == len(block); {
		if n, _ = io.ReadFull(in, block); n == 0 { // A pipe fails only by ending.
			break
		}
		if _, err := w.Write(block[:n]); err != nil {
			return err
		}
	}
	err := w.Close()
	if m.encoding == "gzip" && err == nil {
		clear(out.Bytes()[4:8]) // the header's time, which would change the ETag
	}
	return err
}

func decompress(out io.Writer, body []byte, encoding string) (err error) {
	var reader io.Reader = bytes.NewReader(body)
	switch encoding {
	case "br":
		reader = brotli.NewReader(reader)
	case "gzip":
		if reader, err = gzip.NewReader(reader); err != nil {
			return err
		}
	}
	_, err = io.Copy(out, reader)
	return err
}
