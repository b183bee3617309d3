package incumbent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// A Result is a row of benchmark_results or eval_results.
type Result struct {
	Line   int
	ID     int64
	IsEval bool
	// Spelled is the row as the producer writes it. It is nil when Outcome and Reason say why the row is unusable.
	Spelled []byte
	Outcome domain.Outcome
	Reason  string
	// ServerLogID names its row of server_logs, if it has one.
	ServerLogID int64

	config *config
}

// Table returns Benchmarks or Evals.
func (r Result) Table() string {
	if r.IsEval {
		return Evals
	}
	return Benchmarks
}

// object is a JSON object whose values are passed on unread.
type object = map[string]any

type resultRow struct {
	ID            int64                      `json:"id"`
	Config        *config                    `json:"config"`
	BenchmarkType string                     `json:"benchmark_type"`
	Error         *string                    `json:"error"`
	Date          string                     `json:"date"`
	Metrics       map[string]json.RawMessage `json:"metrics"`
	ServerLogID   int64                      `json:"server_log_id"`

	Task           json.RawMessage `json:"task"`
	ISL            json.RawMessage `json:"isl"`
	OSL            json.RawMessage `json:"osl"`
	Conc           json.RawMessage `json:"conc"`
	Image          json.RawMessage `json:"image"`
	OffloadMode    json.RawMessage `json:"offload_mode"`
	Fingerprint    json.RawMessage `json:"recipe_fingerprint"`
	Workers        json.RawMessage `json:"workers"`
	InvalidReasons json.RawMessage `json:"power_invalid_reasons"`
	PowerAudit     json.RawMessage `json:"power_audit"`
}

func (a *Attempt) readResult(number int, line []byte, isEval, hidden bool) Result {
	var row resultRow
	err := json.Unmarshal(line, &row)
	r := Result{Line: number, ID: row.ID, IsEval: isEval, ServerLogID: row.ServerLogID, config: row.Config, Outcome: domain.Rejected}
	switch kind := cmp.Or(row.BenchmarkType, domain.SingleTurn); {
	case err != nil:
		r.Reason = err.Error()
	case row.ID < 1 || row.ID >= domain.FirstOwnID:
		r.Reason = fmt.Sprintf("its id is %d, expected 1 to %d", row.ID, domain.FirstOwnID-1)
	case row.Error != nil:
		r.Outcome, r.Reason = domain.Failed, fmt.Sprintf("the incumbent marks it as failed: %.100q", *row.Error)
	case hidden:
		r.Outcome, r.Reason = domain.Superseded, "it belongs to an unknown attempt, which attempt 1 hides"
	case row.Config == nil:
		r.Reason = "its config_id names no row of configs"
	case kind != domain.SingleTurn && kind != domain.AgenticTraces:
		r.Reason = fmt.Sprintf("its benchmark_type is %.60q, which this ixw cannot read", kind)
	default:
		r.Outcome = ""
		r.Spelled, _ = json.Marshal(row.spell(isEval, a.dataset)) // All of it has been JSON before.
		if row.Date != "" && row.Date != a.run.Date {
			a.Warnings = append(a.Warnings, fmt.Sprintf("%s row %d: %s %d is dated %.10s, and takes its run's day, %s", File, number, r.Table(), r.ID, row.Date, a.run.Date))
		}
	}
	return r
}

func (row *resultRow) spell(isEval bool, dataset string) object {
	c, spelled := row.Config, object{}
	for name, value := range row.Metrics {
		spelled[name] = value
	}
	for _, name := range topologyFields {
		delete(spelled, name)
	}
	maps.Copy(spelled, object{"hw": c.Hardware, "infmax_model_prefix": c.Model, "framework": c.Framework, "precision": c.Precision,
		"spec_decoding": c.SpecMethod, "is_multinode": c.Multinode, "isl": row.ISL, "osl": row.OSL, "conc": row.Conc})
	if c.Disagg { // Only the producer's spelling says that a framework is always disaggregated.
		spelled["framework"] = catalog.FrameworkInKeys(c.Framework)
	}
	if isEval {
		spelled["task"] = row.Task
		c.spellForEval(spelled)
		return spelled
	}
	maps.Copy(spelled, object{"image": row.Image, "offload_mode": row.OffloadMode, "recipe_fingerprint": row.Fingerprint,
		"workers": row.Workers, "power_invalid_reasons": row.InvalidReasons, "power_audit": row.PowerAudit})
	if row.BenchmarkType == domain.AgenticTraces {
		spelled["scenario_type"], spelled["dataset"] = row.BenchmarkType, object{"hf_dataset_name": dataset}
	}
	c.spellForBenchmark(spelled, row.size("pp"), row.size("pcp_size"), row.BenchmarkType == domain.AgenticTraces)
	return spelled
}

// size reads a parallelism setting, which the incumbent keeps among the metrics.
func (row *resultRow) size(name string) int {
	var n float64
	_ = json.Unmarshal(row.Metrics[name], &n) // The decoder refuses what is no number.
	return max(int(n), 1)
}
