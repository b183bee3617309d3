package resolve

import (
	"context"
	"slices"
	"time"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/store"
)

// mostTrendDays bounds both the count of a trend's readings and the days between two.
const mostTrendDays = 366

// Trends reads frontiers at one x, as they were published on a series of days.
func (Root) Trends(ctx context.Context, at float64, filter Filter, axes Axes, groupBy []string, count, everyDays int, until *string,
	first int, after *string) (*TrendConnection, error) {
	if min(count, everyDays) < 1 || max(count, everyDays) > mostTrendDays {
		return nil, refusal.New(refusal.BadArgument, "`count` and `everyDays` are from 1 to %d, not %d and %d", mostTrendDays, count, everyDays)
	}
	return read(ctx, func(r *request) (*TrendConnection, error) {
		plane, by, err := r.planeAndGrouping(ctx, filter, axes, groupBy)
		if err != nil {
			return nil, err
		}
		groups, past, err := r.past(ctx, filter, by, until)
		if err != nil {
			return nil, err
		}
		days := daysUntil(lastDayOf(groups, until), count, everyDays)
		key := func(g *store.ResultGroup) string { return shared{by, g.Values}.key() }
		return paged(groups, window{first, after}, key, func(g *store.ResultGroup) *Trend {
			return &Trend{shared: shared{by, g.Values}, timeline: past.Of(g.MemberIDs), plane: plane, at: at, days: days}
		})
	})
}

// past groups the official points of all days, and reads the history of their curves.
func (r *request) past(ctx context.Context, filter Filter, by []store.Attribute, until *string) ([]*store.ResultGroup, *published.Past, error) {
	sel, err := r.selection(ctx, filter, reach{})
	if err != nil {
		return nil, nil, err
	}
	if sel.Edition != nil || sel.Status != domain.Official {
		return nil, nil, refusal.New(refusal.BadArgument,
			"a trend reads the official history, so its filter takes no `scope: latest`, `asOf`, `runId` or other `status`; `until` sets its last day")
	}
	if until != nil {
		sel.GatesOf = day(until)
	}
	groups, err := r.groupsOf(ctx, store.Grouping{Selection: sel, By: by, Members: true})
	if err != nil || len(groups) == 0 {
		return nil, nil, err
	}
	if err := r.spend(len(membersOf(groups))); err != nil {
		return nil, nil, err
	}
	past, err := published.LoadPast(ctx, r.snapshot, sel)
	return groups, past, err
}

func lastDayOf(groups []*store.ResultGroup, until *string) (last time.Time) {
	if until != nil {
		return day(until)
	}
	for _, g := range groups {
		if g.LastDay.After(last) {
			last = g.LastDay
		}
	}
	return last
}

func daysUntil(last time.Time, count, every int) (days []time.Time) {
	for i := range count {
		days = append(days, last.AddDate(0, 0, -i*every))
	}
	slices.Reverse(days)
	return days
}

// A Trend is how a group's best result at some x has moved.
type Trend struct {
	inBatch[*Trend]
	shared   shared
	timeline published.Timeline
	plane    analysis.Plane
	at       float64
	days     []time.Time
}

// Group is what its points share.
func (t *Trend) Group(ctx context.Context) (*Group, error) {
	return child(ctx, t, func(t *Trend) *Group { return newGroup(t.shared) })
}

// Days lists its days.
func (t *Trend) Days(ctx context.Context) ([]*TrendDay, error) {
	return children(ctx, t, func(t *Trend) []*TrendDay {
		return mapped(t.days, func(day time.Time) *TrendDay { return &TrendDay{day: day, of: t} })
	})
}

// A TrendDay is one day of a trend.
type TrendDay struct {
	inBatch[*TrendDay]
	day time.Time
	of  *Trend
}

// Date is the day.
func (d *TrendDay) Date() string { return d.day.Format(time.DateOnly) }

// Reading is the value at the day's end.
func (d *TrendDay) Reading(ctx context.Context) (*Reading, error) {
	return child(ctx, d, func(d *TrendDay) *Reading {
		frontier := &Frontier{shared: d.of.shared, drawn: d.of.timeline.On(d.day, d.of.plane), brief: true}
		return frontier.read(d.of.at)
	})
}
