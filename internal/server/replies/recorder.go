package replies

import (
	"bytes"
	"io"
	"net/http"
	"sync"
)

// blockBytes is what is compressed at a time. Blocks are cut at fixed places,
// so that equal content gets equal bytes and ETags however it was written.
const blockBytes = 128 << 10

// A recorder compresses what a handler writes while the handler goes on, so a
// large reply is never held whole, and takes two cores where they are free.
type recorder struct {
	header   http.Header
	status   int
	encoding string

	filling *block
	// These are nil until the first write.
	full chan *block
	done chan error
	body *bytes.Buffer
}

type block struct {
	bytes [blockBytes]byte
	used  int
}

const (
	// blocksAhead lets neither side wait for the other to wake.
	blocksAhead = 4
	// maxRecycled keeps a rare, huge reply from staying in memory.
	maxRecycled = 2 << 20
)

var (
	blocks = sync.Pool{New: func() any { return new(block) }}
	bodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

func newRecorder(header http.Header, encoding string) *recorder {
	return &recorder{header: header, status: http.StatusOK, encoding: encoding}
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }

func (r *recorder) Write(p []byte) (int, error) {
	if r.full == nil {
		r.start()
	}
	for rest := p; len(rest) > 0; {
		if r.filling == nil {
			r.filling, _ = blocks.Get().(*block)
			r.filling.used = 0
		}
		n := copy(r.filling.bytes[r.filling.used:], rest)
		if rest, r.filling.used = rest[n:], r.filling.used+n; r.filling.used == blockBytes {
			r.handOver()
		}
	}
	return len(p), nil
}

func (r *recorder) handOver() {
	if r.filling != nil {
		r.full <- r.filling
		r.filling = nil
	}
}

func (r *recorder) start() {
	if r.status != http.StatusOK {
		r.encoding = ""
	}
	r.body, _ = bodies.Get().(*bytes.Buffer)
	r.full, r.done = make(chan *block, blocksAhead), make(chan error, 1)
	go func() { r.done <- compress(r.body, r.encoding, r.takeBlocks) }()
}

// takeBlocks takes every block, even after a failure, so that the handler never waits in vain.
func (r *recorder) takeBlocks(w io.Writer) (err error) {
	for b := range r.full {
		if err == nil {
			_, err = w.Write(b.bytes[:b.used])
		}
		blocks.Put(b)
	}
	return err
}

// finish returns the body, with no spare capacity, since the cache counts lengths.
func (r *recorder) finish() ([]byte, error) {
	if r.full == nil {
		r.start()
	}
	r.handOver()
	close(r.full)
	err := <-r.done
	body := bytes.Clone(r.body.Bytes())
	if r.full = nil; r.body.Cap() <= maxRecycled {
		r.body.Reset()
		bodies.Put(r.body)
	}
	return body, err
}

// discard ends a recorder that may not have been finished.
func (r *recorder) discard() {
	if r != nil && r.full != nil {
		_, _ = r.finish()
	}
}
