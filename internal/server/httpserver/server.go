// Package httpserver runs an HTTP server that drops stalled clients and stops gracefully.
//
// No request has a fixed time to finish in: an upload or an export may take as long as it keeps moving.
package httpserver

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	maxHeaderTime  = 10 * time.Second
	maxHeaderBytes = 64 << 10
	// idleTimeout is above the minute that proxies keep a connection, so that they close first and no request is lost.
	idleTimeout = 2 * time.Minute
)

// Options holds the server's waits.
type Options struct {
	// ClientTimeout is how long a client may stall while it sends a request or takes a reply.
	ClientTimeout time.Duration
	// ShutdownDelay is how long new requests are still taken after the signal to stop, while a load balancer catches up.
	ShutdownDelay time.Duration
	// ShutdownTimeout is how long the requests under way then have to finish.
	ShutdownTimeout time.Duration
}

// Serve answers requests until ctx ends, and then shuts down.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, options Options) error {
	server := &http.Server{
		Handler:           pace(handler, options.ClientTimeout),
		ReadHeaderTimeout: min(options.ClientTimeout, maxHeaderTime),
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	slog.Info("shutting down")
	time.Sleep(options.ShutdownDelay)
	grace, stop := context.WithTimeout(context.WithoutCancel(ctx), options.ShutdownTimeout)
	defer stop()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	slog.Warn("cutting off the requests still under way", "after", options.ShutdownTimeout.String())
	return server.Close()
}
