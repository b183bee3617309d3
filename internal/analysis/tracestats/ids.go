package tracestats

import (
	"bytes"
	"hash/maphash"
)

var idSeed = maphash.MakeSeed()

// sessionIDs numbers ids from 1. A trace can have half a million, and a map of strings would take three times their size.
type sessionIDs struct {
	text  []byte    // all ids, end to end
	ends  []int     // by session
	slots []Session // a hash table with linear probing, at most half full
}

// number returns that of an id, which is 0 for the empty one.
func (ids *sessionIDs) number(id string) Session {
	if id == "" {
		return 0
	}
	if 2*len(ids.ends) >= len(ids.slots) {
		ids.grow()
	}
	slot := ids.slotOf([]byte(id))
	if *slot == 0 {
		*slot = Session(len(ids.ends))
		ids.text = append(ids.text, id...)
		ids.ends = append(ids.ends, len(ids.text))
	}
	return *slot
}

func (ids *sessionIDs) id(s Session) []byte { return ids.text[ids.ends[s-1]:ids.ends[s]] }

// slotOf returns the slot that has an id, or else the empty one for it.
func (ids *sessionIDs) slotOf(id []byte) *Session {
	for i := maphash.Bytes(idSeed, id); ; i++ {
		slot := &ids.slots[i%uint64(len(ids.slots))]
		if *slot == 0 || bytes.Equal(ids.id(*slot), id) {
			return slot
		}
	}
}

func (ids *sessionIDs) grow() {
	if ids.ends == nil {
		ids.ends = []int{0}
	}
	ids.slots = make([]Session, max(2*len(ids.slots), 4))
	for s := Session(1); int(s) < len(ids.ends); s++ {
		*ids.slotOf(ids.id(s)) = s
	}
}
