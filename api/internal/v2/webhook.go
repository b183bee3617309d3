package v2

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/google/go-github/v62/github"
	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/query/view"
)

// webhook takes a delivery only as a hint that a run has changed. The pull asks
// GitHub itself, so one that is repeated, late or out of order can do no harm.
func (o Options) webhook(c echo.Context) error {
	request := c.Request()
	signature := request.Header.Get(github.SHA256SignatureHeader)
	// go-github would accept an unsigned delivery when the secret is empty.
	if o.WebhookSecret == "" || !strings.HasPrefix(signature, "sha256=") {
		return Problem(c, http.StatusUnauthorized, "a delivery must be signed with the server's IXW_WEBHOOK_SECRET")
	}
	contentType := "application/json"
	if strings.HasPrefix(request.Header.Get("Content-Type"), echo.MIMEApplicationForm) {
		contentType = echo.MIMEApplicationForm
	}
	payload, err := github.ValidatePayloadFromBody(contentType, http.MaxBytesReader(c.Response(), request.Body, limits.Delivery.Max), signature, []byte(o.WebhookSecret))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return Problem(c, http.StatusRequestEntityTooLarge, "the body is "+limits.Delivery.Err().Error())
	}
	if err != nil {
		return Problem(c, http.StatusUnauthorized, "the signature does not match")
	}
	ignore := func(reason string) error { return c.JSON(http.StatusOK, queued{Reason: reason}) }
	if github.WebHookType(request) != "workflow_run" {
		return ignore("only workflow_run events are of use")
	}

	var delivery struct {
		Action     string
		Run        json.RawMessage `json:"workflow_run"`
		Workflow   struct{ Path string }
		Repository domain.Repository
	}
	if err := json.Unmarshal(payload, &delivery); err != nil {
		return Problem(c, http.StatusBadRequest, "the delivery is not a workflow_run event: "+err.Error())
	}
	home, err := o.Store.Home(request.Context(), o.Repo)
	if err != nil {
		return err
	}
	if delivery.Repository.Name == "" || home.Excludes(delivery.Repository) {
		return ignore("it is about another repository than " + o.Repo)
	}
	if delivery.Action != "completed" {
		return ignore("the run has not completed")
	}
	record, err := decode.RecordAt(delivery.Run, home)
	if record.RunID == 0 {
		return Problem(c, http.StatusBadRequest, "workflow_run: "+err.Error())
	}
	if record.Workflow = cmp.Or(record.Workflow, delivery.Workflow.Path); record.Workflow != "" && !record.IsBenchmark() {
		return ignore(domain.ErrNotABenchmark.Error())
	}
	if erased := o.Store.RefuseErased(request.Context(), record.RunID); errors.Is(erased, domain.ErrErased) {
		return ignore(erased.Error())
	}
	news, err := o.Queue.Saw(request.Context(), domain.Sighting{RunID: record.RunID, Attempt: record.Attempt, UpdatedAt: record.UpdatedAt})
	if err != nil {
		return err
	}
	if !news {
		return c.JSON(http.StatusAccepted, queued{RunID: view.ID(record.RunID), Reason: "the warehouse has this attempt already"})
	}
	return c.JSON(http.StatusAccepted, queued{RunID: view.ID(record.RunID), Queued: true})
}
