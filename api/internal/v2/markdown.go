package v2

import (
	"context"
	"io"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/comment"
)

// Wording lets a reply be had as a comment. It is exported only because huma reads no unexported embedded field.
type Wording struct {
	Format  string   `query:"format" enum:"json,markdown" doc:"markdown gives the text of a pull request comment"`
	Lang    string   `query:"lang" enum:"en,zh,both" doc:"The language of the Markdown. Default: en"`
	Metrics []string `query:"metrics,explode" doc:"The metrics that the Markdown's tables show, with commas between. JSON has all"`
}

func (w *Wording) wording() *Wording { return w }

type worded[In any] interface {
	*In
	wording() *Wording
}

// registerWorded adds an operation that answers in JSON or in Markdown.
func registerWorded[In, Out any, P worded[In]](api huma.API, operation huma.Operation, publicURL string,
	handle func(context.Context, *In) (*Out, error), markdown func(*Out, comment.Options) string, measured func(*Out) []string) {
	operation.Errors = append(operation.Errors, http.StatusBadRequest, http.StatusNotFound)
	operation.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{
		"application/json": {Schema: api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Out](), true, "")},
		"text/markdown":    {Schema: &huma.Schema{Type: huma.TypeString}},
	}}}
	register(api, operation, func(ctx context.Context, in *In) (func(huma.Context), error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, err
		}
		asked := P(in).wording()
		options := comment.Options{Lang: comment.Lang(asked.Lang), PublicURL: publicURL}
		if len(asked.Metrics) > 0 {
			options.Metrics, err = review.ChooseMetrics(asked.Metrics, measured(out))
		}
		return func(reply huma.Context) {
			if asked.Format == "markdown" {
				reply.SetHeader("Content-Type", "text/markdown; charset=utf-8")
				_, _ = io.WriteString(reply.BodyWriter(), markdown(out, options))
				return
			}
			reply.SetHeader("Content-Type", "application/json")
			if err := api.Marshal(reply.BodyWriter(), "application/json", out); err != nil && ctx.Err() == nil {
				panic(err) // As huma does. Half of the reply may be written, and must not pass for the whole.
			}
		}, err
	})
}
