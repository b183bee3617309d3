package replies

import (
	"context"
	"io"
	"net/http"
	"sync"
)

const (
	// blockBytes is what is compressed at a time. Blocks are cut at fixed places,
	// so that equal content gets equal bytes and ETags however it was written.
	blockBytes = 128 << 10
	// blocksAhead lets neither side wait for the other to wake.
	blocksAhead = 4
)

// A recorder compresses what a handler writes while the handler goes on, so a
// large reply is never held whole, and takes two cores where they are free.
type recorder struct {
	ctx      context.Context // Once it ends, writes fail.
	header   http.Header
	status   int
	encoding string

	filling *block
	// These are nil until the first write.
	full chan *block
	done chan error
	body *bodyWriter
}

type block struct {
	bytes [blockBytes]byte
	used  int
}

var blocks = sync.Pool{New: func() any { return new(block) }}

func newRecorder(ctx context.Context, header http.Header, encoding string) *recorder {
	return &recorder{ctx: ctx, header: header, status: http.StatusOK, encoding: encoding}
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }

func (r *recorder) Write(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	if r.full == nil {
		r.start()
	}
	for rest := p; len(rest) > 0; {
		if r.filling == nil {
			r.filling, _ = blocks.Get().(*block)
			r.filling.used = 0
		}
		n := copy(r.filling.bytes[r.filling.used:], rest)
		rest = rest[n:]
		r.filling.used += n
		if r.filling.used == blockBytes {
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
	r.body = newBodyWriter(r.encoding)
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

func (r *recorder) finish() (body, error) {
	if r.full == nil {
		r.start()
	}
	r.handOver()
	close(r.full)
	err := <-r.done
	r.full = nil
	if err == nil {
		err = r.ctx.Err() // The handler may have taken no notice of a failed write.
	}
	return r.body.finish(err)
}

// discard ends a recorder that may not have been finished.
func (r *recorder) discard() {
	if r == nil || r.full == nil {
		return
	}
	if b, _ := r.finish(); b.file != nil {
		_ = b.file.Close()
	}
}
