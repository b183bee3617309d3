package domain

import "slices"

// An AttachmentKind says what an attachment holds.
type AttachmentKind string

// The kinds of attachment.
const (
	ServerLog     AttachmentKind = "log"
	EvalSamples   AttachmentKind = "samples"
	LaunchCommand AttachmentKind = "command"

	GPUMetrics   AttachmentKind = "gpu_metrics"   // the CSV of nvidia-smi or amd-smi
	PowerSamples AttachmentKind = "power_samples" // the readings of all hosts of a job
	GPUContext   AttachmentKind = "gpu_context"   // JSON that describes either

	// The files of an agentic trace.
	TraceRequests   AttachmentKind = "requests"
	TraceMetrics    AttachmentKind = "server_metrics"
	TraceMetricsCSV AttachmentKind = "server_metrics_csv"

	// What the incumbent derived from a trace, which stands in for the files that an import lacks.
	ImportedTimeline AttachmentKind = "imported_timeline"
	ImportedCharts   AttachmentKind = "imported_charts"
	ImportedSummary  AttachmentKind = "imported_summary"
)

// The kinds, in groups.
var (
	TelemetryKinds = []AttachmentKind{GPUMetrics, PowerSamples, GPUContext}
	// TraceKinds has the producer's files before what stands in for them.
	TraceKinds = []AttachmentKind{TraceRequests, TraceMetrics, TraceMetricsCSV, ImportedSummary, ImportedTimeline, ImportedCharts}
	// RequestKinds are those of TraceKinds that tell of requests.
	RequestKinds    = []AttachmentKind{TraceRequests, ImportedSummary, ImportedTimeline}
	AttachmentKinds = slices.Concat([]AttachmentKind{ServerLog, EvalSamples, LaunchCommand}, TelemetryKinds, TraceKinds)
)

// An Attachment is a large file that a job uploads beside its results.
type Attachment struct {
	RunID    int64
	Attempt  int
	Kind     AttachmentKind
	Artifact string
	Path     string // inside the artifact
	// Job is the name that a job's artifacts share. For samples it is the Source.File of their eval.
	Job  string
	Task string // of samples
	// ResultIDs names the points or evals that it belongs to, where their source does not name the job.
	ResultIDs []int64
}

// A SampleEntry is one question in a file of samples. A nil verdict is not given.
type SampleEntry struct {
	DocID     int64 `json:"doc_id"`
	FirstByte int64 `json:"first_byte"` // of the line that decides Passed
	Bytes     int   `json:"bytes"`
	Passed    *bool `json:"passed,omitempty"`
	Strict    *bool `json:"strict,omitempty"`
	Flexible  *bool `json:"flexible,omitempty"`
}
