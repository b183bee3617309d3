package v2

import (
	"context"
	"io"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inferencex/ixw/internal/review/comment"
)

// Wording lets a reply be had as a comment. It is exported only because huma reads no unexported embedded field.
type Wording struct {
	Format string `query:"format" enum:"json,markdown" doc:"markdown gives the text of a pull request comment"`
	Lang   string `query:"lang" enum:"en,zh,both" doc:"The language of the Markdown. Default: en"`
}

func (w *Wording) wording() *Wording { return w }

type worded[In any] interface {
	*In
	wording() *Wording
}

// registerWorded adds an operation that answers in JSON or in Markdown.
func registerWorded[In, Out any, P worded[In]](api huma.API, operation huma.Operation, publicURL string,
	handle func(context.Context, *In) (*Out, error), markdown func(*Out, comment.Options) string) {
	operation.Errors = append(operation.Errors, http.StatusBadRequest, http.StatusNotFound)
	operation.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{
		"application/json": {Schema: api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Out](), true, "")},
		"text/markdown":    {Schema: &huma.Schema{Type: huma.TypeString}},
	}}}
	register(api, operation, func(ctx context.Context, in *In) (func(huma.Context), error) {
		out, err := handle(ctx, in)
		return func(reply huma.Context) {
			if asked := P(in).wording(); asked.Format == "markdown" {
				reply.SetHeader("Content-Type", "text/markdown; charset=utf-8")
				_, _ = io.WriteString(reply.BodyWriter(), markdown(out, comment.Options{Lang: comment.Lang(asked.Lang), PublicURL: publicURL}))
				return
			}
			reply.SetHeader("Content-Type", "application/json")
			if err := api.Marshal(reply.BodyWriter(), "application/json", out); err != nil && ctx.Err() == nil {
				panic(err) // As huma does. Half of the reply may be written, and must not pass for the whole.
			}
		}, err
	})
}
