package v1

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/query/gpus"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

func (f files) gpuMetricsPoint(c echo.Context) error {
	ctx := c.Request().Context()
	id, err := pointID(c.QueryParams())
	if err != nil {
		return err
	}
	var artifacts []*gpus.Artifact
	var audits map[string][]json.RawMessage
	err = f.Cache.Read(ctx, func(s *store.Snapshot) (err error) {
		artifacts, err = gpus.OfPoint(ctx, s, id)
		if err == nil && len(artifacts) > 0 {
			audits, err = gpus.Audits(ctx, s, id)
		}
		return err
	})
	if err != nil {
		return err
	}
	if len(artifacts) == 0 {
		return notFound("Not found")
	}
	return replies.Stream(c, jsonHeader, fmt.Sprintf("%s %s", gpus.Version(artifacts), audits), func(w io.Writer) error {
		_, _ = fmt.Fprintf(w, `{"benchmarkResultId":%d,"series":[`, id)
		separator := ""
		for _, a := range artifacts {
			readings, err := a.Read(ctx, f.Store)
			if err != nil {
				return err
			}
			for _, series := range readings.Series {
				_, _ = fmt.Fprintf(w, `%s{%s,"data":[`, separator, members(describeSeries(a, series, audits[a.Name])))
				separator = ","
				if err := addReadings(&jsonList{w: w}, series); err != nil {
					return err
				}
				_, _ = io.WriteString(w, "]}")
			}
		}
		if separator == "" { // Its files have no reading, and nothing has been sent yet.
			return notFound("Not found")
		}
		_, err := io.WriteString(w, "]}")
		return err
	})
}

func describeSeries(a *gpus.Artifact, series *gpus.Series, audits []json.RawMessage) map[string]any {
	first, last := series.Span()
	return map[string]any{
		"id":              series.ID,
		"artifactName":    a.Name,
		"fileName":        series.FileName,
		"vendor":          series.Vendor,
		"sampleIntervalS": series.Interval(),
		"sampleCount":     series.Len(),
		"gpuCount":        len(series.GPUs()),
		"startedAt":       first.Format(gpus.TimeLayout),
		"endedAt":         last.Format(gpus.TimeLayout),
		"sidecars":        series.Sidecars,
		"powerAudits":     view.List(audits),
		"stats":           series.Stats(),
	}
}
