package sidefile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
)

var (
	sampleBytes = limits.Limit{Max: 8 << 20, Of: "a line of samples", InBytes: true}
	sampleCount = limits.Limit{Max: 200_000, Of: "questions in a file of samples"}
)

// IndexSamples reads a file of samples to its end, and returns its questions by ascending id.
// One bad line refuses the file, since its totals and any test on it would be wrong.
func IndexSamples(file io.Reader) ([]domain.SampleEntry, error) {
	questions := map[int64]*question{}
	lines, offset, number := bufio.NewScanner(file), int64(0), 0
	lines.Buffer(nil, int(sampleBytes.Max))
	lines.Split(scanWholeLines)
	for ; lines.Scan(); offset += int64(len(lines.Bytes())) {
		if number++; len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		line, err := parseSampleLine(lines.Bytes())
		id, hasID := line.docID()
		switch {
		case lines.Err() != nil: // The line is cut short by the source.
			return nil, lines.Err()
		case err != nil:
			return nil, domain.Invalidf("line %d: %v", number, err)
		case !hasID:
			return nil, domain.Invalidf("line %d: doc_id is missing or not a whole number", number)
		case questions[id] == nil && len(questions) == int(sampleCount.Max):
			return nil, sampleCount.Err()
		case questions[id] == nil:
			questions[id] = &question{SampleEntry: domain.SampleEntry{DocID: id}, decidedBy: noExtraction}
		}
		questions[id].add(line, offset, len(lines.Bytes()))
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("line %d: %w", number+1, sampleBytes.Err())
	}
	entries := make([]domain.SampleEntry, 0, len(questions))
	for _, id := range slices.Sorted(maps.Keys(questions)) {
		entries = append(entries, questions[id].entry())
	}
	return entries, lines.Err()
}

// scanWholeLines keeps each line's end, so that lengths add up to offsets.
func scanWholeLines(data []byte, atEOF bool) (int, []byte, error) {
	length, line, err := bufio.ScanLines(data, atEOF)
	if line != nil {
		line = data[:length]
	}
	return length, line, err
}

// A question gathers the lines of one doc_id.
type question struct {
	domain.SampleEntry
	decidedBy extraction
}

func (q *question) add(line sampleLine, offset int64, length int) {
	scores := line.scoresByExtraction()
	q.Strict, q.Flexible = cmp.Or(q.Strict, isRight(scores[strictExtraction])), cmp.Or(q.Flexible, isRight(scores[flexibleExtraction]))
	if _, passed, by := line.verdict(); by < q.decidedBy || q.Bytes == 0 {
		q.decidedBy, q.Passed, q.FirstByte, q.Bytes = by, passed, offset, length
	}
}

// entry takes a question's only, unnamed verdict for the strict one, as the headline score does.
func (q *question) entry() domain.SampleEntry {
	if q.decidedBy == plainExtraction && q.Flexible == nil {
		q.Strict = q.Passed
	}
	return q.SampleEntry
}
