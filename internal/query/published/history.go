package published

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// A KeyHistory is one metric of a config key through its official runs.
type KeyHistory struct {
	ConfigKey string   `json:"config_key"`
	Metric    string   `json:"metric"`
	Metrics   []string `json:"metrics" doc:"All metrics that these points have"`
	Series    []Series `json:"series"`
}

// A Series is one topology and concurrency through time.
type Series struct {
	LineName
	Conc       int      `json:"conc"`
	Band       float64  `json:"band" doc:"The log ratio within which a change counts as noise. 0 for a metric that is not judged"`
	BandSource string   `json:"band_source"`
	Values     []Value  `json:"values" doc:"Oldest first"`
	Changes    []Change `json:"changes" doc:"Oldest first"`
}

// A Value is one run's measurement in a series.
type Value struct {
	PointID      string        `json:"point_id"`
	Run          view.RunRef   `json:"run"`
	PR           *int          `json:"pr"`
	PRURL        *string       `json:"pr_url"`
	Value        float64       `json:"value"`
	Image        *view.Image   `json:"image"`
	ImageChanged bool          `json:"image_changed" doc:"Its reference or digest is known to differ from the last one known before it"`
	ImageBefore  *view.Image   `json:"-"`
	Flags        []domain.Flag `json:"flags"`
}

// A Change is a value that leaves the level of those before it, with what came with it.
type Change struct {
	Value
	Index         int              `json:"index" doc:"Its place among the values, from 0"`
	Kind          string           `json:"kind" enum:"step,shift,blip,unconfirmed"`
	Verdict       analysis.Verdict `json:"verdict" enum:"improved,regressed"`
	Level         float64          `json:"level" doc:"Where the metric stood before"`
	ChangePct     float64          `json:"change_pct"`
	PreviousImage *view.Image      `json:"previous_image"`
	Reason        string           `json:"reason"`
}

// History follows a metric, by default throughput, through the published points
// of the filter's one config key.
func History(ctx context.Context, s *store.Snapshot, filter query.Filter, metric string) (*KeyHistory, error) {
	h := &KeyHistory{ConfigKey: filter.Get("config_key"), Metrics: []string{}, Series: []Series{}}
	h.Metric = cmp.Or(strings.TrimSpace(metric), domain.Throughput)
	if h.ConfigKey == "" {
		return nil, &query.Fault{Parameter: "config_key", Message: "expected a name"}
	}
	sel, err := filter.Results(ctx, s, query.Scope{})
	if err != nil {
		return nil, err
	}
	// Changes are found in the whole history, so a range only narrows what is shown.
	from, to := sel.From, sel.To
	sel.From, sel.To = time.Time{}, time.Time{}
	points, err := s.AllPoints(ctx, sel)
	if err != nil {
		return nil, err
	}
	if len(points) == 0 {
		return h, s.CheckConfigKey(ctx, h.ConfigKey)
	}
	if h.Metrics = metricsOf(points); !slices.Contains(h.Metrics, h.Metric) {
		return nil, unknownMetric("metric", h.Metric, h.Metrics)
	}
	points = slices.DeleteFunc(points, func(p *domain.Point) bool { _, measured := p.Metrics.Get(h.Metric); return !measured })
	slices.SortFunc(points, func(a, b *domain.Point) int {
		return cmp.Or(compareSeries(a, b), a.Run.CompareRank(b.Run), a.Compare(b))
	})

	start := 0
	for i, p := range points {
		if i+1 < len(points) && compareSeries(p, points[i+1]) == 0 {
			continue
		}
		series := seriesOf(points[start:i+1], h.Metric).within(from, to)
		if len(series.Values) > 0 {
			h.Series = append(h.Series, series)
		}
		start = i + 1
	}
	return h, nil
}

func compareSeries(a, b *domain.Point) int {
	return cmp.Or(a.Curve().Compare(b.Curve()), a.Config.Compare(&b.Config), cmp.Compare(a.OffloadMode, b.OffloadMode), cmp.Compare(a.Conc, b.Conc))
}

