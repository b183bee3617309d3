package decode

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/domain"
)

// A tally is what one part of a row says of the requests that were measured. It is zero if the row lacks that part.
type tally struct {
	failed, total float64
	// contradiction quotes counts that cannot all be true.
	contradiction string
}

func (t tally) errorRate() float64 {
	if t.total <= 0 {
		return -1
	}
	return min(t.failed/t.total, 1)
}

// amount reads a count that only informs, so a bad one is a missing one and does not cost the row.
func (f *fields) amount(path ...string) (n float64, stated bool) {
	n, isNumber := f.get(path...).number()
	if !isNumber || !finite(n) || n < 0 || n > domain.MaxID {
		return 0, false
	}
	return n, true
}

// readRequests adds the share of failed requests to the metrics, by the worst of the row's accounts.
func (m *metricSet) readRequests(row *Row, f *fields) {
	tallies := []tally{accountedRequests(f), outcomeRequests(f), plainRequests(row, f)}
	for _, t := range tallies {
		if t.contradiction != "" {
			row.doubt(domain.CountsContradict, t.contradiction)
		}
	}
	worst := slices.MaxFunc(tallies, func(a, b tally) int { return cmp.Compare(a.errorRate(), b.errorRate()) })
	if worst.total > 0 {
		m.put(domain.ErrorRate, worst.errorRate())
		m.put(domain.FailedRequests, worst.failed)
	}
	if limit, stated := f.amount("benchmark_outcome", "max_failure_rate"); stated {
		m.put(domain.ErrorLimit, limit)
	}
}

// accountedRequests leaves out the warm-up. An error within it is counted under both causes.
func accountedRequests(f *fields) tally {
	const block = "request_accounting"
	if f.object(block) == nil {
		return tally{}
	}
	total, hasTotal := f.amount(block, "records_total")
	profiled, hasProfiled := f.amount(block, "records_profiled")
	dropped, hasDropped := f.amount(block, "records_dropped_total")
	warmUp, hasWarmUp := f.amount(block, "records_warmup_dropped")
	failed, hasFailed := f.amount(block, "records_error_dropped")
	categorised := 0.0
	for _, category := range f.get(block, "error_categories").members() {
		if n, _ := category.value.number(); finite(n) && n > 0 && n < domain.MaxID {
			categorised += n
		}
	}
	if !hasFailed {
		failed = categorised
	}
	if !hasTotal {
		total, _ = f.amount("num_requests_total")
	}

	t := tally{failed: failed}
	if hasProfiled {
		t.failed = max(min(failed, total-warmUp-profiled), failed-warmUp, 0)
	}
	t.total = max(total-warmUp, t.failed)
	switch {
	case hasTotal && hasProfiled && hasDropped && profiled+dropped != total:
		t.contradiction = fmt.Sprintf("records_profiled %.0f + records_dropped_total %.0f ≠ records_total %.0f", profiled, dropped, total)
	case hasDropped && hasWarmUp && hasFailed && (dropped > warmUp+failed || dropped < max(warmUp, failed)):
		t.contradiction = fmt.Sprintf("records_dropped_total %.0f, records_warmup_dropped %.0f, records_error_dropped %.0f", dropped, warmUp, failed)
	case categorised > 0 && failed == 0:
		t.contradiction = fmt.Sprintf("error_categories %.0f, records_error_dropped 0", categorised)
	}
	return t
}

// outcomeRequests takes a request that did not complete for a failed one.
func outcomeRequests(f *fields) tally {
	const block = "benchmark_outcome"
	requested, hasRequested := f.amount(block, "requested")
	completed, hasCompleted := f.amount(block, "completed")
	failed, hasFailed := f.amount(block, "failed")
	switch {
	case !hasCompleted && !hasFailed:
		return tally{}
	case !hasRequested:
		return tally{failed: failed, total: completed + failed}
	case completed+failed > requested:
		return tally{failed: failed, total: completed + failed,
			contradiction: fmt.Sprintf("completed %.0f + failed %.0f > requested %.0f", completed, failed, requested)}
	case hasCompleted:
		return tally{failed: requested - completed, total: requested}
	}
	return tally{failed: failed, total: requested}
}

// plainRequests reads the two counts of a flat row. The total of a nested one includes its warm-up.
func plainRequests(row *Row, f *fields) tally {
	total, hasTotal := f.amount("num_requests_total")
	successful, hasSuccessful := f.amount("num_requests_successful")
	if !hasTotal || !hasSuccessful {
		return tally{}
	}
	if successful > total {
		return tally{contradiction: fmt.Sprintf("num_requests_successful %.0f > num_requests_total %.0f", successful, total)}
	}
	flattened := row.File == incumbent.File && f.has("kv_offloading")
	if flattened || f.has("request_metrics") || f.has("request_accounting") {
		return tally{}
	}
	return tally{failed: total - successful, total: total}
}

var passedStatuses = []string{"", "passed", "success", "succeeded", "completed", "ok"}

func benchmarkFailure(f *fields) string {
	for _, path := range [][]string{{"num_requests_successful"}, {"benchmark_outcome", "completed"}, {"request_accounting", "records_profiled"}} {
		if successes, stated := f.amount(path...); stated && successes == 0 {
			return "no request succeeded"
		}
	}
	if status := f.get("benchmark_outcome", "status").word(); !slices.Contains(passedStatuses, status) {
		return fmt.Sprintf("the producer marks the benchmark as %.40s", status)
	}
	return ""
}
