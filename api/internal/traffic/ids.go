package traffic

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/logs"
)

const idHeader = "X-Request-Id"

var plainID = regexp.MustCompile(`^[\w.-]+$`)

// requestIDs numbers a process's requests. An id has to be unique, not hard to guess.
type requestIDs struct {
	prefix string
	last   atomic.Uint64
}

func newRequestIDs() *requestIDs { return &requestIDs{prefix: fmt.Sprintf("%08x-", rand.Uint32())} }

// of keeps the id that a trusted proxy gave, so that both logs have the same one.
func (ids *requestIDs) of(r *http.Request, proxied bool) string {
	if proxied {
		if id := r.Header.Get(idHeader); len(id) <= 64 && plainID.MatchString(id) {
			return id
		}
	}
	var buffer [32]byte
	return string(strconv.AppendUint(append(buffer[:0], ids.prefix...), ids.last.Add(1), 16))
}

// attachID puts the id in the reply's header and the request's context, and returns the new request.
func attachID(c echo.Context, id string) *http.Request {
	ctx := &idContext{c.Request().Context(), [1]string{id}}
	c.Response().Header()[idHeader] = ctx.id[:]
	c.SetRequest(c.Request().WithContext(ctx))
	return c.Request()
}

// An idContext is context.WithValue and the header's slice in one allocation.
type idContext struct {
	context.Context
	id [1]string
}

func (c *idContext) Value(key any) any {
	if key == (logs.RequestIDKey{}) {
		return c.id[0]
	}
	return c.Context.Value(key)
}
