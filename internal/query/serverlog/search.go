package serverlog

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// The limits of a search.
const (
	MaxQueryChars = 256
	MaxMatches    = 100
	SearchTime    = 25 * time.Second

	budgetChars  = 64_000_000
	contextChars = 120
)

// A Match is one place in a log. Offset is as in File.Range.
type Match struct {
	FileName string `json:"fileName"`
	Offset   int64  `json:"offset"`
	Before   string `json:"before"`
	Match    string `json:"match"`
	After    string `json:"after"`
}

// Found is the outcome of a search.
type Found struct {
	Matches []Match `json:"matches"`
	// Truncated says that there are more matches, and Incomplete that the logs were too long to search to their end.
	Truncated  bool `json:"truncated"`
	Incomplete bool `json:"incomplete"`
}

var errSearchEnds = errors.New("the search has ended")

// Search looks for a literal text in any letter case, and returns up to limit matches that do not overlap.
// It sees only the masked text, so no query can tell anything of a secret.
func Search(ctx context.Context, from store.Contents, files []File, query string, limit int) (Found, error) {
	if query == "" || utf8.RuneCountInString(query) > MaxQueryChars || limit < 1 || limit > MaxMatches {
		return Found{}, domain.Invalidf("a search takes 1 to %d characters, and gives 1 to %d matches", MaxQueryChars, MaxMatches)
	}
	s := newSearch(query, limit, budgetChars)
	for _, file := range files {
		err := s.through(file.Name, func(use func([]byte) error) error { return file.EachPiece(ctx, from, use) })
		if errors.Is(err, errSearchEnds) {
			break
		}
		if err != nil {
			return Found{}, err
		}
	}
	return s.Found, nil
}

type search struct {
	Found
	query         string // folded
	length, limit int
	budget        int

	file   string
	window []rune
	offset int64 // of the window in the file
	next   int   // the first place in the window at which a match may begin
}

func newSearch(query string, limit, budget int) *search {
	chars := []rune(query)
	return &search{Found: Found{Matches: []Match{}}, query: fold(chars), length: len(chars), limit: limit, budget: budget}
}

// fold keeps the number of characters, so that places in its result are places in the text.
func fold(chars []rune) string {
	folded := make([]byte, 0, len(chars))
	for _, c := range chars {
		folded = utf8.AppendRune(folded, unicode.ToLower(unicode.ToUpper(c)))
	}
	return string(folded)
}

func (s *search) through(file string, eachPiece func(use func([]byte) error) error) error {
	s.file, s.window, s.offset, s.next = file, s.window[:0], 0, 0
	err := eachPiece(func(piece []byte) error {
		chars := bytes.Runes(piece)
		if len(chars) > s.budget {
			s.window = append(s.window, chars[:s.budget]...)
			s.scan(len(s.window))
			s.Incomplete = !s.Truncated
			return errSearchEnds
		}
		s.budget -= len(chars)
		s.window = append(s.window, chars...)
		s.scan(len(s.window) - s.length - contextChars)
		return s.endIfFull()
	})
	if err != nil {
		return err
	}
	s.scan(len(s.window))
	return s.endIfFull()
}

func (s *search) endIfFull() error {
	if s.Truncated {
		return errSearchEnds
	}
	return nil
}

// scan takes the matches that begin before a place in the window, and drops the text that no later one needs.
func (s *search) scan(before int) {
	rest := fold(s.window[s.next:])
	for {
		skipped, after, found := strings.Cut(rest, s.query)
		start := s.next + utf8.RuneCountInString(skipped)
		if !found || start >= before {
			break
		}
		if len(s.Matches) == s.limit {
			s.Truncated = true
			return
		}
		end := start + s.length
		s.Matches = append(s.Matches, Match{
			FileName: s.file,
			Offset:   s.offset + int64(start),
			Before:   string(s.window[max(start-contextChars, 0):start]),
			Match:    string(s.window[start:end]),
			After:    string(s.window[end:min(end+contextChars, len(s.window))]),
		})
		rest, s.next = after, end
	}
	s.next = max(s.next, before)
	dropped := max(s.next-contextChars, 0)
	s.window = append(s.window[:0], s.window[dropped:]...)
	s.offset += int64(dropped)
	s.next -= dropped
}
