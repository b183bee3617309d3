package httpserver

import (
	"errors"
	"io"
	"net"
	"net/http"
	"os"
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

type pacedListener struct {
	net.Listener
	timeout time.Duration
}

func (l pacedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &pacedConn{conn, l.timeout}, nil
}

// A pacedConn fails a write only when the client has taken nothing for the whole time-out.
type pacedConn struct {
	net.Conn
	timeout time.Duration
}

// writeTries splits the time-out. The kernel wakes a writer only once much of its buffer is free, so a slow client's progress shows only on a new try.
const writeTries = 4

func (c *pacedConn) Write(p []byte) (written int, err error) {
	for fruitless := 0; fruitless < writeTries; {
		if err = c.SetWriteDeadline(time.Now().Add(c.timeout / writeTries)); err != nil {
			break
		}
		var n int
		n, err = c.Conn.Write(p[written:])
		if written += n; !errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
		if fruitless++; n > 0 {
			fruitless = 0
		}
	}
	return written, err
}

// CloseWrite lets net/http deliver a refusal before it closes on a client that is still sending.
func (c *pacedConn) CloseWrite() error {
	if tcp, isTCP := c.Conn.(*net.TCPConn); isTCP {
		return tcp.CloseWrite()
	}
	return nil
}
