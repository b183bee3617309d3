package v1

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

// findRun returns a run of any status, fetching it if it must, and the run that holds its results.
func (f files) findRun(c echo.Context, id string) (run, measuring *domain.Run, err error) {
	ctx := c.Request().Context()
	runID, _ := strconv.ParseInt(id, 10, 64)
	if runID < 1 || runID > domain.MaxID {
		return nil, nil, runNotFound(id)
	}
	if f.Fetcher != nil {
		if err := f.Fetcher.Ensure(ctx, []int64{runID}); err != nil {
			return nil, nil, refuseFetch(c, err)
		}
	}
	err = f.Cache.Read(ctx, func(s *store.Snapshot) (err error) {
		if run, err = s.Run(ctx, runID); err == nil {
			measuring, err = s.MeasuringRun(ctx, runID)
		}
		return err
	})
	if errors.Is(err, domain.ErrNotFound) {
		err = runNotFound(id)
	}
	return run, measuring, err
}

// currentFiles returns a run's attachments of some kinds. As with results, a later attempt's artifact replaces one of the same name.
func currentFiles(ctx context.Context, s *store.Snapshot, run *domain.Run, kinds ...domain.AttachmentKind) ([]*store.StoredAttachment, error) {
	attempts, err := s.Attempts(ctx, run.RunID)
	if err != nil {
		return nil, err
	}
	withdrawn := map[int]bool{}
	for _, a := range attempts {
		withdrawn[a.Attempt] = a.Withdrawn
	}
	stored, err := s.Attachments(ctx, run.RunID)
	newest := map[string]int{}
	for _, a := range stored {
		if slices.Contains(kinds, a.Kind) && a.Attempt <= run.Attempt && !withdrawn[a.Attempt] {
			newest[a.Artifact] = max(newest[a.Artifact], a.Attempt)
		}
	}
	return slices.DeleteFunc(stored, func(a *store.StoredAttachment) bool {
		return !slices.Contains(kinds, a.Kind) || a.Attempt != newest[a.Artifact]
	}), err
}

var jsonHeader = http.Header{"Content-Type": {echo.MIMEApplicationJSON}}

// sendJSON sends a reply that is not cached, with the validation and compression of those that are.
func sendJSON(c echo.Context, reply any) error {
	text, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	return replies.Stream(c, jsonHeader, string(text), func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

// orNotFound words a failed look-up by id as the dashboard expects.
func orNotFound(err error) error {
	if errors.Is(err, domain.ErrNotFound) {
		return notFound("Not found")
	}
	return err
}
