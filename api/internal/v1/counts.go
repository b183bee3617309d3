package v1

import (
	"context"
	"io"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

type reliabilityRow struct {
	Hardware string `json:"hardware"`
	Date     string `json:"date"`
	NSuccess int    `json:"n_success"`
	Total    int    `json:"total"`
}

func reliability(ctx context.Context, s *store.Snapshot, _ url.Values) (any, error) {
	counts, err := s.JobCounts(ctx)
	rows := make([]reliabilityRow, len(counts))
	for i, c := range counts {
		rows[i] = reliabilityRow{c.Hardware, c.Day.Format(time.DateOnly), c.Succeeded, c.Total}
	}
	return rows, err
}

// A submission is what splits the summary's rows. Worker counts and DP attention do not.
type submission struct {
	deployment
	IsMultinode   bool   `json:"is_multinode"`
	NumPrefillGPU int    `json:"num_prefill_gpu"`
	NumDecodeGPU  int    `json:"num_decode_gpu"`
	PrefillTP     int    `json:"prefill_tp"`
	PrefillEP     int    `json:"prefill_ep"`
	DecodeTP      int    `json:"decode_tp"`
	DecodeEP      int    `json:"decode_ep"`
	Date          string `json:"date"`
}

type summaryRow struct {
	submission
	TotalDatapoints       int     `json:"total_datapoints"`
	DistinctSequences     int     `json:"distinct_sequences"`
	DistinctConcurrencies int     `json:"distinct_concurrencies"`
	MaxConcurrency        int     `json:"max_concurrency"`
	Image                 *string `json:"image"`

	first *domain.Config // breaks ties in the order
}

type volumeRow struct {
	Date       string `json:"date"`
	Hardware   string `json:"hardware"`
	Datapoints int    `json:"datapoints"`
}

// spanSubmissions is one span's share of both lists.
type spanSubmissions struct{ summary, volume packedItems }

func submissions() route {
	spans := &spanCache[[]*store.Outline, spanSubmissions]{order: newestFirst, read: readOutlines, build: packSubmissions}
	return func(ctx context.Context, s *store.Snapshot, _ url.Values) (any, error) {
		return func(w *echo.Response) error {
			return writeSubmissions(w, func(use func(spanSubmissions) error) error { return spans.each(ctx, s, use) })
		}, nil
	}
}

func writeSubmissions(w io.Writer, eachSpan func(use func(spanSubmissions) error) error) error {
	if _, err := io.WriteString(w, `{"summary":`); err != nil {
		return err
	}
	var volumes []packedItems
	err := writeArray(w, func(add func(packedItems) error) error {
		return eachSpan(func(span spanSubmissions) error {
			volumes = append(volumes, span.volume)
			return add(span.summary)
		})
	})
	if err != nil {
		return err
	}
	if _, err := io.WriteString(w, `,"volume":`); err != nil {
		return err
	}
	err = writeArray(w, func(add func(packedItems) error) error {
		for _, volume := range slices.Backward(volumes) {
			if err := add(volume); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, `}`)
	return err
}

func readOutlines(ctx context.Context, s *store.Snapshot, span store.Span) ([]*store.Outline, error) {
	return s.Outlines(ctx, span)
}

func packSubmissions(outlines []*store.Outline) (part spanSubmissions, err error) {
	days := map[time.Time][]*store.Outline{}
	for _, o := range outlines {
		days[o.Day] = append(days[o.Day], o)
	}
	var summaries [][]*summaryRow
	var volume []volumeRow
	for _, day := range slices.SortedFunc(maps.Keys(days), time.Time.Compare) {
		date := day.Format(time.DateOnly)
		summary := summaryOfDay(date, days[day])
		summaries = append(summaries, summary)
		volume = append(volume, volumeOfDay(date, summary)...)
	}
	slices.Reverse(summaries)
	part.summary, err = packItems(slices.Concat(summaries...))
	if err != nil {
		return part, err
	}
	part.volume, err = packItems(volume)
	return part, err
}

func summaryOfDay(date string, outlines []*store.Outline) []*summaryRow {
	groups := make(map[submission][]*store.Outline, len(outlines))
	for _, o := range outlines {
		c := o.Config
		key := submission{deploymentOf(c), c.Multinode, c.Prefill.GPUs, c.Decode.GPUs, c.Prefill.TP, c.Prefill.EP, c.Decode.TP, c.Decode.EP, date}
		groups[key] = append(groups[key], o)
	}
	summary := make([]*summaryRow, 0, len(groups))
	for key, group := range groups {
		summary = append(summary, summarize(key, group))
	}
	slices.SortFunc(summary, func(a, b *summaryRow) int {
		if a.TotalDatapoints != b.TotalDatapoints {
			return b.TotalDatapoints - a.TotalDatapoints
		}
		return a.first.Compare(b.first)
	})
	return summary
}

func volumeOfDay(date string, summary []*summaryRow) (rows []volumeRow) {
	points := map[string]int{}
	for _, row := range summary {
		points[row.Hardware] += row.TotalDatapoints
	}
	for _, hardware := range slices.Sorted(maps.Keys(points)) {
		rows = append(rows, volumeRow{Date: date, Hardware: hardware, Datapoints: points[hardware]})
	}
	return rows
}

func summarize(key submission, group []*store.Outline) *summaryRow {
	row := &summaryRow{submission: key, first: group[0].Config}
	var concs []int32
	workloads := map[domain.Workload]bool{}
	image := ""
	for _, o := range group {
		concs, image = append(concs, o.Concs...), max(image, o.Image)
		workloads[o.Workload] = true
		if o.Config != row.first && o.Config.Compare(row.first) < 0 {
			row.first = o.Config
		}
	}
	slices.Sort(concs)
	row.TotalDatapoints, row.MaxConcurrency, row.Image = len(concs), int(concs[len(concs)-1]), view.Optional(image)
	row.DistinctSequences, row.DistinctConcurrencies = len(workloads), len(slices.Compact(concs))
	return row
}
