package replies

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/inferencex/ixw/internal/store"
)

// entryOverhead is charged for each entry beside its key and body: it covers
// the headers and the bookkeeping, so that many tiny entries are bounded too.
const entryOverhead = 1536

type key struct{ path, query, encoding string }

// A shelf holds replies up to a number of bytes, dropping the least recently used.
type shelf struct {
	maxBytes int

	mu        sync.Mutex
	entries   *simplelru.LRU[key, *entry]
	bytes     int
	evictions int64
}

// An entry is a key's newest reply, and how much that and those before it were wanted.
type entry struct {
	*reply
	key     key
	asks    int64
	askedAt time.Time
}

func newShelf(maxBytes int) *shelf {
	s := &shelf{maxBytes: maxBytes}
	// Only a size below 1 is an error.
	s.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ key, e *entry) { s.bytes -= e.cost() })
	return s
}

// cost counts the address twice, since the recipe has it too.
func (e *entry) cost() int {
	return 2*(len(e.key.path)+len(e.key.query)) + len(e.body.bytes) + entryOverhead
}

// ask notes a reader's request, and returns the key's reply of whatever version, or nil.
func (s *shelf) ask(k key) *reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	e, found := s.entries.Get(k)
	if !found {
		return nil
	}
	e.asks++
	e.askedAt = time.Now()
	return e.reply
}

func (s *shelf) get(k key, version store.Version) *reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e, found := s.entries.Peek(k); found && e.isCurrent(version) {
		return e.reply
	}
	return nil
}

// getAnyEncoding prefers the key's own encoding, and then the quickest to read.
func (s *shelf) getAnyEncoding(k key, version store.Version) *reply {
	r := s.get(k, version)
	for _, k.encoding = range encodings {
		if r == nil {
			r = s.get(k, version)
		}
	}
	return r
}

func (s *shelf) takes(r *reply) bool {
	return r.etag != "" && r.body.file == nil && len(r.body.bytes) <= s.maxBytes/4
}

func (s *shelf) put(k key, r *reply) {
	if !s.takes(r) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	e := &entry{reply: r, key: k, asks: 1, askedAt: time.Now()}
	if old, found := s.entries.Peek(k); found {
		e.asks, e.askedAt = old.asks, old.askedAt
		s.entries.Remove(k)
	}
	s.entries.Add(k, e)
	for s.bytes += e.cost(); s.bytes > s.maxBytes; s.evictions++ {
		s.entries.RemoveOldest()
	}
}

func (s *shelf) drop(k key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries.Remove(k)
}

// inUse returns the wanted entries that were asked for since some time, the most asked first.
func (s *shelf) inUse(since time.Time, wanted func(*reply) bool) (found []entry) {
	s.mu.Lock()
	for _, e := range s.entries.Values() {
		if e.askedAt.After(since) && wanted(e.reply) {
			found = append(found, *e)
		}
	}
	s.mu.Unlock()
	slices.SortFunc(found, func(a, b entry) int { return cmp.Or(cmp.Compare(b.asks, a.asks), b.askedAt.Compare(a.askedAt)) })
	return found
}

func (s *shelf) stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Stats{Entries: s.entries.Len(), Bytes: s.bytes, MaxBytes: s.maxBytes, Evictions: s.evictions}
}
