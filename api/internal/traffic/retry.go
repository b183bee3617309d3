package traffic

import "net/http"

// retryAfterSeconds is about what Postgres needs to restart.
const retryAfterSeconds = "2"

// A retryWriter adds Retry-After to a 503 that has none, whichever presenter sends it.
type retryWriter struct{ http.ResponseWriter }

func (w *retryWriter) WriteHeader(status int) {
	if status == http.StatusServiceUnavailable && w.Header().Get("Retry-After") == "" {
		w.Header().Set("Retry-After", retryAfterSeconds)
	}
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController flush.
func (w *retryWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
