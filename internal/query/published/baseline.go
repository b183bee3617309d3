// Package published answers questions about official results that need no run
// to judge: a config key's baseline and history, and the frontiers of a workload.
package published

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// A KeyBaseline is the newest official results of one config key.
type KeyBaseline struct {
	ConfigKey string      `json:"config_key"`
	Date      *string     `json:"date" doc:"The day that was asked for, or null for now"`
	Lines     []Line      `json:"lines"`
	Evals     []view.Eval `json:"evals" doc:"For each curve and task, those of the newest run"`
}

// LineName tells the lines of one config key apart.
type LineName struct {
	view.Curve
	CurveLabel string        `json:"curve_label"`
	Label      string        `json:"label" doc:"The topology in a few words"`
	Topology   view.Topology `json:"topology"`
	GPUs       int           `json:"gpus"`
}

func nameOf(curve domain.Curve, shape domain.Shape) LineName {
	name := LineName{CurveLabel: curve.Label(), Label: shape.LabelOn(curve), Topology: view.TopologyOf(shape.Topology), GPUs: shape.GPUs}
	curve.Serving = shape.Serving
	name.Curve = view.CurveOf(curve)
	return name
}

// A Line is a config key's points on one curve and topology.
type Line struct {
	ConfigKey string `json:"config_key"`
	LineName
	Run        view.Run     `json:"run" doc:"The newest run among its points"`
	Image      *view.Image  `json:"image"`
	Checkpoint *string      `json:"checkpoint" doc:"The weights, as its newest point names them"`
	Clusters   []string     `json:"clusters" doc:"Where its points ran, as far as that is known"`
	Nodes      []string     `json:"nodes" doc:"The same by node"`
	Current    bool         `json:"current" doc:"All its points are still published, and not replaced by a newer run of their curve"`
	Points     []view.Point `json:"points"`
}

// Baseline returns a config key's newest official results at the end of a day, or now if that is zero.
func Baseline(ctx context.Context, s *store.Snapshot, key string, day time.Time) (*KeyBaseline, error) {
	b := &KeyBaseline{ConfigKey: key, Lines: []Line{}, Evals: []view.Eval{}}
	if !day.IsZero() {
		b.Date = new(day.Format(time.DateOnly))
	}
	err := b.loadLines(ctx, s, day)
	if err == nil {
		err = b.loadEvals(ctx, s, day)
	}
	if err == nil && len(b.Lines)+len(b.Evals) == 0 {
		err = s.CheckConfigKey(ctx, key)
	}
	return b, err
}

func (b *KeyBaseline) loadLines(ctx context.Context, s *store.Snapshot, day time.Time) error {
	stacks, err := s.Stacks(ctx, store.CurveSet{ConfigKey: b.ConfigKey}, store.Moment{Day: day, ConfigKey: b.ConfigKey})
	if err != nil {
		return err
	}
	var points []*domain.Point
	for _, curve := range slices.SortedFunc(maps.Keys(stacks), domain.Curve.Compare) {
		own := slices.DeleteFunc(stacks[curve].Points(), func(p *domain.Point) bool { return !p.Key.Fits(b.ConfigKey) })
		points = append(points, slices.SortedFunc(slices.Values(own), (*domain.Point).Compare)...)
	}
	current, err := s.AreCurrent(ctx, points)
	if err == nil {
		err = s.LabelKinks(ctx, points)
	}
	for _, line := range domain.Lines(points) {
		newest := slices.MaxFunc(line.Points, func(a, b *domain.Point) int { return a.Run.CompareRank(b.Run) })
		l := Line{ConfigKey: line.ConfigKey, LineName: nameOf(line.Curve, line.Shape), Run: view.RunOf(runFor(newest)), Image: view.FirstImage(line.Points), Current: true}
		l.Label, l.Checkpoint = line.Label(), view.Optional(newest.Checkpoint)
		l.Clusters, l.Nodes = machinesOf(line.Points)
		for _, p := range line.Points {
			l.Points, l.Current = append(l.Points, view.PointOf(p, current[p.ID])), l.Current && current[p.ID]
		}
		b.Lines = append(b.Lines, l)
	}
	return err
}

func machinesOf(points []*domain.Point) (clusters, nodes []string) {
	for _, p := range points {
		machine := p.Machine()
		clusters, nodes = append(clusters, machine.Cluster), append(nodes, machine.Node)
	}
	return distinctNames(clusters), distinctNames(nodes)
}

func distinctNames(names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

func (b *KeyBaseline) loadEvals(ctx context.Context, s *store.Snapshot, day time.Time) error {
	evals, err := LatestEvals(ctx, s, b.ConfigKey, day)
	b.Evals = view.List(evals)
	return err
}

// LatestEvals returns, for each curve and task, the whole evals of the newest official run until a day. A config key, if given, narrows them.
func LatestEvals(ctx context.Context, s *store.Snapshot, key string, day time.Time) ([]view.Eval, error) {
	sel := store.Selection{Evals: true, Status: domain.Official, To: day}
	if key != "" {
		sel.ConfigKeys = []string{key}
	}
	evals, _, err := s.Evals(ctx, sel, store.Page{})
	evals = slices.DeleteFunc(evals, func(e store.ListedEval) bool { return e.Partial() })
	type subject struct {
		curve domain.Curve
		task  string
	}
	newest := map[subject]*domain.Run{}
	for _, e := range evals {
		if key := (subject{e.Curve(), e.Task}); newest[key] == nil || e.Run.CompareRank(newest[key]) > 0 {
			newest[key] = e.Run
		}
	}
	evals = slices.DeleteFunc(evals, func(e store.ListedEval) bool { return newest[subject{e.Curve(), e.Task}].RunID != e.Run.RunID })
	slices.SortFunc(evals, func(a, b store.ListedEval) int { return a.Compare(b.Eval) })
	var latest []view.Eval
	for _, e := range evals {
		latest = append(latest, view.EvalOf(e))
	}
	return latest, err
}

// Meeting keeps those of the latest evals that meet a filter. To filter first would bring back evals that newer ones have replaced.
func Meeting(ctx context.Context, s *store.Snapshot, latest []view.Eval, filter query.Filter) ([]view.Eval, error) {
	sel, err := filter.Results(ctx, s, query.Scope{Evals: true})
	if err != nil {
		return nil, err
	}
	selected, _, err := s.Evals(ctx, sel, store.Page{})
	meets := map[string]bool{}
	for _, e := range selected {
		meets[view.ID(e.ID)] = true
	}
	return slices.DeleteFunc(latest, func(e view.Eval) bool { return !meets[e.ID] }), err
}
