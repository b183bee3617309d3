package replies

import (
	"bufio"
	"bytes"
	"errors"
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
	// rows is set by ExpectRows.
	rows bool

	// These are nil until the first write.
	buffers *recorderBuffers
	pipe    *io.PipeWriter
	done    chan error
}

type recorderBuffers struct {
	in    *bufio.Writer
	block [blockBytes]byte
	out   bytes.Buffer
}

// maxRecycled keeps a rare, huge reply from staying in memory.
const maxRecycled = 2 << 20

var buffers = sync.Pool{New: func() any { return &recorderBuffers{in: bufio.NewWriterSize(nil, blockBytes)} }}

func newRecorder(header http.Header, encoding string) *recorder {
	return &recorder{header: header, status: http.StatusOK, encoding: encoding}
}

// ExpectRows says, before the first write, that a reply is JSON rows which
// repeat their keys and differ in long numbers. It is then compressed faster.
func ExpectRows(w http.ResponseWriter) {
	if r, found := w.(*recorder); found {
		r.rows = true
	}
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }

func (r *recorder) Write(p []byte) (int, error) {
	if r.buffers == nil {
		r.start()
	}
	return r.buffers.in.Write(p)
}

func (r *recorder) start() {
	if r.status != http.StatusOK {
		r.encoding = ""
	}
	reader, writer := io.Pipe()
	b, _ := buffers.Get().(*recorderBuffers)
	b.in.Reset(writer)
	r.buffers, r.pipe, r.done = b, writer, make(chan error, 1)
	go func() {
		err := compress(&b.out, reader, b.block[:], method{r.encoding, r.rows})
		reader.CloseWithError(err)
		r.done <- err
	}()
}

// finish returns the body, with no spare capacity, since the cache counts lengths.
func (r *recorder) finish() ([]byte, error) {
	if r.buffers == nil {
		r.start()
	}
	b := r.buffers
	err := errors.Join(b.in.Flush(), r.pipe.Close(), <-r.done)
	body := bytes.Clone(b.out.Bytes())
	if r.buffers = nil; b.out.Cap() <= maxRecycled {
		b.out.Reset()
		buffers.Put(b)
	}
	return body, err
}

// discard ends a recorder that may not have been finished.
func (r *recorder) discard() {
	if r != nil && r.buffers != nil {
		_, _ = r.finish()
	}
}
