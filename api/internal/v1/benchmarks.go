package v1

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

type benchmarksRequest struct {
	curves      store.CurveSet
	moment      store.Moment
	asOfRun     int64 // leave out what started after this run
	calculator  bool
	strictPower bool
}

func benchmarks(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
	rows, request, err := selectRows(ctx, s, query)
	if err != nil {
		return nil, err
	}
	if request.calculator {
		return streamRows(rows, calculatorView), nil
	}
	return streamRows(rows, fullView), nil
}

func readBenchmarksRequest(ctx context.Context, s *store.Snapshot, query url.Values) (request benchmarksRequest, err error) {
	request.curves.Brief = true
	if request.curves.Models, err = modelKeys(ctx, s, query); err != nil {
		return request, err
	}
	if err := request.readMoment(query); err != nil {
		return request, err
	}
	if err := request.readView(query); err != nil || request.asOfRun == 0 {
		return request, err
	}
	run, err := s.Run(ctx, request.asOfRun)
	if errors.Is(err, domain.ErrNotFound) {
		return request, nil
	}
	if err == nil && run.Status == domain.Official {
		request.moment.StartedBy = run.RankedAt
	}
	return request, err
}

// selectRows returns the sorted rows that a query asks for.
func selectRows(ctx context.Context, s *store.Snapshot, query url.Values) ([]benchmarkRow, benchmarksRequest, error) {
	request, err := readBenchmarksRequest(ctx, s, query)
	if err != nil {
		return nil, request, err
	}
	stacks, err := s.Stacks(ctx, request.curves, request.moment)
	if err != nil {
		return nil, request, err
	}
	var rows []benchmarkRow
	for _, stack := range stacks {
		rows = appendRows(rows, stack)
	}
	// The run of an as-of request sets its moment, and may be of another model.
	if request.asOfRun == 0 || slices.ContainsFunc(rows, func(r benchmarkRow) bool { return r.Run.RunID == request.asOfRun }) {
		replies.DependOn(ctx, replies.Models(request.curves.Models))
	}
	if request.strictPower {
		rows = slices.DeleteFunc(rows, func(r benchmarkRow) bool {
			valid, _ := r.Metrics.Get("power_valid")
			schema, _ := r.Metrics.Get("power_metric_schema_version")
			return valid != 1 || schema != 2
		})
	}
	rankConfigs(rows)
	slices.SortFunc(rows, func(a, b benchmarkRow) int {
		if c := cmp.Or(a.configRank-b.configRank, a.Conc-b.Conc); c != 0 {
			return c
		}
		return a.Compare(b.Point)
	})
	return rows, request, nil
}

// readMoment checks the parameters in the order in which the dashboard expects their errors.
func (r *benchmarksRequest) readMoment(query url.Values) (err error) {
	if text := query.Get("date"); text != "" {
		if r.moment.Day, err = parseDay(text); err != nil {
			return err
		}
	}
	exact, err := parseSwitch(query, "exact")
	if err != nil {
		return err
	}
	var runID int64
	if text := query.Get("runId"); text != "" {
		if runID, err = strconv.ParseInt(text, 10, 64); err != nil || text[0] < '1' || runID > domain.MaxID {
			return badRequest("runId must be a positive integer GitHub Actions run ID")
		}
	}
	exactRun, err := parseSwitch(query, "exactRun")
	switch {
	case err != nil:
		return err
	case exactRun && runID == 0:
		return badRequest("exactRun=true requires runId")
	case query.Get("view") == "calculator": // takes only the day
	case exactRun:
		r.moment = store.Moment{RunID: runID}
	case exact:
		r.moment.ExactDay = true
	case !r.moment.Day.IsZero():
		r.asOfRun = runID
	}
	return nil
}

func (r *benchmarksRequest) readView(query url.Values) error {
	view := query.Get("view")
	if r.calculator = view == "calculator"; view != "" && !r.calculator {
		return badRequest("Unknown view")
	}
	if r.calculator {
		parameter := "scenario"
		if query.Get("scenario") == "" && query.Has("sequence") {
			parameter = "sequence"
		}
		workload, named := sequences[query.Get(parameter)]
		if !named {
			return badRequest("Unknown calculator " + parameter)
		}
		r.curves.Workload = &workload
	}
	switch filter := query.Get("powerValid"); {
	case filter == "":
	case filter != "strictV2":
		return badRequest("Unknown powerValid filter")
	case r.calculator:
		return badRequest("powerValid cannot be combined with view=calculator")
	default:
		r.strictPower = true
	}
	return nil
}

func history(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
	rows, workload, err := historyRows(ctx, s, query)
	if err != nil {
		return nil, err
	}
	for _, named := range sequences {
		if named == workload && query.Get("view") == "calculator" {
			return streamRows(rows, calculatorView), nil
		}
	}
	return streamRows(rows, historyView), nil
}

// historyRows returns each curve as every one of its runs left it, sorted.
func historyRows(ctx context.Context, s *store.Snapshot, query url.Values) (rows []benchmarkRow, workload domain.Workload, err error) {
	agentic := query.Get("benchmarkType") == domain.AgenticTraces
	if !agentic {
		workload = domain.Workload{ISL: parseLength(query.Get("isl")), OSL: parseLength(query.Get("osl"))}
	}
	if query.Get("model") == "" || !agentic && (workload.ISL == 0 || workload.OSL == 0) {
		return nil, workload, badRequest("model, isl, and osl are required")
	}
	models, err := modelKeys(ctx, s, query)
	if err != nil {
		return nil, workload, err
	}
	replies.DependOn(ctx, replies.Models(models))
	stacks, err := s.History(ctx, store.CurveSet{Models: models, Workload: &workload, Brief: true})
	for _, stack := range stacks {
		for i := range stack {
			rows = appendRows(rows, stack[i:])
		}
	}
	rankConfigs(rows)
	slices.SortFunc(rows, compareInHistory)
	return rows, workload, err
}

func compareInHistory(a, b benchmarkRow) int {
	if c := cmp.Or(cmp.Compare(a.day, b.day), a.configRank-b.configRank, a.Conc-b.Conc); c != 0 {
		return c
	}
	return cmp.Or(a.winner.CompareRank(b.winner), a.Compare(b.Point))
}

// parseLength returns 0 for no number, and -1 for a number that no length can be.
func parseLength(text string) int {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	switch {
	case err != nil || math.IsNaN(n) || math.IsInf(n, 0):
		return 0
	case n != math.Trunc(n) || math.Abs(n) > math.MaxInt32:
		return -1
	}
	return int(n)
}
