package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/domain/limits"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestAPostedBodyIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	const comparisons, chunked = "/api/v2/comparisons", "Transfer-Encoding: chunked"
	refused := func(path, body string, wantStatus int, cause string) {
		t.Helper()
		if status, text := w.postRaw(path, chunked, body); status != wantStatus || !strings.Contains(text, cause) {
			t.Errorf("%s: status %d, %.200s; want %d, %s", path, status, text, wantStatus, cause)
		}
	}
	inChunks := func(body string) string { return fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(body), body) }

	for _, path := range []string{comparisons, "/api/v2/runs"} {
		refused(path, "0\r\n\r\n", http.StatusBadRequest, "body is required")
		refused(path, "2\r\n[]\r\nno length\r\n", http.StatusBadRequest, "damaged")
	}
	refused(comparisons, inChunks(strings.Repeat(" ", int(limits.ComparedRows.Max)+1)), http.StatusRequestEntityTooLarge, limits.ComparedRows.String())

	const perRow = 900
	metrics := J{}
	for i := range perRow {
		metrics[fmt.Sprint("m", i)] = 1
	}
	var rows []J
	for i := range limits.ComparedValues.Max/perRow + 1 {
		rows = append(rows, f.Row(metrics, J{"conc": i + 1}))
	}
	refused(comparisons, inChunks(string(f.Bytes(rows))), http.StatusBadRequest, limits.ComparedValues.String())
}
