package domain

// Method numbers the rules and words of gates and alerts. Raise it with any change to them, and stored runs are judged again.
const Method = 3

// A Gate is what lists show of a run's comparison.
type Gate struct {
	Gate    string       `json:"gate"`
	Counts  GateCounts   `json:"counts"`
	Reasons []GateReason `json:"reasons"`
	// Each is nil where the run has no such results.
	Throughput *GateAnswer `json:"throughput"`
	Accuracy   *GateAnswer `json:"accuracy"`
}

// GateCounts counts a gate's causes, by the gate that each would give alone.
type GateCounts struct {
	Fail    int `json:"fail"`
	Pending int `json:"pending"`
	Warn    int `json:"warn"`
}

// A GateReason tells one cause of a gate.
type GateReason struct {
	Code string `json:"code"`
	Gate string `json:"gate" enum:"warn,pending,fail"`
	Text string `json:"text"`
}

// A GateAnswer says how throughput or accuracy fared.
type GateAnswer struct {
	Mark   string `json:"mark"` // a gate or verdict
	Title  string `json:"title"`
	Detail string `json:"detail"`
}
