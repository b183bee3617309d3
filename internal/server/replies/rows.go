package replies

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/andybalholm/brotli/matchfinder"
)

// A rowMatcher finds the repeated text in JSON rows by looking only at commas.
// A general matcher spends most of its time on the digits between them, which never repeat.
type rowMatcher struct {
	// last is where the text after a comma was last seen, by its hash.
	last [1 << hashBits]int32
}

const (
	hashBits, hashedBytes = 12, 13
	shortestMatch         = 6
	gzipWindow            = 1 << 15
)

// Reset has nothing to do, since each block stands alone.
func (*rowMatcher) Reset() {}

func (m *rowMatcher) FindMatches(matches []matchfinder.Match, block []byte) []matchfinder.Match {
	clear(m.last[:])
	covered := 0
	for at := 0; ; {
		comma := bytes.IndexByte(block[at:], ',')
		if at += comma; comma < 0 || at+hashedBytes > len(block) {
			break
		}
		slot := &m.last[hashOf(block[at:])]
		earlier := int(*slot)
		*slot = int32(at)
		end := at
		if earlier > 0 && at-earlier <= gzipWindow {
			end += sharedPrefix(block[earlier:], block[at:])
		}
		if end-at < shortestMatch {
			at++
			continue
		}
		for at > covered && earlier > 0 && block[at-1] == block[earlier-1] {
			at, earlier = at-1, earlier-1
		}
		matches = append(matches, matchfinder.Match{Unmatched: at - covered, Length: end - at, Distance: at - earlier})
		at, covered = end, end
	}
	if covered < len(block) {
		matches = append(matches, matchfinder.Match{Unmatched: len(block) - covered})
	}
	return matches
}

func hashOf(text []byte) uint64 {
	const spread = 0x9E3779B97F4A7C15
	return (binary.LittleEndian.Uint64(text) ^ 31*binary.LittleEndian.Uint64(text[hashedBytes-8:])) * spread >> (64 - hashBits)
}

// sharedPrefix compares eight bytes at a time. later is the shorter.
func sharedPrefix(earlier, later []byte) (n int) {
	for ; n+8 <= len(later); n += 8 {
		if differs := binary.LittleEndian.Uint64(earlier[n:]) ^ binary.LittleEndian.Uint64(later[n:]); differs != 0 {
			return n + bits.TrailingZeros64(differs)/8
		}
	}
	return n
}
