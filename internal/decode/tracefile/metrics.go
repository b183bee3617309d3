package tracefile

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/domain/trace"
)

// mostLabels is far above the few that tell engines apart. Metrics of a server's settings have more, and lose the rest.
const mostLabels = 64

// ReadServerMetrics reads a metrics file, and keeps the series that are charted. Any failure is a domain.ErrInvalid.
func ReadServerMetrics(file io.Reader) (*trace.ServerMetrics, error) {
	r := &metricsReader{uncharted: map[string]bool{}, lastStarts: map[string][]int64{}}
	r.metrics.StartNs, r.metrics.EndNs = math.MaxInt64, math.MinInt64
	hasMetrics := false
	err := readJSON(file, limits.TraceUnpacked, func(d *jsontext.Decoder) error {
		r.d = d
		return eachMember(d, func(section string) error {
			if section != "metrics" && section != "warmup_metrics" {
				return d.SkipValue()
			}
			hasMetrics = true
			return eachMember(d, func(metric string) error { return r.readMetric(metric, section != "metrics") })
		})
	})
	if err != nil {
		return nil, err
	}
	if !hasMetrics {
		return nil, domain.Invalidf(`it has no "metrics"`)
	}
	if r.metrics.StartNs == math.MaxInt64 {
		r.metrics.StartNs, r.metrics.EndNs = 0, 0
	}
	return &r.metrics, nil
}

type metricsReader struct {
	d         *jsontext.Decoder
	metrics   trace.ServerMetrics
	uncharted map[string]bool // by endpoint and labels
	kept      int             // slices
	// lastStarts lets the series of an endpoint share their times, which halves their memory.
	lastStarts map[string][]int64

	// These hold the present series, so that each kept one is allocated once, at its size.
	starts []int64
	values []float64
}

func (r *metricsReader) readMetric(metric string, warmup bool) error {
	return eachMember(r.d, func(member string) error {
		if member != "series" {
			return r.d.SkipValue()
		}
		return eachElement(r.d, func() error { return r.readSeries(metric, warmup) })
	})
}

func (r *metricsReader) readSeries(metric string, warmup bool) error {
	series := &trace.Series{Labels: map[string]string{}}
	field := trace.FieldOf(metric)
	r.starts, r.values = r.starts[:0], r.values[:0]
	length := 0
	err := eachMember(r.d, func(member string) error {
		switch member {
		case "endpoint_url":
			value, err := r.d.ReadValue()
			series.Endpoint = name(value)
			return err
		case "labels":
			return r.readLabels(series.Labels)
		case "timeslices":
			return eachElement(r.d, func() error {
				length++
				return r.readSlice(field)
			})
		}
		return r.d.SkipValue()
	})
	if err != nil {
		return err
	}
	r.metrics.Slices = max(r.metrics.Slices, length)
	if len(r.starts) > 0 {
		series.Metric, series.Warmup = metric, warmup
		if !slices.Equal(r.starts, r.lastStarts[series.Endpoint]) {
			r.lastStarts[series.Endpoint] = slices.Clone(r.starts)
		}
		series.Starts, series.Values = r.lastStarts[series.Endpoint], slices.Clone(r.values)
	} else if r.knowsSource(series) {
		return nil
	}
	r.metrics.Series = append(r.metrics.Series, series)
	return limits.MetricSeries.Check(len(r.metrics.Series))
}

// sourceLabels are those that can tell whose series it is.
var sourceLabels = []string{"disaggregation_mode", "dynamo_component", "engine_type", "llm-d.ai/role", "worker_id"}

// knowsSource reduces a series without values to its source, and reports whether one like it is kept already.
func (r *metricsReader) knowsSource(series *trace.Series) bool {
	for label := range series.Labels {
		if !slices.Contains(sourceLabels, label) {
			delete(series.Labels, label)
		}
	}
	key := fmt.Sprintf("%q %q", series.Endpoint, series.Labels)
	known := r.uncharted[key]
	r.uncharted[key] = true
	return known
}

func (r *metricsReader) readLabels(labels map[string]string) error {
	return eachMember(r.d, func(label string) error {
		value, err := r.d.ReadValue()
		if len(labels) < mostLabels && limits.Text.Check(len(label)) == nil {
			labels[label] = name(value)
		}
		return err
	})
}

// readSlice notes a slice's times, and its value if it has that field.
func (r *metricsReader) readSlice(field string) error {
	var start, end *int64
	var amount *float64
	err := eachMember(r.d, func(member string) error {
		value, err := r.d.ReadValue()
		switch member {
		case "start_ns":
			start = whole(value)
		case "end_ns":
			end = whole(value)
		case field:
			amount = number(value)
		}
		return err
	})
	if err != nil || start == nil {
		return err
	}
	if end == nil {
		end = start
	}
	r.metrics.StartNs = min(r.metrics.StartNs, *start)
	r.metrics.EndNs = max(r.metrics.EndNs, *end)
	if field == "" || amount == nil || field == trace.HistogramField && *end <= *start {
		return nil
	}
	if field == trace.HistogramField {
		*amount /= time.Duration(*end - *start).Seconds()
	}
	r.starts, r.values = append(r.starts, *start), append(r.values, *amount)
	r.kept++
	return limits.MetricSlices.Check(r.kept)
}
