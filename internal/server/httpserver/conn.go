package httpserver

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"time"
)

// bufferBytes is the size of the buffer through which net/http writes.
const bufferBytes = 4096

// WriteWhole sends all of a body whose Content-Length is set, in one system call with the header.
// Left alone, net/http sends its buffer first and then the rest, which wakes the client twice.
func WriteWhole(w http.ResponseWriter, r *http.Request, body []byte) error {
	conn, _ := r.Context().Value(connKey{}).(*pacedConn)
	if conn == nil || len(body) <= bufferBytes {
		_, err := w.Write(body)
		return err
	}
	conn.holdNext = true
	_, err := w.Write(body)
	if err == nil {
		err = http.NewResponseController(w).Flush()
	}
	if conn.holdNext = false; len(conn.held) > 0 { // as for HEAD, where no second write comes
		if failure := conn.send(nil); failure != nil {
			return errors.Join(failure, conn.Close()) // net/http takes the header for sent, and would go on to the next request.
		}
	}
	return err
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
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
	_ = conn.SetWriteDeadline(time.Now().Add(l.timeout / writeTries)) // It fails only on a closed connection.
	return &pacedConn{Conn: conn, timeout: l.timeout}, nil
}

// A pacedConn fails a write only when the client has taken nothing for the whole time-out.
type pacedConn struct {
	net.Conn
	timeout  time.Duration
	holdNext bool
	held     []byte // goes out with the next write
}

func (c *pacedConn) Write(p []byte) (int, error) {
	hold := c.holdNext && len(p) <= bufferBytes
	if c.holdNext = false; hold {
		c.held = append(c.held, p...)
	} else if err := c.send(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// writeTries splits the time-out. The kernel wakes a writer only once much of its buffer is free, so a slow client's progress shows only on a new try.
const writeTries = 4

// send writes what is held, and then p.
func (c *pacedConn) send(p []byte) error {
	held := c.held
	if c.held = held[:0]; len(held) > 0 {
		unsent := net.Buffers{held, p}
		return c.persist(func() (int64, error) { return unsent.WriteTo(c.Conn) })
	}
	return c.persist(func() (int64, error) {
		n, err := c.Conn.Write(p)
		p = p[n:]
		return int64(n), err
	})
}

// persist renews the deadline only once it has passed, which spares most replies a timer.
// The first try has what is left of the old one, so it does not count.
func (c *pacedConn) persist(try func() (int64, error)) error {
	for fruitless := 0; ; fruitless++ {
		n, err := try()
		if n > 0 {
			fruitless = 0
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) || fruitless == writeTries {
			return err
		}
		if err := c.Conn.SetWriteDeadline(time.Now().Add(c.timeout / writeTries)); err != nil {
			return err
		}
	}
}

// SetWriteDeadline keeps net/http from clearing the deadline after each reply.
func (c *pacedConn) SetWriteDeadline(time.Time) error { return nil }

// CloseWrite lets net/http deliver a refusal before it closes on a client that is still sending.
func (c *pacedConn) CloseWrite() error {
	if tcp, isTCP := c.Conn.(*net.TCPConn); isTCP {
		return tcp.CloseWrite()
	}
	return nil
}
