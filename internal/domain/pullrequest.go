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

// A Comment is the one comment that a run has on a pull request.
type Comment struct {
	Run  Record
	Body string
	// PR, if not 0, is used instead of the run's own pull request.
	PR int
}

// A Posted says where a comment stands.
type Posted struct {
	PR  int
	ID  int64
	URL string
	// Action is "posted", "updated" or "unchanged".
	Action string
}
