// Package serverlog reads the logs and launch commands of a point of any run.
// All that it returns has its secrets masked, and positions count the characters of the masked text.
package serverlog

import (
	"context"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/redact"
	"github.com/inferencex/ixw/internal/store"
)

// A File is one log. Its methods can be called after the snapshot that found it.
type File struct {
	Name    string
	Content store.Content // as it is stored
}

// Files returns a point's logs: the main one, and then the others by name.
func Files(ctx context.Context, s *store.Snapshot, pointID int64) ([]File, error) {
	files, err := filesOfKind(ctx, s, pointID, domain.ServerLog)
	if main := slices.IndexFunc(files, func(f File) bool { return path.Base(f.Name) == "server.log" }); main > 0 {
		files = slices.Concat(files[main:main+1], files[:main], files[main+1:])
	}
	return files, err
}

// OfPoints returns the logs of several points, each named "ID/path". A log that several share comes once.
func OfPoints(ctx context.Context, s *store.Snapshot, pointIDs []int64) ([]File, error) {
	stored, err := s.PointFiles(ctx, pointIDs, domain.ServerLog)
	var files []File
	names, contents := map[string]bool{}, map[int64]bool{}
	for _, file := range stored {
		name := fmt.Sprintf("%d/%s", file.PointID, file.Path)
		if !names[name] && !contents[file.Content.ID] {
			files = append(files, File{Name: name, Content: file.Content})
			contents[file.Content.ID] = true
		}
		names[name] = true
	}
	return files, err
}

// filesOfKind returns files by name, and of equal names the first.
func filesOfKind(ctx context.Context, s *store.Snapshot, pointID int64, kind domain.AttachmentKind) ([]File, error) {
	stored, err := s.PointFiles(ctx, []int64{pointID}, kind)
	files := make([]File, len(stored))
	for i, file := range stored {
		files[i] = File{Name: file.Path, Content: file.Content}
	}
	slices.SortStableFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	files = slices.CompactFunc(files, func(a, b File) bool { return a.Name == b.Name })
	maskNames(files)
	return files, err
}

// maskNames keeps the names distinct. A worker's log is often named after its host.
func maskNames(files []File) {
	uses := map[string]int{}
	for i, file := range files {
		name := redact.Text(file.Name)
		uses[name]++
		if uses[name] > 1 {
			name = fmt.Sprintf("%s #%d", name, uses[name])
		}
		files[i].Name = name
	}
}

// A Command is the shell-quoted command that started a server, its cache or the client.
type Command struct{ Name, Text string }

// longestCommand is in characters, and far above any real one. A job may have hundreds of files of a megabyte.
const longestCommand = 8000

// Commands returns those of an agentic point, by the names of their files.
func Commands(ctx context.Context, s *store.Snapshot, pointID int64) ([]Command, error) {
	files, err := filesOfKind(ctx, s, pointID, domain.LaunchCommand)
	var commands []Command
	for _, file := range files {
		text, more, err := file.Range(ctx, s, 0, longestCommand)
		if err != nil {
			return nil, err
		}
		if more {
			text += "…"
		}
		commands = append(commands, Command{Name: file.Name, Text: strings.TrimSpace(text)})
	}
	return commands, err
}

func (f File) open(ctx context.Context, from store.Contents) *redact.File {
	return redact.NewFile(from.ReadContent(ctx, f.Content), f.Content.Bytes)
}

// EachPiece passes on the whole log, in pieces that cut through no character.
func (f File) EachPiece(ctx context.Context, from store.Contents, use func([]byte) error) error {
	text := f.open(ctx, from)
	for i := range text.Pieces() {
		piece, err := text.Piece(i)
		if err == nil {
			err = use(piece)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pieceStarts holds, by a log's hash, the character at which each of its pieces begins, as far as any reader has come.
// Masking shifts characters, so without it every page would cost all pages before it.
var pieceStarts, _ = lru.New[string, []int64](256) // It refuses only a size below 1.

// Range returns up to limit characters from offset on, and whether more follow.
func (f File) Range(ctx context.Context, from store.Contents, offset, limit int64) (text string, more bool, err error) {
	masked := f.open(ctx, from)
	starts, _ := pieceStarts.Get(string(f.Content.SHA256))
	if starts == nil {
		starts = []int64{0}
	}
	starts = slices.Clip(starts) // Other readers share it.
	defer func() { pieceStarts.Add(string(f.Content.SHA256), starts) }()

	var chars strings.Builder
	first := sort.Search(len(starts), func(i int) bool { return starts[i] > offset }) - 1
	for i := first; i < masked.Pieces(); i++ {
		piece, err := masked.Piece(i)
		if err != nil {
			return "", false, err
		}
		if i+1 == len(starts) {
			starts = append(starts, starts[i]+int64(utf8.RuneCount(piece)))
		}
		if starts[i+1] > offset {
			piece = piece[byteOfChar(piece, offset-starts[i]):]
			chars.Write(piece[:byteOfChar(piece, offset+limit-max(offset, starts[i]))])
		}
		if starts[i+1] > offset+limit {
			return chars.String(), true, nil
		}
	}
	return chars.String(), false, nil
}

// byteOfChar returns where a character begins, or the nearer end of text.
func byteOfChar(text []byte, char int64) int {
	at := 0
	for ; char > 0 && at < len(text); char-- {
		_, size := utf8.DecodeRune(text[at:])
		at += size
	}
	return at
}
