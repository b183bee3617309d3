package replies

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"os"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/inferencex/ixw/internal/spool"
)

const (
	// maxInMemory is the size above which a body is in a temporary file.
	maxInMemory = 16 << 20
	// maxRecycled keeps a rare, huge buffer from staying in memory.
	maxRecycled = 2 << 20
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// A body is a reply's encoded content.
type body struct {
	bytes    []byte   // with no spare capacity, since the cache counts lengths
	file     *os.File // in their place
	size     int64
	encoding string
	sum      []byte
}

func (b body) reader() io.Reader {
	if b.file != nil {
		return io.NewSectionReader(b.file, 0, b.size)
	}
	return bytes.NewReader(b.bytes)
}

// A bodyWriter collects a body in memory, and moves it to a file once it is too large.
type bodyWriter struct {
	encoding string
	hash     hash.Hash
	buffer   *bytes.Buffer
	file     *os.File
	zipper   *gzip.Writer // Plain text would take five times the disk.
	out      io.Writer    // one of these three
}

func newBodyWriter(encoding string) *bodyWriter {
	buffer, _ := buffers.Get().(*bytes.Buffer)
	return &bodyWriter{encoding: encoding, hash: sha256.New(), buffer: buffer, out: buffer}
}

func (w *bodyWriter) Write(p []byte) (int, error) {
	if w.file == nil && w.buffer.Len()+len(p) > maxInMemory {
		if err := w.spill(); err != nil {
			return 0, err
		}
	}
	w.hash.Write(p)
	return w.out.Write(p)
}

func (w *bodyWriter) spill() (err error) {
	w.file, err = spool.New()
	if err != nil {
		return err
	}
	w.out = w.file
	if w.encoding == "" {
		w.zipper, _ = gzip.NewWriterLevel(w.file, gzip.BestSpeed)
		w.out, w.encoding = w.zipper, "gzip"
	}
	_, err = w.buffer.WriteTo(w.out)
	w.buffer = nil
	return err
}

// finish takes the failure of the writing, if any. The caller must close the body's file.
func (w *bodyWriter) finish(failure error) (b body, err error) {
	b = body{file: w.file, encoding: w.encoding, sum: w.hash.Sum(nil)}
	if w.file == nil {
		b.bytes, b.size = bytes.Clone(w.buffer.Bytes()), int64(w.buffer.Len())
		if w.buffer.Cap() <= maxRecycled {
			w.buffer.Reset()
			buffers.Put(w.buffer)
		}
		return b, failure
	}
	if w.zipper != nil {
		failure = errors.Join(failure, w.zipper.Close())
	}
	b.size, err = w.file.Seek(0, io.SeekCurrent)
	if failure != nil || err != nil {
		return body{}, errors.Join(failure, err, w.file.Close())
	}
	return b, nil
}
