package published

import (
	"context"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/store"
)

// A Trend is how one hardware's best result at one X has moved.
type Trend struct {
	Hardware string       `json:"hardware"`
	XMetric  string       `json:"x_metric"`
	YMetric  string       `json:"y_metric"`
	Values   []DayReading `json:"values" doc:"Oldest first, for each day on which its evidence or value changed. A value holds until the next"`
}

// A DayReading is a frontier's value as published at the end of a day.
type DayReading struct {
	Date string    `json:"date"`
	Day  time.Time `json:"-"`
	Reading
}

// Trends reads each hardware's frontier at q.At, as it was published on each day until q.Day.
func Trends(ctx context.Context, s *store.Snapshot, q FrontierQuery) ([]Trend, error) {
	if err := q.checkSubject(); err != nil {
		return nil, err
	}
	if q.At <= 0 {
		return nil, domain.Invalidf("at: expected the x at which to read the frontiers, such as %d", UsualInteractivity)
	}
	if q.AnyInteractivity {
		points, err := q.load(ctx, s)
		if err != nil {
			return nil, err
		}
		q.Plane = analysis.PlaneOf(sharedInteractivity(points), q.Y)
	}
	names, err := s.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	sel, err := q.Filter.Results(ctx, s, query.Scope{AsOf: q.Day})
	if err != nil {
		return nil, err
	}
	sel.To = q.Day
	const everyHardware = 10_000
	groups, err := s.Groups(ctx, store.Grouping{Selection: sel, By: []store.Attribute{store.ByHardware}, Members: true, Limit: everyHardware})
	if err != nil {
		return nil, err
	}
	past, err := LoadPast(ctx, s, sel)
	if err != nil {
		return nil, err
	}
	if err := q.checkAxesAndPrices(names, slices.AppendSeq(slices.Clone(q.Own), maps.Values(past.points))); err != nil {
		return nil, err
	}
	byHardware := map[string]Timeline{}
	for _, g := range groups {
		byHardware[*g.Values[0]] = past.Of(g.MemberIDs)
	}
	trends := []Trend{}
	for _, hardware := range slices.Sorted(maps.Keys(byHardware)) {
		values := byHardware[hardware].changes(q)
		for i := range values {
			q.Pricing.appraise(names, &values[i].Reading)
		}
		if values != nil {
			trends = append(trends, Trend{Hardware: hardware, XMetric: q.X, YMetric: q.Y, Values: values})
		}
	}
	return trends, nil
}

// A Past is the published history of some curves. Its points are brief ones, with their flags.
type Past struct {
	stacks map[domain.Curve]domain.Stack
	points map[int64]*domain.Point
}

// LoadPast reads whole curves, since a run replaces a selection's points even where it has none of them.
func LoadPast(ctx context.Context, s *store.Snapshot, sel store.Selection) (*Past, error) {
	curves := sel.Curves()
	curves.Brief = true
	stacks, err := s.History(ctx, curves)
	if err != nil {
		return nil, err
	}
	past := &Past{stacks: stacks, points: map[int64]*domain.Point{}}
	for _, stack := range stacks {
		for _, layer := range stack {
			for _, p := range layer.Points {
				past.points[p.ID] = p
			}
		}
	}
	sel.Flagged = new(true)
	flagged, err := s.AllPoints(ctx, sel)
	for _, p := range flagged {
		if brief := past.points[p.ID]; brief != nil {
			brief.Flags = p.Flags
		}
	}
	return past, err
}

// A Timeline is some points of a Past, with the curves that they lie on.
type Timeline struct {
	stacks  map[domain.Curve]domain.Stack
	members map[int64]bool
}

// Of returns the timeline of the points with these ids.
func (p *Past) Of(ids []int64) Timeline {
	t := Timeline{stacks: map[domain.Curve]domain.Stack{}, members: map[int64]bool{}}
	for _, id := range ids {
		if point := p.points[id]; point != nil {
			t.members[id] = true
			t.stacks[point.Curve()] = p.stacks[point.Curve()]
		}
	}
	return t
}

// On draws the points that were published at the end of a day.
func (t Timeline) On(day time.Time, plane analysis.Plane) Drawing {
	var points []*domain.Point
	for _, stack := range t.stacks {
		winner := sort.Search(len(stack), func(i int) bool { return !stack[i].Run.Midnight().After(day) })
		if winner == len(stack) {
			continue
		}
		for _, p := range stack[winner:].Points() {
			if t.members[p.ID] {
				points = append(points, p)
			}
		}
	}
	return Draw(plane, points)
}

func (t Timeline) days() []time.Time {
	var days []time.Time
	for _, stack := range t.stacks {
		for _, layer := range stack {
			days = append(days, layer.Run.Midnight())
		}
	}
	slices.SortFunc(days, time.Time.Compare)
	return slices.CompactFunc(days, time.Time.Equal)
}

// changes begins with the first day that has a value.
func (t Timeline) changes(q FrontierQuery) (values []DayReading) {
	last := &Reading{}
	for _, day := range t.days() {
		if !q.Day.IsZero() && day.After(q.Day) {
			break
		}
		r := t.On(day, q.Plane).Read(q.At)
		if CompareFigures(r.Figure(), last.Figure(), false) != 0 || !slices.Equal(r.Evidence, last.Evidence) {
			values = append(values, DayReading{Date: day.Format(time.DateOnly), Day: day, Reading: *r})
		}
		last = r
	}
	return values
}
