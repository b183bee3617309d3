package httpserver

import (
	"io"
	"net/http"
	"time"
)

// timePerByte sets the slowest pace of a request's body, 1,000 bytes a second, so that a trickle cannot hold a connection.
const timePerByte = time.Millisecond

// paceBodies makes each request's body time out if it stalls or trickles.
func paceBodies(next http.Handler, timeout time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Body != http.NoBody {
			control := http.NewResponseController(w)
			// For a body that no handler reads. It fails only on a closed connection.
			_ = control.SetReadDeadline(time.Now().Add(timeout))
			paced := *r // The server goes on using its own.
			paced.Body = &pacedBody{ReadCloser: r.Body, control: control, timeout: timeout, left: timeout}
			r = &paced
		}
		next.ServeHTTP(w, r)
	})
}

// A pacedBody spends time while it waits for the client, and earns it back with each byte.
type pacedBody struct {
	io.ReadCloser
	control       *http.ResponseController
	timeout, left time.Duration
	err           error
}

func (b *pacedBody) Read(p []byte) (n int, err error) {
	if b.err != nil { // A deadline set after the body's end would cancel the request when it passed.
		return 0, b.err
	}
	began := time.Now()
	if err := b.control.SetReadDeadline(began.Add(b.left)); err != nil {
		return 0, err
	}
	n, b.err = b.ReadCloser.Read(p)
	b.left = min(b.left-time.Since(began)+time.Duration(n)*timePerByte, b.timeout)
	return n, b.err
}
