package httpserver

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const (
	clientTimeout = 30 * time.Second
	pause         = clientTimeout - time.Second
)

// A pipeListener hands out one connection in memory, so that the tests run on synctest's clock.
type pipeListener struct {
	conns chan net.Conn
	once  sync.Once
}

func (l *pipeListener) Accept() (net.Conn, error) {
	conn, open := <-l.conns
	if !open {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.conns) })
	return nil
}

func (*pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

// connect starts a server with one client, and returns the function that stops it.
func connect(t *testing.T, handler http.HandlerFunc) (client net.Conn, stop func() error) {
	listener := &pipeListener{conns: make(chan net.Conn)}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- Serve(ctx, listener, handler, Options{ClientTimeout: clientTimeout}) }()
	client, served := net.Pipe()
	listener.conns <- served
	t.Cleanup(func() {
		_ = client.Close()
		time.Sleep(time.Minute) // net/http lingers before it closes.
	})
	return client, func() error { cancel(); return <-ended }
}

func send(client net.Conn, text string) bool {
	_, err := io.WriteString(client, text)
	return err == nil
}

// wantClosed allows one time-out for the request and one for the reply.
func wantClosed(t *testing.T, client net.Conn) {
	t.Helper()
	_ = client.SetDeadline(time.Now().Add(2*clientTimeout + time.Second))
	if _, err := io.ReadAll(client); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the server still holds the connection")
	}
}

func runOnFakeClock(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestAStalledRequestIsDropped(t *testing.T) {
	for name, sent := range map[string]string{
		"before its first byte":       "",
		"in its headers":              "GET / HTTP/1.1\r\nHost: ixw\r\n",
		"in a body that is read":      "POST /read HTTP/1.1\r\nHost: ixw\r\nContent-Length: 100\r\n\r\nhalf",
		"in a body that nobody reads": "POST / HTTP/1.1\r\nHost: ixw\r\nContent-Length: 100\r\n\r\nhalf",
	} {
		runOnFakeClock(t, name, func(t *testing.T) {
			client, _ := connect(t, func(_ http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/read" {
					_, _ = io.Copy(io.Discard, r.Body)
				}
			})
			send(client, sent)
			wantClosed(t, client)
		})
	}
}

func TestASlowUploadIsTakenAndATrickleIsNot(t *testing.T) {
	for name, c := range map[string]struct {
		piece string
		want  error
	}{
		"slow":    {strings.Repeat("x", 1000), nil},
		"trickle": {"x", os.ErrDeadlineExceeded},
	} {
		runOnFakeClock(t, name, func(t *testing.T) {
			read := make(chan error, 1)
			client, _ := connect(t, func(_ http.ResponseWriter, r *http.Request) {
				_, err := io.Copy(io.Discard, r.Body)
				read <- err
			})
			send(client, "POST / HTTP/1.1\r\nHost: ixw\r\nContent-Length: 100000\r\n\r\n")
			for len(read) == 0 && send(client, c.piece) {
				time.Sleep(time.Second)
			}
			if err := <-read; !errors.Is(err, c.want) {
				t.Errorf("reading the body: %v, want %v", err, c.want)
			}
		})
	}
}

func TestAHandlerMayWorkLongerThanTheTimeOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := connect(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.ReadAll(r.Body)
			_, _ = io.ReadAll(r.Body)
			_, _ = io.WriteString(w, "begun, ")
			select {
			case <-r.Context().Done():
			case <-time.After(10 * clientTimeout):
				_, _ = io.WriteString(w, "ended")
			}
		})
		send(client, "POST / HTTP/1.1\r\nHost: ixw\r\nConnection: close\r\nContent-Length: 2\r\n\r\n{}")
		if reply, err := io.ReadAll(client); !strings.HasSuffix(string(reply), "begun, ended") {
			t.Errorf("got %q and %v, want the whole reply", reply, err)
		}
	})
}

func TestADownloadLastsAsLongAsItMoves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		written := make(chan error, 1)
		client, _ := connect(t, func(w http.ResponseWriter, _ *http.Request) {
			_, err := w.Write(make([]byte, 20*pieceBytes))
			written <- err
		})
		send(client, "GET / HTTP/1.1\r\nHost: ixw\r\n\r\n")
		for range 15 {
			time.Sleep(pause / 2)
			if _, err := io.CopyN(io.Discard, client, pieceBytes); err != nil || len(written) > 0 {
				t.Fatalf("the download was cut off while it moved: %v", err)
			}
		}
		if err := <-written; !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("writing to a client that has stopped reading: %v, want a time-out", err)
		}
	})
}

func TestAClientThatStallsOnHeadersAloneIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := connect(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotModified) })
		const request = "HEAD / HTTP/1.1\r\nHost: ixw\r\n\r\n"
		send(client, request)
		time.Sleep(pause)
		replies := bufio.NewReader(client)
		if line, err := replies.ReadString('\n'); !strings.Contains(line, "304") {
			t.Fatalf("a slow client got %q and %v", line, err)
		}
		send(client, request)
		time.Sleep(clientTimeout + time.Second)
		if late, err := io.ReadAll(client); len(late) > 0 || err != nil {
			t.Errorf("a stalled client got %q and %v, want a closed connection", late, err)
		}
	})
}

func TestShutdownCutsOffARequestThatOutlastsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, stop := connect(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		send(client, "GET / HTTP/1.1\r\nHost: ixw\r\n\r\n")
		synctest.Wait()
		if err := stop(); err != nil {
			t.Error(err)
		}
		wantClosed(t, client)
	})
}
