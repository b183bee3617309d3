package e2e

import (
	"fmt"
	"testing"

	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestRepliesThatAreBuiltInSpansAreWholeAndInOrder(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	for _, path := range []string{"availability", "evaluations"} {
		w.get("/api/v1/" + path).are()
	}
	w.get("/api/v1/submissions").is(J{"summary": []J{}, "volume": []J{}})

	days := []any{"2026-09-01", "2026-09-02", "2026-09-03"}
	for i, day := range days {
		w.ingest(with(night(i+1, 700), Files{f.Evals: []J{f.Eval()}}), run(f.Official(int64(10+i), fmt.Sprint(day)), f.Sweep(nil, 8)))
	}
	// Spans are cut by the runs' own counts.
	w.execute(w.connect(), `UPDATE runs SET points = 20000`)
	err := w.store.Read(t.Context(), func(s *store.Snapshot) error {
		spans, err := s.Spans(t.Context())
		if len(spans) != len(days) {
			t.Errorf("spans = %v, want one for each day", spans)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	w.get("/api/v1/availability").each("date").are(days...)
	w.get("/api/v1/evaluations").each("date").are(days[2], days[1], days[0])
	submissions := w.get("/api/v1/submissions")
	submissions.at("summary").each("date").are(days[2], days[1], days[0])
	submissions.at("summary").each("total_datapoints").are(2, 2, 2)
	submissions.at("volume").each("date").are(days...)

	// A write shows although the other spans are kept, and its own has the same days as before.
	w.ingest(with(run(f.Official(10, "2026-09-01"), f.Sweep(nil, 8, 16)), Files{f.Evals: []J{f.Eval()}}))
	w.get("/api/v1/submissions").at("summary").each("total_datapoints").are(2, 2, 3)
	w.get("/api/v1/evaluations").each("date").are(days[2], days[1], days[0], days[0])
	w.ixw("runs", "withdraw", "10", "--reason", "a slip")
	w.get("/api/v1/submissions").at("volume").each("datapoints").are(1, 2, 2)
	w.get("/api/v1/evaluations").each("date").are(days[2], days[1], days[0])
}
