package replies

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// A reply is ready to send. It is shared between requests and never changes.
type reply struct {
	version  int64
	status   int
	header   http.Header
	encoding string
	etag     string // empty if the reply is not to be kept
	body     []byte
}

// A recorder keeps what a handler writes.
type recorder struct {
	*bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }

// newReply copies what it needs of recorded.
func newReply(recorded *recorder, encoding string, version int64) (*reply, error) {
	if recorded.status != http.StatusOK {
		encoding = ""
	}
	body, err := encode(recorded.Bytes(), encoding)
	if err != nil {
		return nil, fmt.Errorf("compressing the reply: %w", err)
	}
	r := &reply{version: version, status: recorded.status, header: recorded.header.Clone(), encoding: encoding, body: body}
	r.header.Set("Content-Length", strconv.Itoa(len(body)))
	if r.header.Del("Content-Encoding"); encoding != "" {
		r.header.Set("Content-Encoding", encoding)
	}
	if r.status != http.StatusOK || r.header.Get("Cache-Control") == "no-store" {
		r.header.Set("Cache-Control", "no-store")
		return r, nil
	}
	// A hash of the bytes sent, so a client's copy stays valid across writes that do not concern it.
	sum := sha256.Sum256(body)
	r.etag = fmt.Sprintf(`"%x"`, sum[:16])
	r.header.Set("ETag", r.etag)
	r.header.Set("Cache-Control", "public, max-age=0, must-revalidate")
	r.header.Set("Vary", "Accept-Encoding")
	return r, nil
}

// recoded returns the same reply in another encoding.
func (r *reply) recoded(encoding string) (*reply, error) {
	recorded := &recorder{newBuffer(), r.header, r.status}
	defer recycle(recorded.Buffer)
	if err := decompress(r.body, r.encoding, recorded.Buffer); err != nil {
		return nil, fmt.Errorf("decompressing a cached reply: %w", err)
	}
	return newReply(recorded, encoding, r.version)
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

// SetRetryAfter marks the reply to a failed fetch as not to be kept, and says when to ask again if err knows.
func SetRetryAfter(header http.Header, err error) {
	header.Set("Cache-Control", "no-store")
	if limit, found := errors.AsType[*domain.UpstreamError](err); found && !limit.RetryAt.IsZero() {
		header.Set("Retry-After", strconv.Itoa(int(max(time.Until(limit.RetryAt), 0)/time.Second)+1))
	}
}
