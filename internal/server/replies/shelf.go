package replies

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// entryOverhead is charged for each entry beside its key and body: it covers
// the headers and the bookkeeping, so that many tiny entries are bounded too.
const entryOverhead = 1024

type key struct{ path, query, encoding string }

// A shelf holds replies up to a number of bytes, dropping the least recently used.
type shelf struct {
	maxBytes int

	mu        sync.Mutex
	entries   *simplelru.LRU[key, *reply]
	bytes     int
	evictions int64
}

func newShelf(maxBytes int) *shelf {
	s := &shelf{maxBytes: maxBytes}
	// Only a size below 1 is an error.
	s.entries, _ = simplelru.NewLRU(math.MaxInt, func(k key, r *reply) { s.bytes -= cost(k, r) })
	return s
}

func cost(k key, r *reply) int { return len(k.path) + len(k.query) + len(r.body) + entryOverhead }

// newest returns a key's reply of whatever version, or nil.
func (s *shelf) newest(k key) *reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, _ := s.entries.Get(k)
	return r
}

func (s *shelf) get(k key, version int64) *reply {
	if r := s.newest(k); r != nil && r.version == version {
		return r
	}
	return nil
}

// getAnyEncoding prefers the key's own encoding, and then the quickest to read.
func (s *shelf) getAnyEncoding(k key, version int64) *reply {
	r := s.get(k, version)
	for _, k.encoding = range encodings {
		if r == nil {
			r = s.get(k, version)
		}
	}
	return r
}

func (s *shelf) put(k key, r *reply) {
	if r.etag == "" || cost(k, r) > s.maxBytes/4 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries.Remove(k)
	s.entries.Add(k, r)
	for s.bytes += cost(k, r); s.bytes > s.maxBytes; s.evictions++ {
		s.entries.RemoveOldest()
	}
}

func (s *shelf) stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Stats{Entries: s.entries.Len(), Bytes: s.bytes, MaxBytes: s.maxBytes, Evictions: s.evictions}
}
