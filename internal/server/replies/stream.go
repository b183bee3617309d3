package replies

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/server/admission"
)

// InLane has each request hold a slot of a lane until its reply is sent.
func InLane(lane *admission.Lane) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			leave, err := lane.Enter(c.Request().Context(), 1)
			if err != nil {
				return err
			}
			defer leave()
			return next(c)
		}
	}
}

// Stream sends a reply that is too large to keep, compressed and validated as
// cached ones are. version must change whenever the reply to the same URL does.
//
// write need not check its writes, since the first failure sticks.
func Stream(c echo.Context, header http.Header, version string, write func(io.Writer) error) error {
	request, response := c.Request(), c.Response()
	encoding := encodingFor(request)
	sum := sha256.Sum256([]byte(encoding + " " + request.URL.RawQuery + " " + version))
	etag := fmt.Sprintf(`"%x"`, sum[:16])

	header = header.Clone()
	setValidation(header, etag)
	if encoding != "" {
		header.Set("Content-Encoding", encoding)
	}
	maps.Copy(response.Header(), header)
	if matches(request.Header.Values("If-None-Match"), etag) {
		return c.NoContent(http.StatusNotModified)
	}
	if request.Method == http.MethodHead {
		return c.NoContent(http.StatusOK)
	}

	err := writeEncoded(response, encoding, write)
	if err != nil && !response.Committed {
		maps.DeleteFunc(response.Header(), func(name string, _ []string) bool { return header[name] != nil })
	}
	return err
}

// writeEncoded holds back the first bytes, so that an early failure can still get its status.
func writeEncoded(out io.Writer, encoding string, write func(io.Writer) error) error {
	return compress(out, encoding, func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 64<<10)
		if err := write(buffered); err != nil {
			return err
		}
		return buffered.Flush()
	})
}
