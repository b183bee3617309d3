package v1

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

func (f files) gpuMetrics(c echo.Context) error {
	ctx, id := c.Request().Context(), c.QueryParam("runId")
	if !allDigits(id) {
		return badRequest("runId must be a numeric workflow run ID")
	}
	run, measuring, err := f.findRun(c, id)
	if err != nil {
		return err
	}
	fields := map[string]any{"runInfo": runInfoOf(run)}
	if f.Fetcher != nil {
		missing, err := f.Fetcher.EnsureAttachments(ctx, measuring.RunID, domain.GPUMetrics, slices.Clone)
		if err != nil {
			return refuseFetch(c, err)
		}
		if len(missing) > 0 {
			fields["missing"] = missing
		}
	}
	var stored []*store.StoredAttachment
	err = f.Cache.Read(ctx, func(s *store.Snapshot) (err error) {
		stored, err = currentFiles(ctx, s, measuring, domain.GPUMetrics)
		return err
	})
	if err != nil {
		return err
	}
	if len(stored) == 0 {
		return notFound("No gpu_metrics artifacts found for run " + view.ID(run.RunID))
	}
	slices.SortStableFunc(stored, func(a, b *store.StoredAttachment) int { return cmp.Compare(a.Artifact, b.Artifact) })
	head := members(fields)
	version := slices.Clone(head)
	for _, file := range stored {
		version = append(append(version, file.Artifact...), file.Content.SHA256...)
	}
	return replies.Stream(c, jsonHeader, string(version), func(w io.Writer) error {
		_, _ = fmt.Fprintf(w, `{%s,"artifacts":[`, head)
		separator := ""
		for _, file := range stored {
			_, _ = fmt.Fprintf(w, `%s{"name":%s,"data":[`, separator, quoted(file.Artifact))
			readings := jsonList{w: w}
			err := sidefile.EachGPUReading(f.Store.ReadContent(ctx, file.Content).From(0), func(r *sidefile.GPUReading) error { return readings.add(r) })
			if err != nil {
				return err
			}
			_, _ = io.WriteString(w, "]}")
			separator = ","
		}
		_, err := io.WriteString(w, "]}")
		return err
	})
}
