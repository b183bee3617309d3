package replies

import (
	"bytes"
	"cmp"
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

// compress takes every block, even after a failure, so that their sender never waits in vain.
func compress(out *bytes.Buffer, full <-chan *block, m method) (err error) {
	pool := compressors[m.encoding]
	if m.rows {
		pool = rowCompressors[m.encoding]
	}
	var w io.Writer = out
	if pool != nil {
		c, _ := pool.Get().(compressor)
		c.Reset(out)
		defer func() {
			if err = cmp.Or(err, c.Close()); err == nil && m.encoding == "gzip" {
				clear(out.Bytes()[4:8]) // the header's time, which would change the ETag
			}
			c.Reset(io.Discard)
			pool.Put(c)
		}()
		w = c
	}
	for b := range full {
		if err == nil {
			_, err = w.Write(b.bytes[:b.used])
		}
		blocks.Put(b)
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
