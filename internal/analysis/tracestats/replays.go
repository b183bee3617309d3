package tracestats

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/domain/trace"
)

// Replays finds the replay that each request belongs to: the session at the root of its own.
// The zero value is ready to use.
type Replays struct {
	ids      sessionIDs
	sessions []session // The first stands for none.
}

// A Session names one that Replays has seen, or with 0 none.
type Session int32

type session struct {
	parent, root Session
	// known says that it has a line, or is stated as a root. Another parent is not followed.
	known       bool
	firstCredit int64 // of the timed requests that have this session as their place
}

const never = math.MaxInt64

func (r *Replays) session(id string) Session {
	s := r.ids.number(id)
	for len(r.sessions) <= int(s) {
		r.sessions = append(r.sessions, session{firstCredit: never})
	}
	return s
}

// Add notes what a line says of its session, and returns the place at which Numbers has its replay.
func (r *Replays) Add(record *trace.Record) Session {
	own, parent, root := r.session(record.Session), r.session(record.Parent), r.session(record.Root)
	if own != 0 {
		s := &r.sessions[own]
		s.parent, s.root = cmp.Or(s.parent, parent), cmp.Or(s.root, root)
		s.known = true
	}
	if root != 0 {
		r.sessions[root].root, r.sessions[root].known = root, true
	}
	place := cmp.Or(root, own)
	if record.Timed && place != 0 {
		r.sessions[place].firstCredit = min(r.sessions[place].firstCredit, record.Credit)
	}
	return place
}

// Numbers numbers the replays from 0, by their earliest dispatch and then by id. A place without one has -1.
func (r *Replays) Numbers() []int {
	roots := r.roots()
	first := slices.Repeat([]int64{never}, len(roots))
	var replays []Session
	for i, s := range r.sessions {
		root := roots[i]
		if first[root] == never && s.firstCredit != never {
			replays = append(replays, root)
		}
		first[root] = min(first[root], s.firstCredit)
	}
	slices.SortFunc(replays, func(a, b Session) int {
		return cmp.Or(cmp.Compare(first[a], first[b]), bytes.Compare(r.ids.id(a), r.ids.id(b)))
	})
	ofRoot := slices.Repeat([]int{-1}, len(roots))
	for number, root := range replays {
		ofRoot[root] = number
	}
	numbers := make([]int, len(roots))
	for i, root := range roots {
		numbers[i] = ofRoot[root]
	}
	return numbers
}

// roots follows each session's parents once. One whose parents lead into a cycle is its own root.
func (r *Replays) roots() []Session {
	const cyclic Session = -1
	roots := make([]Session, len(r.sessions))
	var path []Session
	for start := 1; start < len(roots); start++ {
		at := Session(start)
		path = path[:0]
		for roots[at] == 0 {
			s := r.sessions[at]
			if s.root != 0 || !r.sessions[s.parent].known {
				roots[at] = cmp.Or(s.root, at)
				break
			}
			roots[at] = cyclic // until the path ends
			path = append(path, at)
			at = s.parent
		}
		for _, s := range path {
			roots[s] = roots[at]
		}
	}
	for i, root := range roots {
		if root == cyclic {
			roots[i] = Session(i)
		}
	}
	return roots
}
