package analysis

import (
	"math"

	"github.com/inferencex/ixw/internal/domain"
)

// Lengths are the mean tokens of a point's requests.
type Lengths struct{ Input, Output, Requests float64 }

// LengthsOf reports false unless a point of fixed lengths says what its requests were really like.
func LengthsOf(p *domain.Point) (l Lengths, stated bool) {
	l.Input, _ = p.Metrics.Get(domain.MeanInput)
	l.Output, _ = p.Metrics.Get(domain.MeanOutput)
	l.Requests, _ = p.Metrics.Get(domain.CompletedRequests)
	return l, !p.Workload.Agentic() && usable(l.Input) && usable(l.Output) && usable(l.Requests)
}

// Distance is the larger log ratio of the lengths to others.
func (l Lengths) Distance(input, output float64) float64 {
	return max(math.Abs(math.Log(l.Input/input)), math.Abs(math.Log(l.Output/output)))
}

// IsOtherWork allows a quarter, and more where few lengths were drawn at random.
func (l Lengths) IsOtherWork(o Lengths) bool {
	chance := 2 / math.Sqrt(min(l.Requests, o.Requests))
	return l.Distance(o.Input, o.Output) > math.Log(1.25)+chance
}
