package graph_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/testkit/fixture"
)

// BenchmarkQuestions times each query through the whole server. A comment makes every request miss the reply cache.
func BenchmarkQuestions(b *testing.B) {
	url := os.Getenv("IXW_BENCH_DATABASE_URL")
	if url == "" {
		b.Skip("IXW_BENCH_DATABASE_URL names no loaded database")
	}
	s, sent := open(b, url), 0
	for _, file := range questions(b) {
		query := readText(b, file)
		b.Run(strings.TrimSuffix(filepath.Base(file), ".graphql"), func(b *testing.B) {
			s.ask(b, "%s# %s", query, b.Name())
			before, size := s.store.Statements(), 0
			for b.Loop() {
				sent++
				reply := s.send(b, http.MethodPost, "/graphql", fixture.Bytes(J{"query": fmt.Sprint(query, "#", sent)}))
				if size = reply.Body.Len(); reply.Code != http.StatusOK {
					b.Fatal(reply.Body)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/op")
			b.ReportMetric(float64(s.store.Statements()-before)/float64(b.N), "statements/op")
			b.ReportMetric(float64(size), "reply-bytes")
		})
	}
}