// metricsOf returns the names of all numbers among points, sorted.
func metricsOf(points []*domain.Point) []string {
	var names []string
	seen := map[*string]bool{} // Points share their lists of names.
	for _, p := range points {
		if first := &p.Metrics.Names[0]; !seen[first] {
			seen[first], names = true, append(names, p.Metrics.Names...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func unknownMetric(parameter, given string, known []string) error {
	if near := domain.Near(given, known); len(near) > 0 {
		return domain.Invalidf("%s: these points have no %q%s", parameter, given, domain.DidYouMean(near))
	}
	return domain.Invalidf("%s: these points have no %q; they have %s", parameter, given, strings.Join(known, ", "))
}

// bandOf learns a series' band from its newest values.
func bandOf(points []*domain.Point, before []domain.Image, metric string) analysis.Band {
	var past []analysis.PastRun
	for i := max(0, len(points)-analysis.HistoryRuns); i < len(points); i++ {
		value, _ := points[i].Metrics.Get(metric)
		past = append(past, analysis.PastRun{Values: []float64{value}, NewImage: differ(before[i], points[i].Image)})
	}
	return analysis.DefaultBand(metric).Learned(past)
}

func seriesOf(points []*domain.Point, metric string) Series {
	before := imagesBefore(points)
	first, band := points[0], bandOf(points, before, metric)
	series := Series{LineName: nameOf(first.Curve(), first.Shape()), Conc: first.Conc, Band: band.Width, BandSource: band.Source, Changes: []Change{}}
	numbers := make([]float64, len(points))
	for i, p := range points {
		numbers[i], _ = p.Metrics.Get(metric)
		run := runFor(p)
		series.Values = append(series.Values, Value{PointID: view.ID(p.ID), Run: view.RunRefOf(p.Run), PR: view.Optional(run.PR), PRURL: view.Optional(run.PullURL()),
			Value: numbers[i], Image: view.ImageOf(p.Image), ImageBefore: view.ImageOf(before[i]), ImageChanged: differ(before[i], p.Image), Flags: view.List(p.Flags)})
	}
	if band.Width == 0 {
		return series
	}
	for _, event := range analysis.ChangePoints(numbers, band.Width) {
		c := Change{Value: series.Values[event.Index], Index: event.Index, Kind: event.Kind, Verdict: analysis.Regressed,
			Level: event.Level, ChangePct: event.ChangePct, PreviousImage: series.Values[event.Index].ImageBefore}
		if (event.ChangePct > 0) != band.LowerIsBetter {
			c.Verdict = analysis.Improved
		}
		c.Reason = c.explain()
		series.Changes = append(series.Changes, c)
	}
	return series
}

// within keeps the values and changes of some days. A zero day is no limit.
func (s Series) within(from, to time.Time) Series {
	outside := func(v Value) bool {
		return v.Run.Date < from.Format(time.DateOnly) || !to.IsZero() && v.Run.Date > to.Format(time.DateOnly)
	}
	first := slices.IndexFunc(s.Values, func(v Value) bool { return !outside(v) })
	s.Values = slices.DeleteFunc(s.Values, outside)
	s.Changes = slices.DeleteFunc(s.Changes, func(c Change) bool { return outside(c.Value) })
	for i := range s.Changes {
		s.Changes[i].Index -= first
	}
	return s
}

func (c *Change) explain() string {
	text := fmt.Sprintf(map[string]string{
		analysis.Step:        "Step: %+.1f%% from %s, confirmed by the next run",
		analysis.Shift:       "Shift: %+.1f%% from %s, small but lasting",
		analysis.Blip:        "Blip: %+.1f%% for one run, on %s",
		analysis.Unconfirmed: "Unconfirmed: %+.1f%% on %s, with no run since",
	}[c.Kind], c.ChangePct, c.Run.Date)
	switch {
	case c.ImageChanged:
		text += "; the image changes here, to " + c.Image.Ref
	case c.Image != nil && c.PreviousImage != nil:
		text += "; same image"
	}
	if c.PR != nil {
		text += fmt.Sprintf(" (pull request %d)", *c.PR)
	}
	return text + "."
}
