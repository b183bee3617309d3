package store

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/spool"
)

// blockBytes is small enough for a range to be cheap, and large enough to compress nearly as well as the whole.
const blockBytes = 256 << 10

// A Content is a stored file.
type Content struct {
	ID           int64
	SHA256       []byte
	Bytes, Chars int64
}

// A PackedContent is a file compressed in blocks, waiting on disk to be stored. It must be closed.
type PackedContent struct {
	Content
	// Samples indexes a file of samples.
	Samples []domain.SampleEntry
	// GPUUse sums up a file of GPU readings.
	GPUUse domain.GPUUse
	// Facts are those of a log, a launch command or GPU readings.
	Facts domain.FileFacts
	// Trace is what has just been derived from a file of a trace.
	Trace *PackedTrace

	spool  *os.File
	blocks []packedBlock
	// expired marks a file of which only the derived parts are left.
	expired bool
}

type packedBlock struct {
	firstByte, firstChar int64
	packedBytes          int
}

// PackContent reads a file to its end. It needs no database, so a slow source holds no connection.
func PackContent(file io.Reader) (*PackedContent, error) {
	out, err := spool.New()
	if err != nil {
		return nil, err
	}
	p, hash := &PackedContent{spool: out}, sha256.New()
	blocks := bufio.NewScanner(file)
	blocks.Buffer(make([]byte, blockBytes), blockBytes)
	blocks.Split(splitBlocks)
	var packed []byte
	for err == nil && blocks.Scan() {
		block := blocks.Bytes()
		packed = compressor().EncodeAll(block, packed[:0])
		p.blocks = append(p.blocks, packedBlock{p.Bytes, p.Chars, len(packed)})
		p.Bytes, p.Chars = p.Bytes+int64(len(block)), p.Chars+int64(utf8.RuneCount(block))
		hash.Write(block)
		_, err = out.Write(packed)
	}
	if err = errors.Join(err, blocks.Err()); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.SHA256 = hash.Sum(nil)
	return p, nil
}

// splitBlocks never cuts through a character.
func splitBlocks(data []byte, atEOF bool) (int, []byte, error) {
	switch {
	case len(data) == 0, len(data) < blockBytes && !atEOF:
		return 0, nil, nil
	case len(data) < blockBytes:
		return len(data), data, nil
	}
	for end := len(data) - 1; end > len(data)-utf8.UTFMax; end-- {
		if !utf8.FullRune(data[end:]) {
			return end, data[:end], nil
		}
	}
	return len(data), data, nil
}

// WriteTo writes the file as it was read.
func (p *PackedContent) WriteTo(w io.Writer) (written int64, err error) {
	packed := io.NewSectionReader(p.spool, 0, 1<<62)
	buffer := make([]byte, 2*blockBytes)
	var block []byte
	for _, b := range p.blocks {
		if _, err := io.ReadFull(packed, buffer[:b.packedBytes]); err != nil {
			return written, err
		}
		block, err = decompressor().DecodeAll(buffer[:b.packedBytes], block[:0])
		if err != nil {
			return written, err
		}
		n, err := w.Write(block)
		written += int64(n)
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// Close frees the disk space, that of Trace too.
func (p *PackedContent) Close() error {
	err := p.spool.Close()
	if p.Trace != nil {
		err = errors.Join(err, p.Trace.Close())
	}
	return err
}

// save stores the file unless it is there already, and reports whether it did.
func (p *PackedContent) save(ctx context.Context, tx pgx.Tx, kind domain.AttachmentKind) (stored bool, err error) {
	// The update locks the row, so that savers of one file, and retention, take turns.
	var kept bool
	err = tx.QueryRow(ctx, `
		INSERT INTO contents (kind, sha256, bytes, chars) VALUES ($1, $2, $3, $4)
		ON CONFLICT (sha256, kind) DO UPDATE SET stored_at = now() RETURNING id, kept`, kind, p.SHA256, p.Bytes, p.Chars).Scan(&p.ID, &kept)
	if err != nil || kept {
		return false, err
	}
	if p.expired {
		return false, p.saveDerived(ctx, tx)
	}
	packed, buffer := io.NewSectionReader(p.spool, 0, 1<<62), make([]byte, 2*blockBytes)
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"content_blocks"}, columnsOf(`content_id, first_byte, first_char, zstd`),
		pgx.CopyFromSlice(len(p.blocks), func(i int) ([]any, error) {
			b := p.blocks[i]
			_, err := io.ReadFull(packed, buffer[:b.packedBytes])
			return []any{p.ID, b.firstByte, b.firstChar, buffer[:b.packedBytes]}, err
		}))
	if err == nil {
		_, err = tx.Exec(ctx, `UPDATE contents SET kept = true WHERE id = $1`, p.ID)
	}
	if err == nil {
		err = p.saveDerived(ctx, tx)
	}
	return true, err
}

func (p *PackedContent) saveDerived(ctx context.Context, tx pgx.Tx) (err error) {
	if p.GPUUse.Seen > 0 {
		_, err = tx.Exec(ctx, upsertGPUUse, p.ID, p.GPUUse.Seen, p.GPUUse.Busy, p.GPUUse.Idle)
	}
	if err == nil && (p.Facts.Arguments.Options != "" || p.Facts.GPULoad != nil) {
		err = saveFacts(ctx, tx, p.ID, p.Facts)
	}
	if err == nil && len(p.Samples) > 0 {
		err = p.saveSamples(ctx, tx)
	}
	return err
}

// expires is the condition that retention applies to a row of contents.
const expires = `kind NOT IN ('command', 'trace_detail')`

// ExpireAttachments removes the files last stored before a time, and returns how many.
// What was attached to what, the verdicts of samples, launch commands and arguments, and all that was derived from traces stay.
func (s *Store) ExpireAttachments(ctx context.Context, before time.Time) (total int, err error) {
	for removed := -1; removed != 0 && err == nil; total += removed {
		err = s.writeAttachments(ctx, func(tx pgx.Tx) (bool, error) {
			removed = 0
			err := tx.QueryRow(ctx, `
				WITH expired AS (
					UPDATE contents SET kept = false
					WHERE id IN (SELECT id FROM contents WHERE kept AND stored_at < $1 AND `+expires+` LIMIT 100 FOR UPDATE SKIP LOCKED)
					RETURNING id),
				emptied AS (DELETE FROM content_blocks WHERE content_id IN (SELECT id FROM expired))
				SELECT count(*) FROM expired`, before).Scan(&removed)
			return removed > 0, err
		})
	}
	return total, wrap(err, "removing old attachments")
}
