package v1

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inferencex/ixw/internal/domain"
)

// plainRow is a row as encoding/json would be given it.
func plainRow(t *testing.T, row benchmarkRow, view rowView) map[string]any {
	fields := storedOrigin(row.Run, row.winner, row.Workload.Agentic())
	maps.Copy(fields, reread[map[string]any](t, configOf(&row.Config)))
	maps.Copy(fields, map[string]any{
		"id": fmt.Sprint(row.ID), "conc": row.Conc, "offload_mode": row.OffloadMode,
		"benchmark_type": row.Workload.BenchmarkType(), "isl": nullIfZero(row.Workload.ISL), "osl": nullIfZero(row.Workload.OSL),
		"image": nullIfZero(row.Image.Ref), "recipe_fingerprint": nullIfZero(row.Fingerprint),
	})
	metrics := map[string]any{}
	for i, name := range row.Metrics.Names {
		metrics[name] = row.Metrics.Values[i]
	}
	for name, label := range row.Metrics.Labels {
		metrics[name] = label
	}
	maps.DeleteFunc(metrics, func(name string, _ any) bool { return !view.keeps(name) })
	fields["metrics"] = metrics

	power := map[string]json.RawMessage{"workers": row.Power.Workers, "power_invalid_reasons": row.Power.InvalidReasons, "power_audit": row.Power.Audit}
	for name, value := range power {
		if view.power == powerOrNull || view.power == powerOrAbsent && value != nil {
			fields[name] = value
		}
	}
	return fields
}

func nullIfZero[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

func reread[T any](t *testing.T, value any) (read T) {
	t.Helper()
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &read)
	}
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func randomRows(random *rand.Rand, count int) []benchmarkRow {
	texts := []string{"", "plain", `"quoted\`, "<b>&", "中文\u2028", "tab\t\x00\x7f", "bad\xff"}
	text := func() string { return texts[random.IntN(len(texts))] }
	numbers := []float64{0, 1, -2.5, 1e-6, 9.9e-7, 1e21, 1e-30, 1e30, math.Pi}
	names := [][]string{{"tput_per_gpu"}, {`a"b`, "mean_ttft", "median_ttft", "tput_per_gpu", "延迟"}}
	runs := []*domain.Run{{AttemptID: 1}, {AttemptID: 2, RankedAt: time.Unix(1e9, 0), Record: domain.Record{URL: "https://example.com/?a&b", Attempt: 2}}}

	rows := make([]benchmarkRow, count)
	for i := range rows {
		p := &domain.Point{}
		if i > 0 && random.IntN(2) == 0 { // The encoder reuses the text of the row before.
			*p = *rows[i-1].Point
		} else {
			p.Config.Hardware, p.Config.Prefill.TP = text(), random.IntN(2)
			p.Workload = []domain.Workload{{}, {ISL: 1024, OSL: 8192}}[random.IntN(2)]
			p.OffloadMode, p.Image.Ref, p.Fingerprint = text(), text(), text()
			p.Metrics.Labels = []map[string]string{nil, {"label" + text(): text()}}[random.IntN(2)]
			p.Power.Workers = []json.RawMessage{nil, []byte(`[{"watts":700}]`)}[random.IntN(2)]
		}
		p.ID, p.Conc, p.Run = random.Int64(), random.IntN(1000), runs[random.IntN(2)]
		p.Metrics.Names, p.Metrics.Values = names[random.IntN(2)], nil
		for range p.Metrics.Names {
			p.Metrics.Values = append(p.Metrics.Values, numbers[random.IntN(len(numbers))])
		}
		rows[i] = benchmarkRow{Point: p, winner: runs[random.IntN(2)]}
	}
	return rows
}

func TestRowsAreEncodedAsEncodingJSONDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 3))
	for name, view := range map[string]rowView{"full": fullView, "history": historyView, "calculator": calculatorView, "unofficial": unofficialView} {
		for _, count := range []int{0, 1, 200} {
			rows := randomRows(random, count)
			plain := []any{}
			for _, row := range rows {
				plain = append(plain, plainRow(t, row, view))
			}
			if diff := cmp.Diff(reread[any](t, plain), reread[any](t, encodeRows(rows, view))); diff != "" {
				t.Errorf("%d rows in the %s view (-encoding/json +ours):\n%.2000s", count, name, diff)
			}
		}
	}
}
