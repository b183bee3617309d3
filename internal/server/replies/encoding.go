package replies

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
)

var encodings = []string{"", "gzip", "br"}

func encodingFor(request *http.Request) string {
	return negotiate(request.Header.Get("Accept-Encoding"))
}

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
	"br":   {New: func() any { return brotli.NewWriterV2(nil, 1) }},
}

// compress sends what write writes to out, in an encoding.
func compress(out io.Writer, encoding string, write func(io.Writer) error) error {
	pool := compressors[encoding]
	if pool == nil {
		return write(out)
	}
	w, _ := pool.Get().(compressor)
	defer pool.Put(w)
	w.Reset(out)
	defer w.Reset(io.Discard)
	if zipper, isGzip := w.(*gzip.Writer); isGzip {
		zipper.ModTime = time.Unix(0, 0) // which means no time
	}
	if err := write(w); err != nil {
		return err
	}
	return w.Close()
}

func decompress(out io.Writer, reader io.Reader, encoding string) (err error) {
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
