package replies

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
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
	encoding string // in which it is sent
	etag     string // empty if the reply is not to be kept
	body     body
	// leaveRoom is set on a reply that takes room at the gate.
	leaveRoom func()
}

func newReply(recorded *recorder, from *origin) (*reply, error) {
	content, err := recorded.finish()
	if err != nil {
		return nil, fmt.Errorf("recording the reply: %w", err)
	}
	r := &reply{origin: from, status: recorded.status, header: recorded.header.Clone(), encoding: content.encoding, body: content}
	r.header.Del("Content-Length")
	r.header.Del("Content-Encoding")
	// net/http measures a short body itself, and a ninth header would make it grow two maps for each request.
	if content.size >= 2000 {
		r.header.Set("Content-Length", strconv.FormatInt(content.size, 10))
	}
	if r.encoding != "" {
		r.header.Set("Content-Encoding", r.encoding)
	}
	if r.status != http.StatusOK || r.header.Get("Cache-Control") == "no-store" {
		r.header.Set("Cache-Control", "no-store")
		return r, nil
	}
	// A hash of the bytes, so a client's copy stays valid across writes that do not concern it.
	r.etag = fmt.Sprintf(`"%x"`, content.sum[:16])
	setValidation(r.header, r.etag)
	return r, nil
}

// setValidation lets clients keep a reply, if they ask each time whether it still holds.
func setValidation(header http.Header, etag string) {
	header.Set("ETag", etag)
	header.Set("Cache-Control", "public, max-age=0, must-revalidate")
	if !slices.Contains(header.Values("Vary"), "Accept-Encoding") {
		header.Add("Vary", "Accept-Encoding")
	}
}

// readableIn returns the reply itself if a client can read it, and else one that is decompressed as it is sent.
func (r *reply) readableIn(encoding string) *reply {
	if r.encoding == encoding || r.encoding == "" {
		return r
	}
	plain := &reply{status: r.status, header: r.header.Clone(), body: r.body}
	plain.header.Del("Content-Length")
	plain.header.Del("Content-Encoding")
	if r.etag != "" {
		plain.etag = fmt.Sprintf(`"%x-plain"`, r.body.sum[:16])
		setValidation(plain.header, plain.etag)
	}
	return plain
}

// release frees what a reply holds beside memory. One in the cache holds nothing.
func (r *reply) release() {
	if r == nil {
		return
	}
	if r.body.file != nil {
		_ = r.body.file.Close() // It is only read.
	}
	if r.leaveRoom != nil {
		r.leaveRoom()
	}
}

func (r *reply) send(w http.ResponseWriter, request *http.Request) error {
	maps.Copy(w.Header(), r.header)
	if r.etag != "" && matches(request.Header["If-None-Match"], r.etag) {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	w.WriteHeader(r.status)
	switch {
	case r.encoding != r.body.encoding:
		return decompress(w, r.body.reader(), r.body.encoding)
	case r.body.file != nil:
		_, err := io.Copy(w, r.body.reader())
		return err
	}
	_, _ = w.Write(r.body.bytes) // A client that has gone is nothing to report.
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
