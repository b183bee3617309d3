package domain

// An AttachmentKind says what an attachment holds.
type AttachmentKind string

// The kinds of attachment.
const (
	ServerLog   AttachmentKind = "log"
	EvalSamples AttachmentKind = "samples"
	GPUMetrics  AttachmentKind = "gpu_metrics"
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
	DocID                    int64
	FirstByte                int64 // of the line that decides Passed
	Bytes                    int
	Passed, Strict, Flexible *bool
}
