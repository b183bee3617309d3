package traffic

import (
	"log/slog"
	"net/http"
	"net/netip"
	"time"
)

const (
	slowRequest = time.Second
	// statusClientGone is never sent. It is nginx's number for a client that left before its reply ended.
	statusClientGone = 499
	maxLoggedTarget  = 2000
)

// worthLogging picks the failures, the slow requests, and the writes, whether done or refused for their token.
func worthLogging(r *http.Request, status int, took time.Duration) bool {
	if status >= http.StatusInternalServerError || status == http.StatusUnauthorized || took >= slowRequest {
		return true
	}
	return status < http.StatusBadRequest && r.Method != http.MethodOptions && !onlyReads(r)
}

func logRequest(r *http.Request, client netip.Addr, status int, size int64, took time.Duration) {
	level := slog.LevelInfo
	if status >= http.StatusInternalServerError {
		level = slog.LevelError
	}
	target := r.URL.EscapedPath()
	if onlyReads(r) { // The query of a write could hold a misplaced token.
		target = r.URL.RequestURI()
	}
	if len(target) > maxLoggedTarget {
		target = "(too long)" // Cutting it could leave half a secret, which masking would miss.
	}
	slog.LogAttrs(r.Context(), level, "request", slog.String("method", r.Method), slog.String("path", target), slog.Int("status", status),
		slog.Int64("bytes", size), slog.Float64("ms", float64(took.Microseconds())/1000), slog.String("client", client.String()))
}
