package engine

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"
	"github.com/munnerz/goautoneg"
)

// A media is the type of a reply. A client that asks for graphQLResponse gets the statuses of the GraphQL over HTTP
// specification. Any other gets 422 and a null "data" for a refusal, which released clients rely on.
type media string

const graphQLResponse media = "application/graphql-response+json"

func negotiate(r *http.Request) media {
	offers := []string{echo.MIMEApplicationJSON, string(graphQLResponse)}
	return media(goautoneg.Negotiate(r.Header.Get("Accept"), offers))
}

func (m media) send(c echo.Context, reply Reply) error {
	body, err := m.encode(reply)
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderVary, echo.HeaderAccept)
	// An error can tell of a run that is being fetched, which raises no version.
	if len(reply.Errors) > 0 {
		c.Response().Header().Set("Cache-Control", "no-store")
	}
	if m != graphQLResponse {
		return c.JSONBlob(reply.Status, body)
	}
	if reply.Status == http.StatusUnprocessableEntity {
		reply.Status = http.StatusBadRequest
	}
	return c.Blob(reply.Status, string(m)+"; charset=utf-8", body)
}

func (m media) encode(reply Reply) ([]byte, error) {
	if len(reply.Errors) == 0 { // The encoder would read the data through once more.
		return slices.Concat([]byte(`{"data":`), reply.Data, []byte("}\n")), nil
	}
	var content any = reply.Response
	if m == graphQLResponse && reply.Status != http.StatusOK {
		content = map[string]any{"errors": reply.Errors}
	}
	body, err := json.Marshal(content)
	return append(body, '\n'), err
}
