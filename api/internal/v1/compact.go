package v1

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

type compactAvailabilityReply struct {
	Dates          table[string] `json:"dates"`
	Models         table[string] `json:"models"`
	Precisions     table[string] `json:"precisions"`
	Hardware       table[string] `json:"hardware"`
	Frameworks     table[string] `json:"frameworks"`
	SpecMethods    table[string] `json:"specMethods"`
	BenchmarkTypes table[string] `json:"benchmarkTypes"`
	Lines          [][]any       `json:"lines"`
}

func compactAvailability(ctx context.Context, s *store.Snapshot, _ url.Values) (any, error) {
	r := &compactAvailabilityReply{Lines: [][]any{}}
	var lines table[[9]any]
	days := map[int][]int64{}
	spans, err := spansIn(ctx, s, oldestFirst)
	if err != nil {
		return nil, err
	}
	for _, span := range spans {
		measured, err := readOffers(ctx, s, span)
		if err != nil {
			return nil, err
		}
		for _, row := range availabilityRows(measured) {
			line := lines.index([9]any{r.Models.index(row.Model), valueOrNil(row.ISL), valueOrNil(row.OSL), r.Precisions.index(row.Precision),
				r.Hardware.index(row.Hardware), r.Frameworks.index(row.Framework), r.SpecMethods.index(row.SpecMethod), row.Disagg,
				r.BenchmarkTypes.index(row.BenchmarkType)})
			days[line] = append(days[line], int64(r.Dates.index(row.Date)))
		}
	}
	for i, line := range lines.values {
		r.Lines = append(r.Lines, append(line[:], gapList(days[i])))
	}
	return r, nil
}

// valueOrNil makes an optional value comparable by what it holds.
func valueOrNil[T any](value *T) any {
	if value == nil {
		return nil
	}
	return *value
}

type numberedConfig struct {
	number int64
	config
}

func (c numberedConfig) MarshalJSON() ([]byte, error) {
	return json.Marshal(append([]any{c.number}, c.tuple()...))
}

type compactEvaluationsReply struct {
	Configs table[numberedConfig] `json:"configs"`
	Runs    table[[2]any]         `json:"runs"`
	Rows    []json.RawMessage     `json:"rows"`
}

func compactEvaluations(ctx context.Context, s *store.Snapshot, _ url.Values) (any, error) {
	r := &compactEvaluationsReply{Rows: []json.RawMessage{}}
	spans, err := spansIn(ctx, s, newestFirst)
	if err != nil {
		return nil, err
	}
	for _, span := range spans {
		evals, err := readEvals(ctx, s, span)
		if err != nil {
			return nil, err
		}
		for _, row := range evalRows(evals) {
			packed, err := json.Marshal(r.pack(row))
			if err != nil {
				return nil, err
			}
			r.Rows = append(r.Rows, packed)
		}
	}
	return r, nil
}

func (r *compactEvaluationsReply) pack(row evalRow) []any {
	metrics := map[string]any{}
	for _, name := range []string{"em_strict", "em_strict_se", "score", "score_se", "dp"} {
		if value, found := row.Metrics[name]; found {
			metrics[name] = value
		}
	}
	return []any{row.ID, r.Configs.index(numberedConfig{row.ConfigID, row.config}), row.Task, row.Date, row.Conc,
		r.Runs.index([2]any{row.Timestamp, valueOrNil(row.RunURL)}), metrics, row.SpecAlgorithm, row.SpecDraftModel}
}

func dailyReliability(ctx context.Context, s *store.Snapshot, _ url.Values) (any, error) {
	counts, err := s.JobCounts(ctx) // by day and hardware
	var sums []reliabilityRow
	for i, c := range counts {
		if i == 0 || !c.Day.Equal(counts[i-1].Day) || c.Hardware != counts[i-1].Hardware {
			sums = append(sums, reliabilityRow{Hardware: c.Hardware, Date: c.Day.Format(time.DateOnly)})
		}
		sum := &sums[len(sums)-1]
		sum.NSuccess, sum.Total = sum.NSuccess+c.Succeeded, sum.Total+c.Total
	}
	return view.List(slices.DeleteFunc(sums, func(r reliabilityRow) bool { return r.NSuccess == 0 && r.Total == 0 })), err
}

type changelogDay struct {
	Date       string         `json:"date"`
	Runs       []runRow       `json:"runs"`
	Changelogs []changelogRow `json:"changelogs"`
	RunConfigs []runConfigRow `json:"runConfigs"`
}

// workflowChangelogs lists every day with a run, since every run has a changelog entry.
func workflowChangelogs(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
	from, err := parseDay(query.Get("from"))
	if err != nil {
		return nil, err
	}
	to, err := parseDay(query.Get("to"))
	if err != nil {
		return nil, err
	}
	days, err := s.DaysWithRuns(ctx, from, to)
	dates := make([]changelogDay, len(days))
	for i, day := range days {
		workflow, err := workflowOfDay(ctx, s, day, query)
		if err != nil {
			return nil, err
		}
		dates[i] = changelogDay{day.Format(time.DateOnly), workflow.Runs, workflow.Changelogs, workflow.RunConfigs}
	}
	return map[string]any{"dates": dates}, err
}
