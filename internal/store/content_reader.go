package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
)

// A ContentReader reads a stored file, with one block in memory. It serves one goroutine.
//
// A file never changes, so each block is a query of its own, and a slow client holds no connection.
type ContentReader struct {
	ctx     context.Context
	store   *Store
	content Content

	block                []byte
	firstByte, firstChar int64
}

// ReadContent must not be used inside a Snapshot, since it needs a connection of its own.
func (s *Store) ReadContent(ctx context.Context, content Content) *ContentReader {
	return &ContentReader{ctx: ctx, store: s, content: content}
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

// EachPiece passes on the characters from first up to end, in pieces that cut through none.
func (r *ContentReader) EachPiece(first, end int64, use func([]byte) error) error {
	endByte, err := r.offsetOfChar(end)
	if err != nil {
		return err
	}
	at, err := r.offsetOfChar(first)
	for err == nil && at < endByte {
		if err = r.seek(at); err == nil {
			piece := r.block[at-r.firstByte : min(endByte-r.firstByte, int64(len(r.block)))]
			at, err = at+int64(len(piece)), use(piece)
		}
	}
	return err
}

// seek makes the block the one that holds a byte.
func (r *ContentReader) seek(offset int64) error {
	holds := func() bool { return offset >= r.firstByte && offset < r.firstByte+int64(len(r.block)) }
	if holds() {
		return nil
	}
	if err := r.load("first_byte", offset); err != nil || holds() {
		return err
	}
	return fmt.Errorf("stored file %d lacks the block of byte %d", r.content.ID, offset)
}

// offsetOfChar returns the byte at which a character begins, or past the last one the file's size.
func (r *ContentReader) offsetOfChar(char int64) (int64, error) {
	if char >= r.content.Chars {
		return r.content.Bytes, nil
	}
	if r.content.Chars == r.content.Bytes {
		return char, nil
	}
	if err := r.load("first_char", char); err != nil {
		return 0, err
	}
	offset := 0
	for range char - r.firstChar {
		_, size := utf8.DecodeRune(r.block[offset:])
		offset += size
	}
	if offset == len(r.block) {
		return 0, fmt.Errorf("stored file %d lacks the block of character %d", r.content.ID, char)
	}
	return r.firstByte + int64(offset), nil
}

// load reads the block that holds a position, counted as the column counts.
func (r *ContentReader) load(column string, position int64) error {
	var packed []byte
	buffer := r.block[:0]
	r.block = nil
	err := r.store.pool.QueryRow(r.ctx, `
		SELECT first_byte, first_char, zstd FROM content_blocks
		WHERE content_id = $1 AND `+column+` <= $2 ORDER BY `+column+` DESC LIMIT 1`, r.content.ID, position).Scan(&r.firstByte, &r.firstChar, &packed)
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
