package replies

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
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

// Low levels: replies are mostly digits, which harder work barely shrinks, and the first caller waits for it.
var compressors = map[string]*sync.Pool{
	"gzip": {New: func() any { w, _ := gzip.NewWriterLevel(nil, 2); return w }},
	"br":   {New: func() any { return brotli.NewWriterLevel(nil, 1) }},
}

// encode returns a slice with no spare capacity, since the cache counts lengths.
func encode(body []byte, encoding string) ([]byte, error) {
	pool := compressors[encoding]
	if pool == nil {
		return bytes.Clone(body), nil
	}
	w, _ := pool.Get().(compressor)
	defer pool.Put(w)
	compressed := newBuffer()
	defer recycle(compressed)
	w.Reset(compressed)
	_, err := w.Write(body)
	err = errors.Join(err, w.Close())
	w.Reset(io.Discard)
	return bytes.Clone(compressed.Bytes()), err
}

func decompress(body []byte, encoding string, into *bytes.Buffer) (err error) {
	var reader io.Reader = bytes.NewReader(body)
	switch encoding {
	case "br":
		reader = brotli.NewReader(reader)
	case "gzip":
		if reader, err = gzip.NewReader(reader); err != nil {
			return err
		}
	}
	_, err = into.ReadFrom(reader)
	return err
}

// maxRecycled keeps a rare, huge reply from staying in memory.
const maxRecycled = 8 << 20

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func newBuffer() *bytes.Buffer {
	buffer, _ := buffers.Get().(*bytes.Buffer)
	return buffer
}

func recycle(buffer *bytes.Buffer) {
	if buffer.Cap() <= maxRecycled {
		buffer.Reset()
		buffers.Put(buffer)
	}
}
