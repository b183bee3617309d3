package domain

// A Release is the newest stable version of a framework, as the dashboard shows it.
type Release struct {
	Tag         string `json:"tag"`
	PublishedAt string `json:"publishedAt"`
	// Commits says whether each is ahead of the release, behind it, diverged or identical.
	Commits map[string]string `json:"commits"`
}
