package published

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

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

// mostSubjects bounds the reads of one question, since each model and workload takes its own.
const mostSubjects = 100

// A StandingQuery asks where a run stands by throughput per GPU. The zero query is the usual one.
type StandingQuery struct {
	At      float64   // an interactivity, in tokens/s per user
	Day     time.Time // as published at the end of this day, or now
	Pricing Pricing
}

// Standings are a run's places among the published results.
type Standings struct {
	At    float64    `json:"at" doc:"The interactivity at which the frontiers are ranked, in tokens/s per user"`
	Items []Standing `json:"items" doc:"One for each model and workload of the run"`
	Notes []string   `json:"notes" doc:"Reasons to doubt the run's places, and what was left out of it"`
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

// StandRun is Stand for a stored run, whatever its status. A merge run stands for its sweep, and attempt may be 0.
func StandRun(ctx context.Context, s *store.Snapshot, runID int64, attempt int, q StandingQuery) (*Standings, error) {
	run, err := s.MeasuringRun(ctx, runID)
	if err != nil {
		return nil, s.ExplainAbsence(ctx, runID, err)
	}
	picked, err := s.Attempt(ctx, run.RunID, cmp.Or(attempt, run.Attempt))
	if err != nil {
		return nil, err
	}
	points, _, err := s.Results(ctx, run.RunID, picked.Attempt)
	if err != nil {
		return nil, err
	}
	if err := s.LabelKinks(ctx, points); err != nil {
		return nil, err
	}
	all, err := Stand(ctx, s, points, q)
	if err == nil && run.StandIn { // Such as that its requests were shorter than the published ones.
		all.Notes = append(all.Notes, picked.Report.Warnings...)
	}
	return all, err
}

// Stand ranks a run's points, which may be of any hardware, among the frontiers of each of their models and workloads.
func Stand(ctx context.Context, s *store.Snapshot, own []*domain.Point, q StandingQuery) (*Standings, error) {
	const fastest = 1e15
	q.At = cmp.Or(q.At, UsualInteractivity)
	if inRange := q.At > 0 && q.At <= fastest; !inRange {
		return nil, domain.Invalidf("at: expected tokens/s per user, above 0")
	}
	names, err := s.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	if err := q.Pricing.check(names, own); err != nil {
		return nil, err
	}
	bySubject := map[domain.Curve][]*domain.Point{}
	for _, p := range own {
		subject := domain.Curve{Model: p.Config.Model, Workload: p.Workload}
		bySubject[subject] = append(bySubject[subject], p)
	}
	if len(bySubject) > mostSubjects {
		return nil, domain.Invalidf("the run has %d pairs of model and workload, and at most %d can be ranked", len(bySubject), mostSubjects)
	}
	all := &Standings{At: q.At, Items: []Standing{}, Notes: doubtsAbout(own)}
	for _, subject := range slices.SortedFunc(maps.Keys(bySubject), domain.Curve.Compare) {
		one := FrontierQuery{At: q.At, Day: q.Day, Pricing: q.Pricing, Own: bySubject[subject]}
		standing, err := one.stand(ctx, s, names, subject)
		if err != nil {
			return nil, err
		}
		all.Items = append(all.Items, standing)
	}
	return all, nil
}

// doubtsAbout tells once for each curve of numbers that do not add up, as after a wrong count of GPUs or wrong lengths.
func doubtsAbout(points []*domain.Point) []string {
	doubts, told := []string{}, map[domain.Curve]bool{}
	for _, p := range points {
		for _, flag := range p.Flags {
			if flag.Label == domain.Inconsistent && !told[p.Curve()] {
				told[p.Curve()] = true
				doubts = append(doubts, p.Curve().Label()+": "+flag.Reason)
			}
		}
	}
	return doubts
}

func (q FrontierQuery) stand(ctx context.Context, s *store.Snapshot, names *catalog.Catalog, subject domain.Curve) (Standing, error) {
	standing := Standing{Model: subject.Model, BenchmarkType: subject.BenchmarkType(), ISL: view.Optional(subject.ISL), OSL: view.Optional(subject.OSL)}
	standing.Label = subject.Model + " " + subject.Workload.Label()
	q.Filter = query.Filter{"model": {subject.Model}, "benchmark_type": {subject.BenchmarkType()}}
	if !subject.Agentic() {
		q.Filter["isl"] = []string{strconv.Itoa(subject.ISL)}
		q.Filter["osl"] = []string{strconv.Itoa(subject.OSL)}
	}
	points, err := q.load(ctx, s)
	if err != nil {
		return standing, err
	}
	q.Plane = analysis.PlaneOf(q.ownInteractivity(points), domain.Throughput)
	frontiers, err := q.rank(ctx, s, names, points)
	if err != nil {
		return standing, err
	}
	standing.Frontiers = view.List(withoutCopies(frontiers))
	standing.Summary = summary(standing.Frontiers)
	return standing, nil
}

// ownInteractivity is the kind that the most hardware has, among those that the run has.
func (q FrontierQuery) ownInteractivity(published []*domain.Point) string {
	own := metricsOf(q.Own)
	measured := [][]string{own}
	for _, ofHardware := range groupByHardware(published) {
		measured = append(measured, slices.DeleteFunc(metricsOf(ofHardware), func(name string) bool { return !slices.Contains(own, name) }))
	}
	return metric.SharedInteractivity(measured)
}

// withoutCopies keeps a published run from being ranked against itself.
func withoutCopies(frontiers []Frontier) []Frontier {
	own := map[string]Frontier{}
	for _, f := range frontiers {
		if f.Own {
			own[f.Hardware] = f
		}
	}
	frontiers = slices.DeleteFunc(frontiers, func(f Frontier) bool {
		twin, found := own[f.Hardware]
		return !f.Own && found && f.At.Figure() != nil && slices.Equal(f.At.Evidence, twin.At.Evidence)
	})
	Rank(frontiers, func(f Frontier) *Reading { return f.At }, false)
	return frontiers
}

// summary says in words where the own frontiers stand among ranked ones.
func summary(frontiers []Frontier) string {
	var sentences []string
	for _, f := range frontiers {
		if f.Own {
			sentences = append(sentences, f.place(frontiers))
		}
	}
	if sentences == nil {
		return "No point of this run has both a throughput and an interactivity, which is 1 / TPOT."
	}
	return strings.Join(sentences, " ")
}

// Title tells the run's frontier from the published one of the same hardware.
func (f Frontier) Title() string {
	if f.Own {
		return f.Name + " (this run)"
	}
	return f.Name
}

func (f Frontier) place(among []Frontier) string {
	x := metric.Of(f.XMetric)
	at := fmt.Sprint(f.At.X, " ", x.Unit)
	if f.XMetric != domain.Interactivity {
		at += " (" + x.Label + ")"
	}
	if f.At.Rank == nil {
		return fmt.Sprintf("This run's %s does not reach %s: it covers %s.", f.Name, at, f.Span())
	}
	ranked := 0
	for _, other := range among {
		if other.At.Rank != nil {
			ranked++
		}
	}
	text := fmt.Sprintf("This run's %s ranks %d of %d by throughput at %s", f.Name, *f.At.Rank, ranked, at)
	if ranked == 1 {
		text += ", where nothing else is published"
	}
	if cost := f.At.Cost; cost != nil {
		return fmt.Sprintf("%s, for %s a million tokens at the %s price.", text, cost.TotalText(), cost.Basis)
	}
	return text + ", and has no price."
}
