package review

import (
	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
)

// The gates, worst first.
const (
	Fail    = "fail"
	Pending = "pending"
	Warn    = "warn"
	Pass    = "pass"
)

// The statuses of lines and points.
const (
	Matched   = "matched"
	New       = "new"
	Removed   = "removed"
	Lost      = "lost"
	Ambiguous = "ambiguous"
)

// NoBaseline is the verdict on something that has nothing published to be compared with.
const NoBaseline analysis.Verdict = "no_baseline"

// A Comparison is a run held against what was published when it was created.
type Comparison struct {
	Run            view.RunRef       `json:"run"`
	BaselineChoice string            `json:"baseline_choice" enum:"at_creation,current,run,date,image,path" doc:"How the baseline was chosen"`
	Gate           string            `json:"gate" enum:"pass,warn,pending,fail"`
	Headline       string            `json:"headline" doc:"How throughput and accuracy fared, and what was not compared"`
	Parameters     string            `json:"parameters" doc:"The query string that asks for this attempt, baseline and config key again"`
	Reasons        []Reason          `json:"reasons" doc:"Each reason for a gate other than pass, worst first"`
	Notes          []Note            `json:"notes" doc:"What a reviewer should know that does not affect the gate"`
	Curves         []CurveComparison `json:"curves"`
	Evals          []EvalComparison  `json:"evals"`
}

// A CurveComparison is one curve of the run against its baseline.
type CurveComparison struct {
	view.Curve
	Label    string              `json:"label"`
	Coverage Coverage            `json:"coverage"`
	Baseline *Baseline           `json:"baseline"`
	Verdict  analysis.Verdict    `json:"verdict" doc:"improved, regressed, mixed, unchanged or no_baseline. With no comparable line, the frontier's"`
	Summary  string              `json:"summary"`
	Gate     string              `json:"gate" enum:"pass,warn,fail" doc:"The gate that the reasons about this curve alone would give"`
	Frontier *FrontierComparison `json:"frontier" doc:"Null with no baseline"`
	Lines    []LineComparison    `json:"lines"`

	work         reasons // what judgeWork found on its lines
	invalidPower int     // points
	lostLatency  int     // points
}

// A FrontierComparison is a curve's throughput at equal interactivity, read between measured points.
type FrontierComparison struct {
	Verdict    analysis.Verdict `json:"verdict" doc:"improved, regressed, inconclusive, no_overlap or not_comparable"`
	TypicalPct *float64         `json:"typical_pct"`
	MinPct     *float64         `json:"min_pct"`
	MaxPct     *float64         `json:"max_pct"`
	Overlap    []float64        `json:"overlap" doc:"The lowest and highest tokens/s per user that both sides reach"`
	OtherWork  *OtherWork       `json:"other_work,omitempty" doc:"Present when a change of input length makes an agentic curve's frontier inconclusive"`
	Summary    string           `json:"summary"`

	before, after analysis.Frontier
	otherLengths  bool
}

// Coverage counts a curve's points before and after the run.
type Coverage struct {
	Baseline  int `json:"baseline"`
	New       int `json:"new"`
	Inherited int `json:"inherited,omitempty" doc:"Those of the new points that an append-only run keeps from its baseline"`
	Held      int `json:"held,omitempty" doc:"Those of the new points whose model or hardware the catalog lacks"`
}

// Baseline identifies the run that is compared against.
type Baseline struct {
	RunID   string  `json:"run_id"`
	Attempt int     `json:"attempt"`
	Date    string  `json:"date"`
	HeadSHA *string `json:"head_sha"`
	URL     *string `json:"url"`
	PR      *int    `json:"pr"`
	Path    string  `json:"path,omitempty" doc:"Only from ixw compare --baseline-path: where the results lie, which are no stored run"`
}

func baselineOf(r *domain.Run) *Baseline {
	return &Baseline{RunID: view.ID(r.RunID), Attempt: r.Attempt, Date: r.Day(), HeadSHA: view.Optional(r.HeadSHA), URL: view.Optional(r.URL), PR: view.Optional(r.PR)}
}

