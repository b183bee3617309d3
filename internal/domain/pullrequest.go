package domain

// A PullRequest is what GitHub says today about the pull request of one run.
type PullRequest struct {
	Number int // 0 when the run has none
	// HasCommit is whether the run's commit is among the request's. After a forced push it is not.
	HasCommit bool
	// CommitsCut marks a request with more commits than GitHub lists.
	CommitsCut bool
	Reuse      ReuseRequest
	// Labels are those of today, which need not be those that started the run.
	Labels []string
}

// A ReuseRequest is the last command by which a collaborator asked that the merge publish a sweep.
type ReuseRequest struct {
	Posted bool
	By     string
	// RunID is the sweep that the command names or, if it names none, would pick today. It is 0 if none would do.
	RunID int64
	// ForbiddenBy is a label under which the producer refuses any reuse.
	ForbiddenBy string
}
