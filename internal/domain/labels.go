package domain

// A LabelledPullRequest has the request's labels of today, which need not be those that started a run.
type LabelledPullRequest struct {
	PullRequest
	Labels []string
}
