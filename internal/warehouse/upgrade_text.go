package warehouse

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// convertFiles replaces each file that only the guesses of schema 8 could read by its text, and keeps
// its bytes in the artifact decode.Originals. Both are ordinary input, so they travel with an export.
func (w *writer) convertFiles(ctx context.Context, runID int64) error {
	unconverted, err := w.tx.TakeUnconverted(ctx, runID)
	if !unconverted {
		return err
	}
	attempts, err := w.tx.StoredAttempts(ctx, runID)
	if err != nil {
		return err
	}
	for _, attempt := range attempts {
		if err := w.tx.LoadFiles(ctx, attempt.Artifacts); err != nil {
			return err
		}
		artifacts, blobs := convert(attempt.Artifacts)
		if len(artifacts) == 0 {
			continue
		}
		if err := w.tx.SaveArtifacts(ctx, runID, attempt.Record.Attempt, artifacts, blobs); err != nil {
			return err
		}
	}
	return nil
}

// convert returns the artifacts that change, with that of the originals, and their new files.
func convert(stored []domain.Artifact) (artifacts []domain.Artifact, blobs []store.Blob) {
	originals := domain.Artifact{Name: decode.Originals}
	for _, a := range stored {
		before := len(blobs)
		for i, file := range a.Files {
			text, guessed := guessText(file.Data)
			if !guessed {
				continue
			}
			a.Files[i] = domain.NewFile(file.Path, text)
			blobs = append(blobs, store.Pack(a.Files[i]))
			file.Path = path.Join(a.Name, file.Path) + ".original.json" // A run folder keeps only JSON.
			originals.Files = append(originals.Files, file)
		}
		if len(blobs) > before {
			artifacts = append(artifacts, a)
		}
	}
	if len(artifacts) == 0 {
		return nil, nil
	}
	slices.SortFunc(originals.Files, func(a, b domain.File) int { return strings.Compare(a.Path, b.Path) })
	return append(artifacts, originals), blobs
}

// wasConverted reports whether an artifact is the stored one as it was before the upgrade, and so is no news.
func wasConverted(a, stored, originals domain.Artifact) bool {
	return slices.EqualFunc(a.Files, stored.Files, func(given, kept domain.File) bool {
		isOriginal := slices.ContainsFunc(originals.Files, func(f domain.File) bool { return f.Hash == given.Hash })
		return given.Path == kept.Path && (given.Hash == kept.Hash || isOriginal)
	})
}

const (
	byteOrderMark = "\uFEFF"
	// strayMarks come from joining files: their byte-order marks, and the Ctrl-Z that DOS's copy adds.
	strayMarks = byteOrderMark + "\x1a"
)

var textOrStrayMark = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|[` + strayMarks + `]`)

// guessText reads a file as schema 8 did, and reports whether that takes more than its byte-order mark.
func guessText(data []byte) (text []byte, guessed bool) {
	text = data
	if wide, announced := wideEncoding(data); wide != nil {
		text, _ = wide.NewDecoder().Bytes(data) // What cannot be decoded becomes U+FFFD.
		guessed = !announced
	}
	text = bytes.TrimPrefix(text, []byte(byteOrderMark))
	if !bytes.ContainsAny(text, strayMarks) {
		return text, guessed
	}
	joined := textOrStrayMark.ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return nil
	})
	return joined, guessed || len(joined) < len(text)
}

// wideEncoding tells UTF-16 and UTF-32 by their zero bytes, since the files begin with ASCII.
func wideEncoding(data []byte) (wide encoding.Encoding, announced bool) {
	if len(data) < 4 {
		return nil, false
	}
	switch start := string(data[:2]); {
	case start != "\x00\x00" && data[2] == 0 && data[3] == 0:
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), false
	case start == "\x00\x00" && data[3] != 0:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), false
	case start == "\xFF\xFE", data[0] != 0 && data[1] == 0 && data[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), start == "\xFF\xFE"
	case start == "\xFE\xFF", data[0] == 0 && data[1] != 0 && data[2] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), start == "\xFE\xFF"
	}
	return nil, false
}
