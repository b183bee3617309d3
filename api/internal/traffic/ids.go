package traffic

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
)

const idHeader = "X-Request-Id"

func isPlainID(id string) bool {
	return id != "" && len(id) <= 64 && !strings.ContainsFunc(id, func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && r != '-' && r != '_' && r != '.'
	})
}

// requestIDs numbers a process's requests. An id has to be unique, not hard to guess.
type requestIDs struct {
	prefix string
	last   atomic.Uint64
}

func newRequestIDs() *requestIDs { return &requestIDs{prefix: fmt.Sprintf("%08x-", rand.Uint32())} }

// of keeps the id that a trusted proxy gave, so that both logs have the same one.
func (ids *requestIDs) of(r *http.Request, proxied bool) string {
	if proxied {
		if id := r.Header.Get(idHeader); isPlainID(id) {
			return id
		}
	}
	var buffer [32]byte
	return string(strconv.AppendUint(append(buffer[:0], ids.prefix...), ids.last.Add(1), 16))
}
