package httpserver

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	clientTimeout = time.Second
	// pause is far enough below the time-out for a busy machine, and several pauses exceed it.
	pause = clientTimeout / 10
)

// connect starts a server with one client, and returns the function that stops it.
func connect(t *testing.T, handler http.HandlerFunc) (client net.Conn, stop func() error) {
	t.Helper()
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	ended := make(chan error, 1)
	go func() { ended <- Serve(ctx, listener, handler, Options{ClientTimeout: clientTimeout}) }()

	if client, err = (&net.Dialer{}).DialContext(ctx, "tcp", listener.Addr().String()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	_ = client.SetDeadline(time.Now().Add(time.Minute))
	return client, func() error { cancel(); return <-ended }
}

func send(client net.Conn, text string) bool {
	_, err := io.WriteString(client, text)
	return err == nil
}

func wantClosed(t *testing.T, client net.Conn) {
	t.Helper()
	if _, err := io.ReadAll(client); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the server still holds the connection")
	}
}

func TestAStalledRequestIsDropped(t *testing.T) {
	t.Parallel()
	clients := map[string]net.Conn{}
	for name, sent := range map[string]string{
		"before its first byte":       "",
		"in its headers":              "GET / HTTP/1.1\r\nHost: ixw\r\n",
		"in a body that is read":      "POST /read HTTP/1.1\r\nHost: ixw\r\nContent-Length: 100\r\n\r\nhalf",
		"in a body that nobody reads": "POST / HTTP/1.1\r\nHost: ixw\r\nContent-Length: 100\r\n\r\nhalf",
	} {
		client, _ := connect(t, func(_ http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/read" {
				_, _ = io.Copy(io.Discard, r.Body)
			}
		})
		send(client, sent)
		clients[name] = client
	}
	for name, client := range clients {
		t.Run(name, func(t *testing.T) { wantClosed(t, client) })
	}
}

func TestASlowUploadIsTakenAndATrickleIsNot(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		piece string
		want  error
	}{
		"slow":    {strings.Repeat("x", 1000), nil},
		"trickle": {"x", os.ErrDeadlineExceeded},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			read := make(chan error, 1)
			client, _ := connect(t, func(_ http.ResponseWriter, r *http.Request) { _, err := io.Copy(io.Discard, r.Body); read <- err })
			send(client, "POST / HTTP/1.1\r\nHost: ixw\r\nContent-Length: 15000\r\n\r\n")
			for i := 0; i < 15 && send(client, c.piece); i++ {
				time.Sleep(pause)
			}
			if c.want != nil { // A server that had put up with the trickle would now get the whole body.
				send(client, strings.Repeat("x", 15000-15))
			}
			if err := <-read; !errors.Is(err, c.want) {
				t.Errorf("reading the body: %v, want %v", err, c.want)
			}
		})
	}
}

func TestAHandlerMayWorkLongerThanTheTimeOut(t *testing.T) {
	t.Parallel()
	client, _ := connect(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		_, _ = io.ReadAll(r.Body)
		select {
		case <-r.Context().Done():
		case <-time.After(clientTimeout * 3 / 2):
			w.WriteHeader(http.StatusCreated)
		}
	})
	send(client, "POST / HTTP/1.1\r\nHost: ixw\r\nContent-Length: 2\r\n\r\n{}")
	if line, err := bufio.NewReader(client).ReadString('\n'); !strings.Contains(line, "201") {
		t.Errorf("got %q and %v, want status 201", line, err)
	}
}

func TestADownloadLastsAsLongAsItMoves(t *testing.T) {
	t.Parallel()
	body := make([]byte, 128<<20) // far more than socket buffers hold
	for name, write := range map[string]func(http.ResponseWriter, *http.Request) error{
		"in pieces": func(w http.ResponseWriter, _ *http.Request) error { _, err := w.Write(body); return err },
		"whole":     func(w http.ResponseWriter, r *http.Request) error { return WriteWhole(w, r, body) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			written := make(chan error, 1)
			client, _ := connect(t, func(w http.ResponseWriter, r *http.Request) { written <- write(w, r) })
			send(client, "GET / HTTP/1.1\r\nHost: ixw\r\n\r\n")
			for range 15 {
				time.Sleep(pause)
				if _, err := io.CopyN(io.Discard, client, 128<<10); err != nil || len(written) > 0 {
					t.Fatalf("the download was cut off while it moved: %v", err)
				}
			}
			if err := <-written; !errors.Is(err, os.ErrDeadlineExceeded) {
				t.Errorf("writing to a client that has stopped reading: %v, want a time-out", err)
			}
		})
	}
}

func TestWholeBodiesOfAnySizeArriveIntactOnOneConnection(t *testing.T) {
	t.Parallel()
	content := make([]byte, 16<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	client, _ := connect(t, func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.RawQuery)
		w.Header().Set("Content-Length", r.URL.RawQuery)
		if err := WriteWhole(w, r, content[:size]); err != nil {
			t.Error(err)
		}
	})
	replies := bufio.NewReader(client)
	for _, size := range []int{0, 1, bufferBytes - 100, bufferBytes, bufferBytes + 1, 2*bufferBytes - 100, 2 * bufferBytes, len(content), 5000} {
		for method, want := range map[string][]byte{http.MethodGet: content[:size], http.MethodHead: nil} {
			send(client, fmt.Sprintf("%s /?%d HTTP/1.1\r\nHost: ixw\r\n\r\n", method, size))
			if len(want) == len(content) {
				time.Sleep(4 * pause) // The write is taken up again after a deadline.
			}
			reply, err := http.ReadResponse(replies, &http.Request{Method: method})
			if err != nil {
				t.Fatalf("%s of %d bytes: %v", method, size, err)
			}
			got, err := io.ReadAll(reply.Body)
			if err = errors.Join(err, reply.Body.Close()); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("%s of %d bytes: got %d others, and %v", method, size, len(got), err)
			}
		}
	}
}

func TestAClientThatStallsOnHeadersAloneIsDropped(t *testing.T) {
	t.Parallel()
	body, failed := make([]byte, 2*bufferBytes), make(chan struct{})
	fail := sync.OnceFunc(func() { close(failed) })
	client, _ := connect(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Padding", strings.Repeat("x", bufferBytes-500))
		if WriteWhole(w, r, body) != nil {
			fail()
		}
	})
	go send(client, strings.Repeat("HEAD / HTTP/1.1\r\nHost: ixw\r\n\r\n", 30_000)) // far more replies than socket buffers hold
	<-failed
	wantClosed(t, client)
}

func TestShutdownCutsOffARequestThatOutlastsIt(t *testing.T) {
	t.Parallel()
	began := make(chan struct{})
	client, stop := connect(t, func(_ http.ResponseWriter, r *http.Request) { close(began); <-r.Context().Done() })
	send(client, "GET / HTTP/1.1\r\nHost: ixw\r\n\r\n")
	<-began
	if err := stop(); err != nil {
		t.Error(err)
	}
	wantClosed(t, client)
}
