package domain

import (
	"strings"
	"time"
	"unicode/utf8"
)

// The kinds of alert.
const (
	Regression = "regression"
	FailedEval = "failed_eval"
	LostCurve  = "lost_curve"
)

// The states of an alert.
const (
	Open         = "open"
	Acknowledged = "acknowledged"
	Resolved     = "resolved"
)

// AlertStates lists them.
var AlertStates = []string{Open, Acknowledged, Resolved}

// How an alert is resolved.
const (
	Recovered = "recovered"
	// Replaced means that the line which fell is not published any more.
	Replaced     = "replaced"
	RunWithdrawn = "withdrawn"
	// AlertSuperseded means that the alert no longer follows from the results, as after a re-run.
	AlertSuperseded = "superseded"
)

// An Alert says that a run has made a published curve worse.
type Alert struct {
	RunID      int64
	Kind       string
	Task       string   // of a failed eval
	ConfigKeys []string // the worst first
	Text       string
	Resolution string // empty while the fault stands
	ResolvedBy int64  // the later run, if one resolved it
}

// An Acknowledgement is an operator's answer to an alert.
type Acknowledgement struct {
	AlertID int64     `json:"alert_id,string"`
	By      string    `json:"by"`
	Reason  string    `json:"reason"`
	At      time.Time `json:"at"`
}

// Validate demands a reason.
func (a Acknowledgement) Validate() error {
	switch {
	case strings.TrimSpace(a.Reason) == "":
		return Invalidf("an acknowledgement needs a reason")
	case strings.ContainsRune(a.By+a.Reason, 0) || !utf8.ValidString(a.By+a.Reason):
		return Invalidf("the author and reason must be UTF-8 text with no NUL character")
	}
	return nil
}

// A Finding is how one published run left one curve: all that alerts need of it.
type Finding struct {
	RunID     int64 `json:"run_id"`
	Withdrawn bool  `json:"withdrawn,omitempty"`
	// Points counts the curve's, inherited ones included. It is 0 where the run publishes only evals.
	Points   int           `json:"points,omitempty"`
	Inherits bool          `json:"inherits,omitempty"`
	Lines    []LineFinding `json:"lines,omitempty"`
	Tasks    []TaskFinding `json:"tasks,omitempty"`

	Frontier     Outline       `json:"frontier,omitempty"`
	FrontierFall *FrontierFall `json:"frontier_fall,omitempty"`
}

// An Outline is a frontier, as pairs of interactivity and throughput.
type Outline [][2]float64

// A FrontierFall is the regression of a curve that has no line in common with its baseline.
type FrontierFall struct {
	From Outline `json:"from"`
	Text string  `json:"text"`
}

// A LineFinding is one line of a Finding.
type LineFinding struct {
	// Shape is the same for a line whose settings or config key are renamed.
	Shape       string          `json:"shape"`
	Label       string          `json:"label"`
	ConfigKey   string          `json:"config_key"`
	Throughputs map[int]float64 `json:"throughputs"` // by concurrency
	// The rest is set where throughput fell.
	Falls map[int]float64 `json:"falls,omitempty"` // by concurrency, the log ratio of its earlier level to this one
	Band  float64         `json:"band,omitempty"`
	Text  string          `json:"text,omitempty"`
}

// A TaskFinding is a Finding's evals of one task.
type TaskFinding struct {
	Task string `json:"task"`
	// Passed holds the shapes that have a passing eval of the whole task.
	Passed []string      `json:"passed,omitempty"`
	Failed []FailedScore `json:"failed,omitempty"`
}

// A FailedScore is an eval below its threshold.
type FailedScore struct {
	Shape     string  `json:"shape"` // as a LineFinding's
	ConfigKey string  `json:"config_key"`
	Score     float64 `json:"score"`
	SE        float64 `json:"se,omitempty"`
	Text      string  `json:"text"`
}
