package v1

import (
	"cmp"
	"context"
	"fmt"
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

func submissions(ctx context.Context, s *store.Snapshot, _ url.Values) (any, error) {
	return func(w *echo.Response) error {
		volume := volumes{}
		if _, err := io.WriteString(w, `{"summary":`); err != nil {
			return err
		}
		if err := spanReader[*summaryRow](volume.summaryIn).writeList(ctx, s, newestFirst, w); err != nil {
			return err
		}
		_, err := fmt.Fprintf(w, `,%s}`, members(map[string]any{"volume": volume.rows()}))
		return err
	}, nil
}

// volumes counts points by day and hardware.
type volumes map[volumeRow]int

// summaryIn also counts the span's points.
func (volume volumes) summaryIn(ctx context.Context, s *store.Snapshot, span store.Span) ([]*summaryRow, error) {
	outlines, err := s.Outlines(ctx, span)
	if err != nil {
		return nil, err
	}
	groups := map[submission][]*store.Outline{}
	for _, o := range outlines {
		c, date := o.Config, o.Day.Format(time.DateOnly)
		key := submission{deploymentOf(c), c.Multinode, c.Prefill.GPUs, c.Decode.GPUs, c.Prefill.TP, c.Prefill.EP, c.Decode.TP, c.Decode.EP, date}
		groups[key] = append(groups[key], o)
		volume[volumeRow{Date: date, Hardware: c.Hardware}] += len(o.Concs)
	}
	summary := make([]*summaryRow, 0, len(groups))
	for key, group := range groups {
		summary = append(summary, summarize(key, group))
	}
	slices.SortFunc(summary, func(a, b *summaryRow) int {
		if c := cmp.Or(cmp.Compare(b.Date, a.Date), cmp.Compare(b.TotalDatapoints, a.TotalDatapoints)); c != 0 {
			return c
		}
		return a.first.Compare(b.first)
	})
	return summary, nil
}

func (volume volumes) rows() []volumeRow {
	days := slices.SortedFunc(maps.Keys(volume), func(a, b volumeRow) int {
		return cmp.Or(cmp.Compare(a.Date, b.Date), cmp.Compare(a.Hardware, b.Hardware))
	})
	for i, day := range days {
		days[i].Datapoints = volume[day]
	}
	return view.List(days)
}

func summarize(key submission, group []*store.Outline) *summaryRow {
	row := &summaryRow{submission: key, first: group[0].Config}
	var concs []int
	var workloads []domain.Workload
	image := ""
	for _, o := range group {
		concs, image = append(concs, o.Concs...), max(image, o.Image)
		if !slices.Contains(workloads, o.Workload) {
			workloads = append(workloads, o.Workload)
		}
		if o.Config.Compare(row.first) < 0 {
			row.first = o.Config
		}
	}
	slices.Sort(concs)
	row.TotalDatapoints, row.MaxConcurrency, row.Image = len(concs), concs[len(concs)-1], view.Optional(image)
	row.DistinctSequences, row.DistinctConcurrencies = len(workloads), len(slices.Compact(concs))
	return row
}
