package resolve

import (
	"context"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// A Run is a workflow run.
type Run struct {
	inBatch[*Run]
	view.Run
	stored *domain.Run
}

func newRun(run *domain.Run) *Run { return &Run{Run: view.RunOf(run), stored: run} }

func (run *Run) number() int64 { return run.stored.RunID }

func (r *request) runs(ctx context.Context, ids []int64) (map[int64]*Run, error) {
	runs, err := r.snapshot.RunsByID(ctx, ids)
	return presentAll(runs, newRun), err
}

// MergeRun is the run that published this one.
func (run *Run) MergeRun(ctx context.Context) (*Run, error) {
	return load(ctx, run, func(run *Run) int64 { return run.stored.MergeRunID }, (*request).runs)
}

// SourceRun is the run that this one publishes.
func (run *Run) SourceRun(ctx context.Context) (*Run, error) {
	return load(ctx, run, func(run *Run) int64 { return run.stored.Reuses.RunID }, (*request).runs)
}

// Attempts lists its tries.
func (run *Run) Attempts(ctx context.Context) ([]*Attempt, error) {
	return load(ctx, run, (*Run).number, (*request).attempts)
}

// StateChanges lists operators' decisions.
func (run *Run) StateChanges(ctx context.Context) ([]*StateChange, error) {
	return load(ctx, run, (*Run).number, func(r *request, ctx context.Context, ids []int64) (map[int64][]*StateChange, error) {
		changes, err := r.snapshot.ChangesOf(ctx, ids)
		byRun := map[int64][]*StateChange{}
		for _, c := range changes {
			byRun[c.RunID] = append(byRun[c.RunID], &StateChange{Action: c.Action, Attempt: view.Optional(c.Attempt), PointID: view.OptionalID(c.ResultID),
				MergeRunID: view.OptionalID(c.MergeRunID), Date: view.Optional(c.Date), By: c.By, Reason: c.Reason, At: c.At})
		}
		return byRun, err
	})
}

func (r *request) pointsOfRuns(ctx context.Context, ids []int64) (map[int64][]*domain.Point, error) {
	points, err := r.snapshot.SelectedPoints(ctx, store.Selection{Matches: []store.Match{{Attribute: store.ByRun, Values: ids}}}, r.rowLimit())
	return grouped(points, func(p *domain.Point) int64 { return p.Run.RunID }), r.admit(ctx, points, err)
}

// Curves lists the curves that it has points on.
func (run *Run) Curves(ctx context.Context) ([]*Curve, error) {
	return load(ctx, run, (*Run).number, func(r *request, ctx context.Context, ids []int64) (map[int64][]*Curve, error) {
		points, err := r.pointsOfRuns(ctx, ids)
		return presentLists(points, func(points []*domain.Point) []*Curve {
			return mapped(slices.SortedFunc(maps.Keys(domain.ByCurve(points)), domain.Curve.Compare), newCurve)
		}), err
	})
}

// Lines lists its lines.
func (run *Run) Lines(ctx context.Context) ([]*Line, error) {
	return load(ctx, run, (*Run).number, func(r *request, ctx context.Context, ids []int64) (map[int64][]*Line, error) {
		points, err := r.pointsOfRuns(ctx, ids)
		return presentLists(points, linesOf), err
	})
}

var ofRun = ownership[*Run, int64]{by: store.ByRun, key: (*Run).number, belowRun: true}

// Points lists its points.
func (run *Run) Points(ctx context.Context, filter Filter, orderBy *ResultOrder, first int, after *string) (*PointConnection, error) {
	return listOwned(ctx, run, ofRun, pointKind, resultList{filter, orderBy, window{first, after}})
}

// Evals lists its evals.
func (run *Run) Evals(ctx context.Context, filter Filter, orderBy *ResultOrder, first int, after *string) (*EvalConnection, error) {
	return listOwned(ctx, run, ofRun, evalKind, resultList{filter, orderBy, window{first, after}})
}

// Changelog lists its entries.
func (run *Run) Changelog(ctx context.Context) ([]*ChangelogEntry, error) {
	return children(ctx, run, func(run *Run) []*ChangelogEntry {
		return mapped(orZero(run.stored.Changelog).Entries, func(e domain.ChangelogEntry) *ChangelogEntry { return newEntry(run.stored, e) })
	})
}

// A ChangelogEntry is one entry of a run's changelog.
type ChangelogEntry struct {
	inBatch[*ChangelogEntry]
	ConfigKeys            []string
	Description           string
	PRLink                *string
	PR                    *int
	EvalsOnly, AppendOnly bool

	owner *domain.Run
}

func newEntry(run *domain.Run, e domain.ChangelogEntry) *ChangelogEntry {
	return &ChangelogEntry{ConfigKeys: e.ConfigKeys, Description: e.Description, PRLink: view.Optional(e.PRLink), PR: view.Optional(e.PR()),
		EvalsOnly: e.EvalsOnly, AppendOnly: e.AppendOnly, owner: run}
}

func (r *request) entries(ctx context.Context, items []store.ListItem) ([]*ChangelogEntry, error) {
	runs, err := r.snapshot.RunsByID(ctx, idsOf(items))
	if err != nil {
		return nil, err
	}
	return together(items, func(item store.ListItem) *ChangelogEntry {
		return newEntry(runs[item.ID], runs[item.ID].Changelog.Entries[item.Part])
	}), nil
}

// Run is the run that has the entry.
func (e *ChangelogEntry) Run(ctx context.Context) (*Run, error) {
	return link(ctx, e, func(e *ChangelogEntry) *domain.Run { return e.owner }, newRun)
}
