package httpserver

import (
	"io"
	"net/http"
	"slices"
	"time"
)

// timePerByte sets the slowest pace of a request's body, 1,000 bytes a second, so that a trickle cannot hold a connection.
const timePerByte = time.Millisecond

// pace makes a request time out if its body stalls or trickles, or its reply is not taken.
func pace(next http.Handler, timeout time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Body != http.NoBody {
			control := http.NewResponseController(w)
			// For a body that no handler reads. It fails only on a closed connection.
			_ = control.SetReadDeadline(time.Now().Add(timeout))
			paced := *r // The server goes on using its own.
			paced.Body = &pacedBody{ReadCloser: r.Body, control: control, timeout: timeout, left: timeout}
			r = &paced
		}
		reply := &pacedReply{ResponseWriter: w, timeout: timeout}
		next.ServeHTTP(reply, r)
		reply.renew() // for what net/http still has to send
	})
}

// pieceBytes is what a client must take within each time-out.
const pieceBytes = 256 << 10

// A pacedReply gives the client the whole time-out for each piece.
type pacedReply struct {
	http.ResponseWriter
	timeout time.Duration
	renewed time.Time
}

func (r *pacedReply) Write(p []byte) (written int, err error) {
	for piece := range slices.Chunk(p, pieceBytes) {
		r.renew()
		n, err := r.ResponseWriter.Write(piece)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// renew leaves a fresh deadline as it is, so that most replies set one timer.
func (r *pacedReply) renew() {
	if time.Since(r.renewed) > r.timeout/100 {
		r.renewed = time.Now()
		// It fails only on a closed connection.
		_ = http.NewResponseController(r.ResponseWriter).SetWriteDeadline(r.renewed.Add(r.timeout))
	}
}

// Unwrap lets http.ResponseController flush.
func (r *pacedReply) Unwrap() http.ResponseWriter { return r.ResponseWriter }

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
