//go:build faults

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

// A tripwire relays a command's talk with Postgres, and kills the command once
// it has sent a number of packets. Unlike a delay, that names the same moment
// on a fast and a slow machine, and it reaches moments such as a COMMIT in flight.
type tripwire struct {
	postgres *pgconn.Config
	at       int64
	sent     atomic.Int64
	process  *os.Process
}

// killAt runs ixw until it has sent a number of packets, or with 0 to its end. It reports how many it sent.
func (w *warehouse) killAt(packet int64, args ...string) (sent int64, killed bool) {
	w.Helper()
	postgres, err := pgconn.ParseConfig(w.databaseURL)
	if err != nil {
		w.Fatal(err)
	}
	listener, err := (&net.ListenConfig{}).Listen(w.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		w.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	var output bytes.Buffer
	cmd := w.command(args...)
	cmd.Env = append(cmd.Env, fmt.Sprintf("DATABASE_URL=postgres://%s@%s/%s?sslmode=disable", postgres.User, listener.Addr(), postgres.Database))
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		w.Fatal(err)
	}
	wire := &tripwire{postgres: postgres, at: packet, process: cmd.Process}
	go wire.accept(listener)
	err = cmd.Wait()
	if killed = !cmd.ProcessState.Exited(); err != nil && !killed {
		w.Fatalf("ixw %s: %v\n%.3000s", args[0], err, &output)
	}
	return wire.sent.Load(), killed
}

func (t *tripwire) accept(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go t.relay(client)
	}
}

func (t *tripwire) relay(client net.Conn) {
	defer func() { _ = client.Close() }()
	network, address := pgconn.NetworkAddress(t.postgres.Host, t.postgres.Port)
	server, err := t.postgres.DialFunc(context.Background(), network, address)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	go func() { _, _ = io.Copy(client, server); _ = client.Close() }()
	for packet := make([]byte, 16<<10); err == nil; {
		var n int
		if n, err = client.Read(packet); err == nil {
			if t.sent.Add(1) == t.at {
				_ = t.process.Kill() // Postgres still gets this packet.
			}
			_, err = server.Write(packet[:n])
		}
	}
}
