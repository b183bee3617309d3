package resolve

import (
	"cmp"
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// A deployment is what ties evals to points: one attempt's results of one curve and layout.
type deployment struct {
	store.RunCurve
	attempt int
	layout  domain.Config
}

// deploymentOf reads a result through its run's attempt or, if that lacks it, through the last one that had it.
func deploymentOf(r *domain.Result, curve domain.Curve) deployment {
	d := deployment{store.RunCurve{RunID: r.Run.RunID, Curve: curve}, r.Run.Attempt, r.Config.Layout()}
	if n := len(r.VisibleIn); n > 0 && !slices.Contains(r.VisibleIn, d.attempt) {
		d.attempt = r.VisibleIn[n-1]
	}
	return d
}

func placesOf(all []deployment) []store.RunCurve {
	return domain.Distinct(mapped(all, func(d deployment) store.RunCurve { return d.RunCurve }))
}

// byDeployment sorts results into the deployments that are wanted.
func byDeployment[T any](wanted []deployment, results []T, of func(T) (*domain.Result, domain.Curve)) map[deployment][]T {
	lists := map[deployment][]T{}
	for _, d := range wanted {
		lists[d] = nil
	}
	for _, item := range results {
		result, curve := of(item)
		d := deploymentOf(result, curve)
		for _, d.attempt = range result.VisibleIn {
			if list, isWanted := lists[d]; isWanted && !result.Withdrawn {
				lists[d] = append(list, item)
			}
		}
	}
	return lists
}

func (r *request) pointsOn(ctx context.Context, all []deployment) (map[deployment][]*domain.Point, error) {
	points, err := r.snapshot.PointsOn(ctx, placesOf(all), r.rowLimit())
	if err = r.admit(ctx, points, err); err != nil {
		return nil, err
	}
	return byDeployment(all, points, func(p *domain.Point) (*domain.Result, domain.Curve) { return &p.Result, p.Curve() }), nil
}

func (r *request) evalsOn(ctx context.Context, all []deployment) (map[deployment][]*Eval, error) {
	evals, err := r.snapshot.EvalsOn(ctx, placesOf(all), r.rowLimit())
	listed, err := r.admitEvals(ctx, evals, err)
	lists := byDeployment(all, listed, func(e store.ListedEval) (*domain.Result, domain.Curve) { return &e.Result, e.Curve() })
	return presentLists(lists, func(evals []store.ListedEval) []*Eval { return mapped(evals, newEval) }), err
}

// A lineKey is all of a line but its points.
type lineKey struct {
	deployment
	run                    *domain.Run
	config                 domain.Config
	offloadMode, configKey string
}

func lineKeyOf(p *domain.Point) lineKey {
	return lineKey{deploymentOf(&p.Result, p.Curve()), p.Run, p.Config, p.OffloadMode, p.Key.Name}
}

func (r *request) lines(ctx context.Context, keys []lineKey) (map[lineKey]*Line, error) {
	points, err := r.pointsOn(ctx, mapped(keys, func(k lineKey) deployment { return k.deployment }))
	return indexed(together(keys, func(k lineKey) *Line {
		return newLine(k, kept(points[k.deployment], func(p *domain.Point) bool {
			return p.Config == k.config && p.OffloadMode == k.offloadMode && p.Key.Name == k.configKey
		}))
	}), func(l *Line) lineKey { return l.key }), err
}

// A Line is the points of one curve and run that share a config key and a shape.
type Line struct {
	inBatch[*Line]
	ConfigFields
	ConfigKey, Label, OffloadMode string

	key     lineKey
	members []*domain.Point
}

func newLine(k lineKey, points []*domain.Point) *Line {
	return &Line{ConfigFields: fieldsOf(&k.config), ConfigKey: k.configKey, Label: k.config.Label(), OffloadMode: k.offloadMode, key: k, members: points}
}

// linesOf groups the points of one run, by curve.
func linesOf(points []*domain.Point) []*Line {
	lines := domain.Lines(points)
	slices.SortStableFunc(lines, func(a, b *domain.Line) int {
		return cmp.Or(a.Curve.Compare(b.Curve), a.Points[0].Compare(b.Points[0]))
	})
	return mapped(lines, func(l *domain.Line) *Line { return newLine(lineKeyOf(l.Points[0]), l.Points) })
}

// Config is what was measured.
func (l *Line) Config(ctx context.Context) (*Config, error) {
	return link(ctx, l, func(l *Line) domain.Config { return l.key.config }, newConfig)
}

// Curve is the curve that it is part of.
func (l *Line) Curve(ctx context.Context) (*Curve, error) {
	return link(ctx, l, func(l *Line) domain.Curve { return l.key.Curve }, newCurve)
}

// Run is the run that measured it.
func (l *Line) Run(ctx context.Context) (*Run, error) {
	return link(ctx, l, func(l *Line) *domain.Run { return l.key.run }, newRun)
}

// Points lists its points.
func (l *Line) Points(ctx context.Context) ([]*Point, error) {
	return children(ctx, l, func(l *Line) []*Point { return mapped(l.members, newPoint) })
}

// Evals lists the evals of its deployment.
func (l *Line) Evals(ctx context.Context) ([]*Eval, error) {
	return load(ctx, l, func(l *Line) deployment { return l.key.deployment }, (*request).evalsOn)
}
