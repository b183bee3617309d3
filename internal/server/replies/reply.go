package replies

import (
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
	*origin
	status   int
	header   http.Header
	encoding string
	etag     string // empty if the reply is not to be kept
	body     []byte
}

func newReply(recorded *recorder, from *origin) (*reply, error) {
	body, err := recorded.finish()
	if err != nil {
		return nil, fmt.Errorf("compressing the reply: %w", err)
	}
	encoding := recorded.encoding
	r := &reply{origin: from, status: recorded.status, header: recorded.header.Clone(), encoding: encoding, body: body}
	// net/http measures a short body itself, and a ninth header would make it grow two maps for each request.
	if r.header.Del("Content-Length"); len(body) >= 2000 {
		r.header.Set("Content-Length", strconv.Itoa(len(body)))
	}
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
	recorded := newRecorder(r.header, encoding)
	defer recorded.discard()
	if err := decompress(recorded, r.body, r.encoding); err != nil {
		return nil, fmt.Errorf("decompressing a cached reply: %w", err)
	}
	return newReply(recorded, r.origin)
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
