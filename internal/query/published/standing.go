package published

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// UsualInteractivity is where frontiers are ranked unless the reader says otherwise, in tokens/s per user.
const UsualInteractivity = 50

// Standings are a run's places among the published results.
type Standings struct {
	Items []Standing `json:"items" doc:"One for each model and workload of the run"`
	Notes []string   `json:"notes" doc:"What was left out of results that are not stored"`
}

// A Standing is a run's frontiers of one model and workload, ranked among the published ones.
type Standing struct {
	Model         string     `json:"model"`
	BenchmarkType string     `json:"benchmark_type"`
	ISL           *int       `json:"isl"`
	OSL           *int       `json:"osl"`
	Label         string     `json:"label" doc:"The model and workload in a few words"`
	Summary       string     `json:"summary"`
	Frontiers     []Frontier `json:"frontiers" doc:"The best first. The run's have own set"`
}

// RunPoints returns the points of a stored run, whatever its status. A merge run stands for its sweep, and attempt may be 0.
func RunPoints(ctx context.Context, s *store.Snapshot, runID int64, attempt int) ([]*domain.Point, error) {
	run, err := s.MeasuringRun(ctx, runID)
	if err != nil {
		return nil, s.ExplainAbsence(ctx, runID, err)
	}
	attempts, err := s.Attempts(ctx, run.RunID)
	if err != nil {
		return nil, err
	}
	picked, err := domain.PickAttempt(attempts, run.RunID, cmp.Or(attempt, run.Attempt))
	if err != nil {
		return nil, err
	}
	points, _, err := s.Results(ctx, run.RunID, picked.Attempt)
	if err != nil {
		return nil, err
	}
	return points, s.LabelKinks(ctx, points)
}

// Stand ranks q.Own, which may be of any hardware, among the frontiers of each of its models and workloads.
// It needs q.At, and makes its own filters.
func Stand(ctx context.Context, s *store.Snapshot, q FrontierQuery) (*Standings, error) {
	names, err := s.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	if err := q.Pricing.check(names, q.Own); err != nil {
		return nil, err
	}
	bySubject := map[domain.Curve][]*domain.Point{}
	for _, p := range q.Own {
		subject := domain.Curve{Model: p.Config.Model, Workload: p.Workload}
		bySubject[subject] = append(bySubject[subject], p)
	}
	all := &Standings{Items: []Standing{}, Notes: []string{}}
	for _, subject := range slices.SortedFunc(maps.Keys(bySubject), domain.Curve.Compare) {
		one := q
		one.Own = bySubject[subject]
		standing, err := one.stand(ctx, s, names, subject)
		if err != nil {
			return nil, err
		}
		all.Items = append(all.Items, standing)
	}
	return all, nil
}

func (q FrontierQuery) stand(ctx context.Context, s *store.Snapshot, names *catalog.Catalog, subject domain.Curve) (Standing, error) {
	standing := Standing{Model: subject.Model, BenchmarkType: subject.BenchmarkType(), ISL: view.Optional(subject.ISL), OSL: view.Optional(subject.OSL)}
	standing.Label = subject.Model + " " + subject.Workload.Label()
	q.Filter = query.Filter{"model": {subject.Model}, "benchmark_type": {subject.BenchmarkType()}}
	if !subject.Agentic() {
		q.Filter["isl"] = []string{strconv.Itoa(subject.ISL)}
		q.Filter["osl"] = []string{strconv.Itoa(subject.OSL)}
	}
	q.X = metric.MedianOrMean(q.X, metricsOf(q.Own))
	points, err := q.load(ctx, s)
	if err != nil {
		return standing, err
	}
	frontiers, err := q.rank(ctx, s, names, points)
	standing.Frontiers = view.List(frontiers)
	standing.Summary = Summary(q.Plane, frontiers)
	return standing, err
}

// Summary says in words where the own frontiers stand among ranked ones.
func Summary(plane analysis.Plane, frontiers []Frontier) string {
	var sentences []string
	for _, f := range frontiers {
		if f.Own && f.At != nil {
			sentences = append(sentences, f.place(frontiers))
		}
	}
	if sentences == nil {
		return fmt.Sprintf("No point of this run has both %s and %s.", plane.X, plane.Y)
	}
	return strings.Join(sentences, " ")
}

func (f Frontier) place(among []Frontier) string {
	x := metric.Of(f.XMetric)
	at := strings.TrimSpace(x.Text(f.At.X) + " " + cmp.Or(x.Unit, x.Label))
	if f.At.Rank == nil {
		return fmt.Sprintf("This run's %s does not reach %s: it covers %s.", f.Name, at, f.Span())
	}
	ranked, rivals := 0, 0
	for _, other := range among {
		if other.At.Rank != nil {
			ranked++
		}
		if other.At.Rank != nil && !other.Own {
			rivals++
		}
	}
	text := fmt.Sprintf("This run's %s ranks %d of %d at %s", f.Name, *f.At.Rank, ranked, at)
	if cost := f.At.Cost; cost != nil {
		text += fmt.Sprintf(", for %s a million tokens at the %s price", cost.TotalText(), cost.Basis)
	}
	if rivals == 0 {
		return text + "; nothing published has a value there."
	}
	return text + "."
}
