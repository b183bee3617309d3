package domain

import "strings"

// EngineRepos holds the repositories of the engines whose releases are followed.
var EngineRepos = map[string]string{"vllm": "vllm-project/vllm", "sglang": "sgl-project/sglang"}

// EngineOf returns the key in EngineRepos of a framework such as dynamo-sglang, or "".
func EngineOf(framework string) string {
	for word := range strings.SplitSeq(framework, "-") {
		if EngineRepos[word] != "" {
			return word
		}
	}
	return ""
}

// A Release is the newest stable version of a framework, as the dashboard shows it.
type Release struct {
	Tag         string `json:"tag"`
	PublishedAt string `json:"publishedAt"`
	// Commits says whether each is ahead of the release, behind it, diverged or identical.
	Commits map[string]string `json:"commits"`
}
