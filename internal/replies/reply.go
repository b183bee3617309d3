package replies

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"

	"github.com/inferencex/ixw/internal/domain"
)

// A reply is ready to send. It is shared between requests and never changes.
type reply struct {
	version int64
	status  int
	header  http.Header
	etag    string
	body    []byte
}

func newReply(recorded *recorder, encoding string, version int64) (*reply, error) {
	r := &reply{version: version, status: recorded.status, body: recorded.Bytes(), header: http.Header{}}
	r.header.Set("Content-Type", recorded.header.Get("Content-Type"))
	r.header.Set("Cache-Control", "no-store")
	if r.status == http.StatusOK {
		var err error
		if r.body, err = encode(r.body, encoding); err != nil {
			return nil, err
		}
		// A hash of the bytes sent, so a client's copy stays valid across writes that do not concern it.
		sum := sha256.Sum256(r.body)
		r.etag = fmt.Sprintf(`"%x"`, sum[:16])
		r.header.Set("ETag", r.etag)
		r.header.Set("Cache-Control", "public, max-age=0, must-revalidate")
		r.header.Set("Vary", "Accept-Encoding")
		if encoding != "" {
			r.header.Set("Content-Encoding", encoding)
		}
	}
	r.header.Set("Content-Length", strconv.Itoa(len(r.body)))
	return r, nil
}

func (r *reply) send(w http.ResponseWriter, request *http.Request) error {
	maps.Copy(w.Header(), r.header)
	if r.etag != "" && matches(request.Header.Values("If-None-Match"), r.etag) {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // A client that has gone is nothing to report.
	return nil
}

// matches compares weakly, since proxies weaken the tags that they pass on.
func matches(conditions []string, etag string) bool {
	for _, condition := range conditions {
		for tag := range strings.SplitSeq(condition, ",") {
			if tag = strings.TrimPrefix(strings.TrimSpace(tag), "W/"); tag == etag || tag == "*" {
				return true
			}
		}
	}
	return false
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
	compressed := bytes.NewBuffer(make([]byte, 0, len(body)/4))
	w.Reset(compressed)
	_, err := w.Write(body)
	err = errors.Join(err, w.Close())
	w.Reset(io.Discard)
	return bytes.Clone(compressed.Bytes()), err
}

// SetRetryAfter marks the reply to a failed fetch as not to be kept, and says when to ask again if err knows.
func SetRetryAfter(header http.Header, err error) {
	header.Set("Cache-Control", "no-store")
	if limit, found := errors.AsType[*domain.UpstreamError](err); found && !limit.RetryAt.IsZero() {
		header.Set("Retry-After", strconv.Itoa(int(max(time.Until(limit.RetryAt), 0)/time.Second)+1))
	}
}
