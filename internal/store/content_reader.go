package store

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"
)

// A ContentReader reads a stored file, with one block in memory. It serves one goroutine.
//
// A file never changes, so each block is a query of its own, and a slow client holds no connection.
type ContentReader struct {
	ctx      context.Context
	queryRow func(ctx context.Context, sql string, args ...any) pgx.Row
	content  Content

	block     []byte
	firstByte int64
}

// Contents reads stored files: a Store outside any snapshot, and a Snapshot within its own.
type Contents interface {
	ReadContent(ctx context.Context, content Content) *ContentReader
}

// ReadContent must not be used inside a Snapshot, since it needs a connection of its own.
func (s *Store) ReadContent(ctx context.Context, content Content) *ContentReader {
	return &ContentReader{ctx: ctx, queryRow: s.pool.QueryRow, content: content}
}

// ReadContent returns a reader that lasts as long as the snapshot.
func (s *Snapshot) ReadContent(ctx context.Context, content Content) *ContentReader {
	return &ContentReader{ctx: ctx, queryRow: s.tx.QueryRow, content: content}
}

// From returns the file from a byte offset on.
func (r *ContentReader) From(offset int64) io.Reader {
	return io.NewSectionReader(r, offset, r.content.Bytes-offset)
}

// ReadAt implements io.ReaderAt, apart from parallel calls.
func (r *ContentReader) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		if at >= r.content.Bytes {
			return n, io.EOF
		}
		if err := r.seek(at); err != nil {
			return n, err
		}
		n += copy(p[n:], r.block[at-r.firstByte:])
	}
	return n, nil
}

// seek makes the block the one that holds a byte.
func (r *ContentReader) seek(offset int64) error {
	holds := func() bool { return offset >= r.firstByte && offset < r.firstByte+int64(len(r.block)) }
	if holds() {
		return nil
	}
	if err := r.load(offset); err != nil || holds() {
		return err
	}
	return fmt.Errorf("stored file %d lacks the block of byte %d", r.content.ID, offset)
}

// load reads the last block that begins at or before a byte.
func (r *ContentReader) load(offset int64) error {
	var packed []byte
	buffer := r.block[:0]
	r.block = nil
	err := r.queryRow(r.ctx, `
		SELECT first_byte, zstd FROM content_blocks
		WHERE content_id = $1 AND first_byte <= $2 ORDER BY first_byte DESC LIMIT 1`, r.content.ID, offset).Scan(&r.firstByte, &packed)
	if errors.Is(err, pgx.ErrNoRows) {
		return fmt.Errorf("stored file %d was removed while it was being read", r.content.ID)
	}
	if err == nil {
		buffer, err = decompressor().DecodeAll(packed, buffer)
	}
	if err == nil {
		r.block = buffer
	}
	return wrap(err, "reading stored file %d", r.content.ID)
}
