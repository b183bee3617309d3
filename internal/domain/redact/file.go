package redact

import (
	"io"
	"unicode/utf8"
)

const (
	pieceBytes = 128 << 10
	// marginBytes is read on each side of a piece, and is more than any secret with the words that mark it.
	marginBytes = 4 << 10
)

// A File masks a large text piece by piece. A piece is the same whichever was
// read before it, and cuts through no character. It serves one goroutine.
type File struct {
	raw  io.ReaderAt
	size int64

	window      []byte
	windowStart int64
	masked      []byte
}

// NewFile returns the masked form of a text of size bytes.
func NewFile(raw io.ReaderAt, size int64) *File { return &File{raw: raw, size: size} }

// Pieces returns how many there are.
func (f *File) Pieces() int { return int((f.size + pieceBytes - 1) / pieceBytes) }

// Piece returns one, which is valid until the next call.
func (f *File) Piece(i int) ([]byte, error) {
	start := int64(i) * pieceBytes
	end := min(start+pieceBytes, f.size)
	if err := f.load(max(start-marginBytes, 0), min(end+marginBytes, f.size)); err != nil {
		return nil, err
	}
	f.masked = appendMasked(f.masked[:0], f.window, secretsIn(f.window), f.boundary(start), f.boundary(end))
	return f.masked, nil
}

// load keeps what the window already has, so that reading from front to back never steps back in the raw text.
func (f *File) load(start, end int64) error {
	if f.window == nil {
		f.window = make([]byte, 0, min(f.size, pieceBytes+2*marginBytes))
	}
	kept := 0
	if start >= f.windowStart && start < f.windowStart+int64(len(f.window)) {
		kept = copy(f.window, f.window[start-f.windowStart:])
	}
	f.window, f.windowStart = f.window[:end-start], start
	missing := f.window[min(kept, len(f.window)):]
	if n, err := f.raw.ReadAt(missing, start+int64(kept)); n < len(missing) {
		f.window = f.window[:0]
		return err
	}
	return nil
}

// boundary returns the place in the window of the first character that begins at or after an offset.
func (f *File) boundary(offset int64) int {
	at := int(offset - f.windowStart)
	last := min(at+utf8.UTFMax-1, len(f.window))
	for offset > 0 && at < last && !utf8.RuneStart(f.window[at]) {
		at++
	}
	return at
}
