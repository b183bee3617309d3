package v1

import (
	"context"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

// Where a tier lies on a frontier.
const (
	interpolated = "interpolated"
	clampedLow   = "clamped_low"
	unreachable  = "unreachable"
)

// A tierRow is one hardware's best output throughput at one interactivity.
type tierRow struct {
	Hardware         string    `json:"hardware"`
	Workload         string    `json:"workload"`
	Tier             float64   `json:"tier"`
	Throughput       float64   `json:"output_tput_per_gpu"`
	Boundary         string    `json:"boundary"`
	FrontierPoints   int       `json:"frontier_points"`
	MinInteractivity float64   `json:"frontier_min_interactivity"`
	MaxInteractivity float64   `json:"frontier_max_interactivity"`
	LatestDate       string    `json:"latest_date"`
	OldestDate       string    `json:"oldest_frontier_date"`
	IsInterpolated   bool      `json:"is_interpolated"`
	EvidenceDate     *dayRange `json:"evidence_date"`
}

type dayRange struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func tcoFeed(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
	names, err := s.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	r, err := readTCORequest(names, query)
	if err != nil {
		return nil, err
	}
	replies.DependOn(ctx, replies.Models(r.keys))
	rows, workloads := []tierRow{}, []string{}
	for _, workload := range r.workloads {
		stacks, err := s.Stacks(ctx, store.CurveSet{Models: r.keys, Workload: &workload}, store.Moment{Day: r.day})
		if err != nil {
			return nil, err
		}
		byHardware, name := map[string][]*domain.Point{}, fmt.Sprintf("%dx%d", workload.ISL, workload.OSL)
		for curve, stack := range stacks {
			byHardware[curve.Hardware] = append(byHardware[curve.Hardware], stack.Points()...)
		}
		for _, hardware := range slices.Sorted(maps.Keys(byHardware)) {
			rows = append(rows, readTiers(tierRow{Hardware: hardware, Workload: name}, byHardware[hardware], r.tiers)...)
		}
		workloads = append(workloads, name)
	}
	reply := map[string]any{"model": r.model, "db_model_keys": r.keys, "date": view.Optional(query.Get("date")), "workloads": workloads, "tiers": r.tiers, "rows": rows}
	switch {
	case r.scores && r.csv:
		return scoresCSV(r.score(rows, workloads), workloads), nil
	case r.scores:
		reply["rows"], reply["weights"], reply["workload_weights"], reply["alpha"] = r.score(rows, workloads), r.weights, r.workloadWeights, r.alpha
	case r.csv:
		return tiersCSV(rows), nil
	}
	return reply, nil
}

// tcoPlane keeps outliers, so that the feed gives the dashboard's own numbers.
var tcoPlane = analysis.Plane{X: domain.Interactivity, Y: "output_tput_per_gpu", KeepOutliers: true}

// readTiers fills in row for each tier, from the frontier of the points.
func readTiers(row tierRow, points []*domain.Point, tiers []float64) (rows []tierRow) {
	slices.SortFunc(points, func(a, b *domain.Point) int { return b.Run.CompareRank(a.Run) }) // Of equal points the newest is the evidence.
	places := tcoPlane.Place(points)
	for i, place := range places {
		if itl, _ := points[place.Index].Metrics.Get("median_itl"); place.X <= 0 && itl > 0 {
			places[i].X = 1 / itl
		}
	}
	frontier := tcoPlane.Best(places)
	if len(frontier) == 0 {
		return nil
	}
	daysOf := func(places []analysis.XY) *dayRange {
		days := make([]string, len(places))
		for i, place := range places {
			days[i] = points[place.Index].Run.Day()
		}
		return &dayRange{slices.Min(days), slices.Max(days)}
	}
	first, last, days := frontier[0], frontier[len(frontier)-1], daysOf(frontier)
	row.FrontierPoints, row.MinInteractivity, row.MaxInteractivity = len(frontier), round3(first.X), round3(last.X)
	row.OldestDate, row.LatestDate = days.From, days.To
	for _, tier := range tiers {
		row := row
		switch row.Tier = tier; {
		case tier < first.X:
			row.Boundary, row.Throughput, row.EvidenceDate = clampedLow, round3(first.Y), daysOf(frontier[:1])
		case tier > last.X:
			row.Boundary = unreachable
		default:
			reading, _ := frontier.At(tier)
			row.Boundary, row.Throughput = interpolated, round3(min(max(reading.Y, last.Y), first.Y))
			row.IsInterpolated, row.EvidenceDate = reading.Interpolated(), daysOf(reading.Evidence)
		}
		rows = append(rows, row)
	}
	return rows
}

func round3(value float64) float64 {
	if rounded := math.Round(value*1000) / 1000; !math.IsInf(rounded, 0) {
		return rounded
	}
	return value
}

func tiersCSV(rows []tierRow) csvText {
	text := csvText("hardware,workload,tier,output_tput_per_gpu,boundary,frontier_points,frontier_min_interactivity,frontier_max_interactivity,latest_date,oldest_frontier_date\n")
	for _, r := range rows {
		text = text.withLine(r.Hardware, r.Workload, decimal(r.Tier), decimal(r.Throughput), r.Boundary, strconv.Itoa(r.FrontierPoints),
			decimal(r.MinInteractivity), decimal(r.MaxInteractivity), r.LatestDate, r.OldestDate)
	}
	return text
}

// withLine quotes nothing: cells are catalog keys, days and numbers.
func (t csvText) withLine(cells ...string) csvText {
	return append(t, strings.Join(cells, ",")+"\n"...)
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
