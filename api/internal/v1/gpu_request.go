package v1

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/query/gpus"
	"github.com/inferencex/ixw/internal/store"
)

const (
	maxSources          = 1000
	maxSourcesBodyBytes = 256 << 10
)

var plainName = regexp.MustCompile(`^[A-Za-z0-9._-]{1,200}$`)

type gpuRequest struct {
	runID, prefix string
	power         bool
	sources       []string // nil unless they are posted
}

func readGPURequest(c echo.Context) (r gpuRequest, err error) {
	query := c.QueryParams()
	r = gpuRequest{runID: query.Get("runId"), prefix: query.Get("prefix"), power: query.Get("series") == "power"}
	posted := c.Request().Method == http.MethodPost
	switch {
	case !allDigits(r.runID):
		return r, badRequest("runId must be a numeric workflow run ID")
	case query.Has("prefix") && !plainName.MatchString(r.prefix):
		return r, badRequest("prefix must be 1-200 letters, digits, dots, underscores or hyphens")
	case !r.power && (query.Has("series") || posted):
		return r, badRequest("series must be power")
	case posted:
		r.sources, err = readSources(c.Request().Body, r.prefix)
	}
	return r, err
}

func readSources(body io.Reader, prefix string) ([]string, error) {
	text, err := io.ReadAll(io.LimitReader(body, maxSourcesBodyBytes+1))
	if len(text) > maxSourcesBodyBytes {
		return nil, &refusal{status: http.StatusRequestEntityTooLarge, Message: "The body is over 256 KiB"}
	}
	if err != nil || !json.Valid(text) {
		return nil, badRequest("The body must be JSON")
	}
	var posted struct {
		Sources []string `json:"sources"`
	}
	err = json.Unmarshal(text, &posted)
	isOdd := func(name string) bool { return !plainName.MatchString(name) }
	if err != nil || len(posted.Sources) == 0 || len(posted.Sources) > maxSources || slices.ContainsFunc(posted.Sources, isOdd) {
		return nil, badRequest("sources must list 1-1000 names of validation files")
	}
	for _, name := range posted.Sources {
		if prefix != "" && !strings.HasPrefix(name, sidefile.ValidationPrefix+prefix) {
			return nil, badRequest("sources must lie within prefix")
		}
	}
	slices.Sort(posted.Sources)
	return slices.Compact(posted.Sources), nil
}

// chooseDownloads passes over the power audit of a job that uploads its readings by themselves too.
func (r gpuRequest) chooseDownloads(listed []*store.AttachmentDownload) []*store.AttachmentDownload {
	names := map[string]bool{}
	for _, d := range listed {
		names[d.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(listed), func(d *store.AttachmentDownload) bool {
		job, isAudit := strings.CutPrefix(d.Name, sidefile.PowerAuditPrefix)
		return !gpus.InPrefix(d.Name, r.prefix) || isAudit && names["gpu_metrics_"+job]
	})
}
