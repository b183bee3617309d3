package replies

import (
	"io"
	"net/http"
)

// Compress encodes a streamed reply as the client prefers, and must be called before its first byte.
// finish completes the encoding.
func Compress(response http.ResponseWriter, request *http.Request) (body io.Writer, finish func() error) {
	response.Header().Add("Vary", "Accept-Encoding")
	encoding := negotiate(request.Header.Get("Accept-Encoding"))
	if encoding == "" {
		return response, func() error { return nil }
	}
	response.Header().Set("Content-Encoding", encoding)
	w, _ := compressors[encoding].New().(compressor)
	w.Reset(response)
	return w, w.Close
}
