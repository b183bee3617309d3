package domain

import (
	"strconv"
	"strings"
)

// PullURL returns the address of the run's pull request, in the repository of the run itself, or "" if that is unknown.
func (r Record) PullURL() string {
	repository, _, isRunURL := strings.Cut(r.URL, "/actions/runs/")
	if r.PR == 0 || !isRunURL {
		return ""
	}
	return repository + "/pull/" + strconv.Itoa(r.PR)
}
