package replies

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
)

func recordedAs(t *testing.T, encoding string, content []byte, piece int) *reply {
	t.Helper()
	recorded := newRecorder(t.Context(), http.Header{}, encoding)
	for some := range slices.Chunk(content, piece) {
		if _, err := recorded.Write(some); err != nil {
			t.Fatal(err)
		}
	}
	r, err := newReply(recorded, &origin{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func checkRoundTrip(t *testing.T, content []byte) {
	t.Helper()
	for _, encoding := range []string{"gzip", "br"} {
		whole := recordedAs(t, encoding, content, max(len(content), 1))
		var plain bytes.Buffer
		if err := decompress(&plain, whole.body.reader(), encoding); err != nil || !bytes.Equal(plain.Bytes(), content) {
			t.Fatalf("%v: %d bytes do not come back: %v", encoding, len(content), err)
		}
		if recordedAs(t, encoding, content, 1000).etag != whole.etag {
			t.Fatalf("%v: the ETag of %d bytes depends on how they were written", encoding, len(content))
		}
		if encoding != "gzip" {
			continue
		}
		independent, err := gzip.NewReader(whole.body.reader())
		if err != nil || !independent.ModTime.IsZero() {
			t.Fatalf("%v: the header is unreadable, or dated: %v", encoding, err)
		}
		if read, err := io.ReadAll(independent); err != nil || !bytes.Equal(read, content) {
			t.Fatalf("%v: the standard library reads something else: %v", encoding, err)
		}
	}
}

func TestCompressedRepliesComeBackWhole(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	var rows []byte
	for len(rows) < 3*blockBytes {
		rows = fmt.Appendf(rows, `{"id":"%d","hardware":"h%d00","mean_ttft":%v,"tput_per_gpu":%v},`, len(rows), r.IntN(3), r.Float64(), r.Float64())
	}
	for _, size := range []int{0, 1, 5000, blockBytes - 1, blockBytes, blockBytes + 1, 2 * blockBytes, len(rows)} {
		checkRoundTrip(t, rows[:size])
	}
	checkRoundTrip(t, bytes.Repeat([]byte(","), 2*blockBytes+7))
	if sent := len(recordedAs(t, "gzip", rows, 1000).body.bytes); sent > len(rows)/3 {
		t.Errorf("%d bytes of rows are sent as %d", len(rows), sent)
	}
}

func FuzzCompression(f *testing.F) {
	f.Add([]byte(`[{"a":1,"some_key":2.5},{"a":1,"some_key":2.75},{"a":1,"some_key":3}]`))
	f.Fuzz(checkRoundTrip)
}