// A LineComparison is one line of a curve. Its Movement is that of throughput.
type LineComparison struct {
	ConfigKey     string        `json:"config_key"`
	Label         string        `json:"label"`
	Topology      view.Topology `json:"topology"`
	GPUs          int           `json:"gpus"`
	SpecMethod    string        `json:"spec_method"`
	Disagg        bool          `json:"disagg"`
	OffloadMode   string        `json:"offload_mode"`
	Status        string        `json:"status" enum:"matched,new,removed"`
	Image         *view.Image   `json:"image"`
	BaselineImage *view.Image   `json:"baseline_image"`
	Movement
	Summary        string              `json:"summary"`
	Saturated      bool                `json:"saturated" doc:"Throughput has stopped growing at the top concurrency"`
	SaturatedAfter int                 `json:"saturated_after" doc:"The concurrency after which it stops growing, or 0"`
	Latencies      map[string]Movement `json:"latencies" doc:"The median latencies by metric, or the means where there are no medians"`
	Tails          map[string]Movement `json:"tails" doc:"The percentiles of the latencies from p90 up, by metric"`
	Differences    *Differences        `json:"differences" doc:"What differs between the two sides. Null unless the line is matched"`
	Evidence       *Evidence           `json:"evidence" doc:"What moved with the result. Null unless its throughput or a latency moved"`
	Points         []PointComparison   `json:"points"`

	// These name what each side's points replayed.
	Datasets         []string `json:"-"`
	BaselineDatasets []string `json:"-"`
	pairs            []pair   // one for each of Points, until the line is explained
}

// A PointComparison is one concurrency of a line.
type PointComparison struct {
	Conc          int                     `json:"conc"`
	ID            *string                 `json:"id" doc:"Null on a lost point"`
	BaselineID    *string                 `json:"baseline_id"`
	Runner        *string                 `json:"runner"`
	Status        string                  `json:"status" enum:"matched,new,lost,ambiguous"`
	Excluded      bool                    `json:"excluded" doc:"One side is an outlier, so its deltas are unreliable and left out of the line's figures"`
	Flags         []domain.Flag           `json:"flags"`
	BaselineFlags []domain.Flag           `json:"baseline_flags"`
	Metrics       map[string]MetricChange `json:"metrics"`

	metricsLater func() map[string]MetricChange
}

// A MetricChange is one metric of one point.
type MetricChange struct {
	Baseline *float64         `json:"baseline"`
	New      *float64         `json:"new"`
	DeltaPct *float64         `json:"delta_pct"`
	Verdict  analysis.Verdict `json:"verdict"`
	Reason   string           `json:"reason,omitempty" doc:"Absent where there is no verdict to give"`
}

// An EvalComparison is one eval. Its ScoreComparison is that of the headline score.
type EvalComparison struct {
	ID          string    `json:"id"`
	BaselineID  *string   `json:"baseline_id"`
	BaselineRun *Baseline `json:"baseline_run"`
	ConfigKey   string    `json:"config_key"`
	view.Curve
	Label    string        `json:"label"`
	Topology view.Topology `json:"topology"`
	GPUs     int           `json:"gpus"`
	Task     string        `json:"task"`
	Conc     *int          `json:"conc"`
	ScoreComparison
	OtherScores []ScoreComparison `json:"other_scores"`
	ReviewGate  string            `json:"review_gate" enum:"pass,warn,fail" doc:"The gate that the reasons about this eval alone would give"`

	about             About
	held              bool
	scored, questions int // of a partial eval
}

// A ScoreComparison is one score against its threshold and its baseline.
type ScoreComparison struct {
	Metric      string           `json:"metric"`
	Baseline    *float64         `json:"baseline"`
	New         float64          `json:"new"`
	Delta       *float64         `json:"delta"`
	BaselineSE  *float64         `json:"baseline_se"`
	NewSE       *float64         `json:"new_se"`
	WithinOneSE *bool            `json:"within_one_se" doc:"Of the baseline. It never decides the verdict"`
	Test        string           `json:"test" enum:"two_sample,paired,none"`
	Lost        *int             `json:"lost" doc:"In a paired test, the questions that went from right to wrong"`
	Gained      *int             `json:"gained"`
	Z           *float64         `json:"z"`
	P           *float64         `json:"p"`
	CI95        []float64        `json:"ci95"`
	Verdict     analysis.Verdict `json:"verdict"`
	Threshold   float64          `json:"threshold"`
	Gate        string           `json:"gate" enum:"pass,fail"`
	Marginal    *bool            `json:"marginal" doc:"Within 1.96 standard errors of the threshold"`
	Notes       []string         `json:"notes" doc:"se_recomputed, conc_differs, n_differs, topology_differs, partial"`
	Summary     string           `json:"summary"`
}
