package decode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"

	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// CopiedTraceMetrics names the artifact in which a follower, which gets no traces, has what they add to an attempt's points.
const CopiedTraceMetrics = "copied-trace-metrics"

type tracedRow struct {
	Row     runstate.Place     `json:"row"`
	Metrics map[string]float64 `json:"metrics"`
}

// NewCopiedTraceMetrics makes that artifact for points, from their traces' metrics by id.
func NewCopiedTraceMetrics(points []*domain.Point, traced map[int64]domain.Metrics) (domain.Artifact, error) {
	rows := []tracedRow{}
	for _, p := range points {
		row := tracedRow{Row: runstate.Place(p.Source), Metrics: map[string]float64{}}
		for i, name := range traced[p.ID].Names {
			row.Metrics[name] = traced[p.ID].Values[i]
		}
		if len(row.Metrics) > 0 {
			rows = append(rows, row)
		}
	}
	data, err := json.Marshal(rows)
	return domain.Artifact{Name: CopiedTraceMetrics, Files: []domain.File{domain.NewFile("", data)}}, err
}

func (a *Artifact) readTraceMetrics(data []byte) error {
	var rows []tracedRow
	if err := parseJSON(mendText(data), &rows); err != nil {
		return err
	}
	traced := map[domain.Source]domain.Metrics{}
	for i, row := range rows {
		for name, value := range row.Metrics {
			if err := cmp.Or(limits.Metrics.Check(len(row.Metrics)), limits.Text.Check(len(name))); err != nil {
				return err
			}
			if size := math.Abs(value); size > limits.MaxMetric || size > 0 && size < limits.MinMetric {
				return fmt.Errorf("row %d: %s is out of range", i+1, name)
			}
		}
		traced[domain.Source(row.Row)] = domain.NewMetrics(row.Metrics, nil)
	}
	a.TraceMetrics = traced
	return nil
}
