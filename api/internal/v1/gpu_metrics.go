package v1

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/gpus"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

func (f files) gpuMetrics(c echo.Context) error {
	ctx := c.Request().Context()
	r, err := readGPURequest(c)
	if err != nil {
		return err
	}
	run, measuring, err := f.findRun(c, r.runID)
	if err != nil {
		return err
	}
	fields := map[string]any{"runInfo": runInfoOf(run), "source": "database"}
	artifacts, err := f.gpuArtifacts(ctx, measuring, r.prefix)
	if err != nil {
		return err
	}
	if f.Fetcher != nil {
		missing, err := f.Fetcher.EnsureAttachments(ctx, measuring.RunID, domain.GPUMetrics, r.chooseDownloads)
		if err != nil {
			return refuseFetch(c, err)
		}
		if len(missing) > 0 {
			fields["missing"] = missing
		}
		storedBefore := len(artifacts)
		if artifacts, err = f.gpuArtifacts(ctx, measuring, r.prefix); err != nil {
			return err
		}
		if len(artifacts) > storedBefore {
			fields["source"] = "github"
		}
	}
	if len(artifacts) == 0 && r.sources == nil {
		return notFound("No gpu_metrics artifacts found for run " + view.ID(run.RunID))
	}
	write := func(w io.Writer) error { return f.writeReadings(ctx, w, artifacts) }
	if r.power {
		write = func(w io.Writer) error { return f.writePower(ctx, w, artifacts, r.sources) }
	}
	head := members(fields)
	c.Response().Before(func() { c.Response().Header().Set("Cache-Control", "no-store") })
	return replies.Stream(c, jsonHeader, fmt.Sprint(string(head), r.sources, gpus.Version(artifacts)), func(w io.Writer) error {
		_, _ = fmt.Fprintf(w, `{%s,`, head)
		if err := write(w); err != nil {
			return err
		}
		_, err := io.WriteString(w, "}")
		return err
	})
}

func (f files) gpuArtifacts(ctx context.Context, run *domain.Run, prefix string) ([]*gpus.Artifact, error) {
	var stored []*store.StoredAttachment
	err := f.Cache.Read(ctx, func(s *store.Snapshot) (err error) {
		stored, err = currentFiles(ctx, s, run, domain.TelemetryKinds...)
		return err
	})
	return slices.DeleteFunc(gpus.Artifacts(stored), func(a *gpus.Artifact) bool { return !gpus.InPrefix(a.Name, prefix) }), err
}

// writeReadings gives each CSV as its tool wrote it, and each host of a bundle.
func (f files) writeReadings(ctx context.Context, w io.Writer, artifacts []*gpus.Artifact) error {
	_, _ = io.WriteString(w, `"artifacts":[`)
	separator := ""
	entry := func(name string, data func(*jsonList) error) error {
		_, _ = fmt.Fprintf(w, `%s{"name":%s,"data":[`, separator, quoted(name))
		separator = ","
		if err := data(&jsonList{w: w}); err != nil {
			return err
		}
		_, err := io.WriteString(w, "]}")
		return err
	}
	for _, a := range artifacts {
		for _, file := range a.CSVs {
			err := entry(a.Name, func(data *jsonList) error {
				return sidefile.EachGPUReading(f.Store.ReadContent(ctx, file.Content).From(0), func(r *sidefile.GPUReading) error { return data.add(r) })
			})
			if err != nil {
				return err
			}
		}
		if a.Bundle == nil {
			continue
		}
		readings, err := a.Read(ctx, f.Store)
		if err != nil {
			return err
		}
		for _, series := range readings.Series {
			if err := entry(a.Name+"/"+series.FileName, func(data *jsonList) error { return addReadings(data, series) }); err != nil {
				return err
			}
		}
	}
	_, err := io.WriteString(w, "]")
	return err
}

func addReadings(data *jsonList, series *gpus.Series) error {
	for reading := range series.Readings() {
		if err := data.add(gpus.Line(reading)); err != nil {
			return err
		}
	}
	return nil
}

// writePower gives the series that answer to some validation files, or with nil all.
func (f files) writePower(ctx context.Context, w io.Writer, artifacts []*gpus.Artifact, sources []string) error {
	_, _ = io.WriteString(w, `"series":[`)
	list := jsonList{w: w}
	missing := slices.Clone(sources)
	for _, a := range artifacts {
		readings, err := a.Read(ctx, f.Store)
		if err != nil {
			return err
		}
		for _, series := range readings.Power() {
			if sources != nil && !slices.Contains(sources, series.AnswersTo()) {
				continue
			}
			missing = slices.DeleteFunc(missing, func(source string) bool { return source == series.AnswersTo() })
			if err := list.add(series); err != nil {
				return err
			}
		}
	}
	status := "complete"
	if sources == nil {
		status = "unknown"
	} else if len(missing) > 0 {
		status = "incomplete"
	}
	_, err := fmt.Fprintf(w, `],"sourceCoverage":{%s}`, members(map[string]any{"status": status, "missingSources": view.List(missing)}))
	return err
}
