package v1

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

type runInfo struct {
	ID         int64   `json:"id"`
	Name       string  `json:"name"`
	Branch     *string `json:"branch"`
	SHA        string  `json:"sha"`
	CreatedAt  string  `json:"createdAt"`
	URL        string  `json:"url"`
	Conclusion *string `json:"conclusion"`
	Status     *string `json:"status"`
}

func runInfoOf(run *domain.Run) runInfo {
	return runInfo{run.RunID, run.Name, view.Optional(run.Branch), run.HeadSHA, isoTime(run.CreatedAt), run.URL,
		view.Optional(run.Conclusion), view.Optional(run.Progress)}
}

type overlayInfo struct {
	runInfo
	IsNonMainBranch bool `json:"isNonMainBranch"`
}

// An overlay collects the runs that the dashboard draws over its charts.
type overlay struct {
	infos      []overlayInfo
	benchmarks *rowEncoder
	evals      []evalRow
	configs    int64 // numbered so far
}

// unofficialRun shows any stored run, held rows included.
func unofficialRun(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
	ids, err := parseRunList(query.Get("runId"))
	if err != nil {
		return nil, err
	}
	o := overlay{benchmarks: newRowEncoder(unofficialView, 0), evals: []evalRow{}}
	for _, id := range ids {
		if err := o.add(ctx, s, id); err != nil {
			return nil, err
		}
	}
	return struct {
		RunInfos    []overlayInfo   `json:"runInfos"`
		Benchmarks  json.RawMessage `json:"benchmarks"`
		Evaluations []evalRow       `json:"evaluations"`
	}{o.infos, o.benchmarks.finish(), o.evals}, nil
}

func parseRunList(list string) ([]string, error) {
	if list == "" {
		return nil, badRequest("runId must be provided")
	}
	malformed := badRequest("runId must be a comma-separated list of numeric values")
	var ids []string
	seen := map[string]bool{}
	for id := range strings.SplitSeq(list, ",") {
		id = strings.TrimSpace(id)
		if strings.Trim(id, "0123456789") != "" {
			return nil, malformed
		}
		if number := strings.TrimLeft(id, "0"); id != "" && !seen[number] {
			ids, seen[number] = append(ids, id), true
		}
	}
	if len(ids) == 0 {
		return nil, malformed
	}
	return ids, nil
}

func (o *overlay) add(ctx context.Context, s *store.Snapshot, id string) error {
	runID, _ := strconv.ParseInt(id, 10, 64) // An id too large comes out as one that no run has.
	run, err := s.Run(ctx, runID)
	if errors.Is(err, domain.ErrNotFound) {
		return runNotFound(id)
	}
	if err != nil {
		return err
	}
	measuring, err := s.MeasuringRun(ctx, runID)
	switch {
	case errors.Is(err, domain.ErrNotFound):
		return explainEmpty(ctx, s, id, run)
	case err != nil:
		return err
	case measuring.Points+measuring.Evals == 0:
		return explainEmpty(ctx, s, id, measuring)
	}
	points, evals, err := s.Results(ctx, measuring.RunID, measuring.Attempt)
	if err != nil {
		return err
	}
	o.infos = append(o.infos, overlayInfo{runInfoOf(run), run.Branch != "main"})
	o.addEvals(run, evals, points)
	return o.addPoints(ctx, s, run, measuring, points)
}

// addPoints extends an append-only run's curves with the published ones, as its merge would.
func (o *overlay) addPoints(ctx context.Context, s *store.Snapshot, run, measuring *domain.Run, points []*domain.Point) (err error) {
	curves := domain.ByCurve(points)
	order := slices.SortedFunc(maps.Keys(curves), domain.Curve.Compare)
	var published map[domain.Curve]domain.Stack
	if measuring.AppendOnly && len(order) > 0 {
		if published, err = s.Stacks(ctx, store.CurveSet{Curves: order}, store.Moment{Without: measuring.RunID}); err != nil {
			return err
		}
	}
	day := run.CreatedAt.UTC().Format(time.DateOnly)
	for _, curve := range order {
		stack := append(domain.Stack{{Run: measuring, Points: curves[curve]}}, published[curve]...)
		origin := map[string]any{"date": day, "run_url": run.URL}
		if len(stack.Contributing()) > 1 {
			origin["curve_date"], origin["curve_run_started_at"], origin["curve_workflow_run_id"] = day, isoTime(run.CreatedAt), -run.RunID
		}
		own := members(origin)
		for i, p := range stack.Points() {
			if i < len(curves[curve]) {
				o.benchmarks.row("0", p, own)
				continue
			}
			origin["date"] = p.Run.Day()
			o.benchmarks.row(quoted(view.ID(p.ID)), p, members(origin))
		}
	}
	return nil
}

// addEvals numbers configs afresh for each run, which is how the dashboard keeps runs apart.
func (o *overlay) addEvals(run *domain.Run, evals []*domain.Eval, points []*domain.Point) {
	labels := map[domain.Config]map[string]string{}
	for _, p := range points {
		if p.Metrics.Labels["spec_algorithm"]+p.Metrics.Labels["spec_draft_model"] != "" {
			labels[p.Config] = p.Metrics.Labels
		}
	}
	numbers := map[config]int64{}
	for _, e := range evals {
		row := newEvalRow(e, run.CreatedAt, run.URL, labels[e.Config])
		key := row.config
		if key.IsMultinode = false; numbers[key] == 0 {
			o.configs++
			numbers[key] = o.configs
		}
		row.ID, row.ConfigID = -1, numbers[key]
		o.evals = append(o.evals, row)
	}
}
