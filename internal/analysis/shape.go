package analysis

import (
	"container/heap"
	"fmt"
	"math"

	"github.com/inferencex/ixw/internal/domain"
)

// tolerance is how far below its neighbours' line a point may lie: 10%.
var tolerance = math.Log(1.10)

// saturationSlope is the log-log slope under which throughput has stopped growing.
const saturationSlope = 0.1

// A shape is a line on log-log axes from which the worst point can be taken again
// and again. Taking one changes only its neighbours, so a jagged line stays cheap.
type shape struct {
	top      *node
	suspects suspects
}

// A node is a point that is still on its line.
type node struct {
	Sample
	x, y        float64
	left, right *node
	// score is how far the point is beyond the limit for its kind of flag, or 0.
	score float64
	kind  string
}

func newShape(line []Sample) *shape {
	nodes := make([]node, len(line))
	for i, sample := range line {
		nodes[i] = node{Sample: sample, x: math.Log(float64(sample.Conc)), y: math.Log(sample.Value)}
		if i > 0 {
			nodes[i].left, nodes[i-1].right = &nodes[i-1], &nodes[i]
		}
	}
	s := &shape{top: &nodes[len(nodes)-1]}
	for i := range nodes {
		s.assess(&nodes[i])
	}
	return s
}

// assess scores a point. The top one has no expected value, and so is never flagged.
func (s *shape) assess(n *node) {
	n.score = 0
	if n == s.top {
		return
	}
	switch r := n.residual(); {
	case r < -tolerance && (n.left == nil || n.right.Value > n.left.Value):
		n.score, n.kind = -r-tolerance, domain.Dip
	case n.left != nil && r > 1.5*tolerance && n.neighboursSag():
		n.score, n.kind = r-1.5*tolerance, domain.Spike
	default:
		return
	}
	heap.Push(&s.suspects, suspect{node: n, score: n.score})
}

// worst returns the point with the highest score, or nil.
func (s *shape) worst() *node {
	for len(s.suspects) > 0 {
		next := s.suspects[0]
		heap.Pop(&s.suspects)
		if next.score == next.node.score { // Otherwise it has been assessed again, or removed.
			return next.node
		}
	}
	return nil
}

// remove takes a point off the line. That moves its neighbours' chords, on which their neighbours' scores depend.
func (s *shape) remove(n *node) {
	n.score = 0
	n.right.left = n.left
	affected := []*node{n.right, n.right.right}
	if n.left != nil {
		n.left.right = n.right
		affected = append(affected, n.left, n.left.left)
	}
	for _, neighbour := range affected {
		if neighbour != nil {
			s.assess(neighbour)
		}
	}
}

// saturatedAfter returns 0 while throughput grows at the top. Otherwise it is the
// concurrency of the peak, or the one before the top if the top still gains a little.
func (s *shape) saturatedAfter() int {
	below := s.top.left
	if (s.top.y-below.y)/(s.top.x-below.x) >= saturationSlope {
		return 0
	}
	peak := s.top
	for n := below; n != nil; n = n.left {
		if n.Value >= peak.Value {
			peak = n
		}
	}
	return min(peak.Conc, below.Conc)
}

// residual returns how far a point lies above its expected value.
func (n *node) residual() float64 {
	left, right := n.left, n.right
	if left == nil { // A request is no slower under less load, which bounds the first point from below.
		return n.y - (right.y - (right.x - n.x))
	}
	share := (n.x - left.x) / (right.x - left.x)
	return n.y - (left.y + share*(right.y-left.y))
}

func (n *node) interior() bool { return n.left != nil && n.right != nil }

// neighboursSag tells a spike from a knee: a spike lifts the chords of its
// interior neighbours, so that each of them seems to dip.
func (n *node) neighboursSag() bool {
	limit := -tolerance / 2
	if !n.right.interior() {
		limit = -tolerance
	}
	for _, neighbour := range []*node{n.left, n.right} {
		if neighbour.interior() && neighbour.residual() >= limit {
			return false
		}
	}
	return n.left.interior() || n.right.interior()
}

func (n *node) describe() domain.Flag {
	residual := n.residual()
	flag := domain.Flag{Conc: n.Conc, Kind: n.kind, Label: domain.Outlier,
		Expected: math.Exp(n.y - residual), DeviationPct: pct(residual)}
	side, evidence := "below", fmt.Sprintf("conc %d implies", n.right.Conc)
	if n.kind == domain.Spike {
		side = "above"
	}
	if n.left != nil {
		evidence = fmt.Sprintf("conc %d and %d imply", n.left.Conc, n.right.Conc)
	}
	flag.Reason = fmt.Sprintf("Outlier: %.1f tok/s/GPU at conc %d is %.1f%% %s the %.1f that %s.",
		n.Value, n.Conc, math.Abs(flag.DeviationPct), side, flag.Expected, evidence)
	return flag
}

// A suspect is a point with the score that it once had.
type suspect struct {
	node  *node
	score float64
}

// suspects is a heap with the highest score first, and of equals the lowest concurrency.
type suspects []suspect

func (s suspects) Len() int      { return len(s) }
func (s suspects) Swap(i, j int) { s[i], s[j] = s[j], s[i] }

func (s suspects) Less(i, j int) bool {
	if s[i].score != s[j].score {
		return s[i].score > s[j].score
	}
	return s[i].node.Conc < s[j].node.Conc
}

func (s *suspects) Push(item any) {
	if added, fits := item.(suspect); fits {
		*s = append(*s, added)
	}
}

func (s *suspects) Pop() any {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}
