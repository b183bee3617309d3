package v2

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	v1 "github.com/inferencex/ixw/api/internal/v1"
	"github.com/inferencex/ixw/internal/server/replies"
)

const webhookPath = "/webhooks/github"

// describe serves what huma has derived, with the routes that it does not serve.
// The compatible ones list the known models, so the description follows the data.
func describe(derived *huma.OpenAPI) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx := c.Request().Context()
		names, err := replies.Snapshot(ctx).Catalog(ctx)
		if err != nil {
			return err
		}
		description := *derived
		description.Paths = v1.Paths(names)
		description.Paths[Prefix+webhookPath] = &huma.PathItem{Post: webhookOperation()}
		for path, item := range derived.Paths {
			description.Paths[Prefix+path] = item
		}
		return c.JSON(http.StatusOK, &description)
	}
}

func webhookOperation() *huma.Operation {
	header := func(name, description string) *huma.Param {
		return &huma.Param{Name: name, In: "header", Required: true, Description: description, Schema: &huma.Schema{Type: huma.TypeString}}
	}
	return &huma.Operation{OperationID: "receive-github-delivery", Summary: "Queue the pull of a run that GitHub reports as completed",
		Parameters: []*huma.Param{
			header("X-Hub-Signature-256", "The body's signature under IXW_WEBHOOK_SECRET."),
			header("X-GitHub-Event", "Events other than workflow_run are ignored."),
		},
		RequestBody: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{echo.MIMEApplicationJSON: {Schema: &huma.Schema{Type: huma.TypeObject}}}},
		Responses: map[string]*huma.Response{
			"200": {Description: "The delivery is of no use; reason says why."},
			"202": {Description: "The pull is queued, or the attempt is stored already."},
			"400": {Description: "The body is no workflow_run event."},
			"401": {Description: "The signature is missing or wrong."},
			"413": {Description: "The body is too large."},
		}}
}
