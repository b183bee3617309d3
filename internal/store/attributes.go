package store

import (
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

// An Attribute is a property by which results are selected or grouped.
type Attribute string

// The attributes of points and evals.
const (
	ByModel         Attribute = "model"
	ByHardware      Attribute = "hardware"
	ByFramework     Attribute = "framework"
	ByPrecision     Attribute = "precision"
	BySpecMethod    Attribute = "spec_method"
	ByDisagg        Attribute = "disagg"
	ByMultinode     Attribute = "multinode"
	ByGPUs          Attribute = "gpus"
	ByVendor        Attribute = "vendor"
	ByTP            Attribute = "tp"
	ByEP            Attribute = "ep"
	ByBenchmarkType Attribute = "benchmark_type"
	ByISL           Attribute = "isl"
	ByOSL           Attribute = "osl"
	ByConc          Attribute = "conc"
	ByConfigKey     Attribute = "config_key"
	ByRunner        Attribute = "runner"
	ByRun           Attribute = "run"
	ByDate          Attribute = "date"
	ByMonth         Attribute = "month"
	ByConfig        Attribute = "config"
	ByCurve         Attribute = "curve"
	ByUpload        Attribute = "upload" // see UploadKey
	ByTask          Attribute = "task"   // of evals only, as are the next two
	ByOwnGate       Attribute = "own_gate"
	ByMarginal      Attribute = "marginal"
)

// The attributes of points alone.
const (
	ByOffloadMode Attribute = "offload_mode"
	ByDataset     Attribute = "dataset"
	ByImage       Attribute = "image"
	ByImageDigest Attribute = "image_digest"
	ByImageBuild  Attribute = "image_build" // see BuildKey
)

// attributeSQL reads from a result "p", its run "r" and its config "c".
var attributeSQL = map[Attribute]string{
	ByModel: "c.model", ByHardware: "c.hardware", ByFramework: "c.framework", ByPrecision: "c.precision",
	BySpecMethod: "c.spec_method", ByDisagg: "c.disagg", ByMultinode: "c.is_multinode", ByGPUs: "c.gpus",
	ByISL: "p.isl", ByOSL: "p.osl", ByConc: "p.conc", ByConfigKey: "p.config_key", ByRunner: "p.runner",
	ByRun: "p.run_id", ByConfig: "p.config_id", ByCurve: "p.curve_id", ByTask: "p.task",
	ByOffloadMode: "p.offload_mode", ByDataset: "p.dataset", ByImage: "p.image_ref", ByImageDigest: "p.image_digest",

	ByTP:       "c.decode_tp",
	ByEP:       "c.decode_ep",
	ByOwnGate:  "SELECT gate FROM eval_gates WHERE id = p.id",
	ByMarginal: "SELECT marginal IS TRUE FROM eval_gates WHERE id = p.id",
	// This subquery runs once a statement.
	ByVendor: "(SELECT jsonb_object_agg(hardware, vendor) FROM known_hardware) ->> c.hardware",

	ByBenchmarkType: "CASE WHEN p.isl IS NULL THEN 'agentic_traces' ELSE 'single_turn' END",
	ByDate:          "to_char(r.day, 'YYYY-MM-DD')",
	ByMonth:         "to_char(r.day, 'YYYY-MM')",
	ByUpload:        "p.run_id || ' ' || p.source_attempt",
	ByImageBuild:    "p.image_ref || ' ' || coalesce(p.image_digest, '')",
}

func (by Attribute) sql() string { return "(" + attributeSQL[by] + ")" }

// UploadKey is the ByUpload of the results that an attempt uploaded.
func UploadKey(runID int64, attempt int) string { return fmt.Sprint(runID, " ", attempt) }

// BuildKey is the ByImageBuild of the points that ran an image with its digest.
func BuildKey(image domain.Image) string { return image.Canonical + " " + image.Digest.Value }

// CurveKey is the ByCurve of a curve's results.
func CurveKey(curve domain.Curve) int64 { return curveID(curve) }

// ConfigID is the ByConfig of a config's results.
func ConfigID(config domain.Config) int64 { return contentID(configFields(&config)) }

// measure is the value of a metric, or of conc or gpus, and null where a result lacks it.
// The subqueries run once a statement, so that no row searches its list of names.
func (a *args) measure(name string) string {
	if by := Attribute(name); by == ByConc || by == ByGPUs {
		return by.sql() + "::float8"
	}
	return a.bind(`p.metric_values[
		(SELECT array_agg(array_position(names, ?) ORDER BY id) FROM metric_sets)
		[array_position((SELECT array_agg(id ORDER BY id) FROM metric_sets), p.metric_set_id)]]`, name)
}

// plannedAnew has Postgres plan for these very values. One statement can select ten rows or all of them.
func (a args) plannedAnew() []any { return append([]any{pgx.QueryExecModeCacheDescribe}, a...) }
