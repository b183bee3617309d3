package domain

import (
	"slices"
	"strings"
)

// DefaultRepo is the producer's repository.
const DefaultRepo = "SemiAnalysisAI/InferenceX"

// producerNames are all that the producer's repository has had.
var producerNames = []string{DefaultRepo, "InferenceMAX/InferenceMAX"}

// A Repository is as GitHub describes one. Either field may be unknown.
type Repository struct {
	ID   int64  `json:"id"`
	Name string `json:"full_name"` // "owner/name"
}

// Home is what is known of the one repository whose runs publish by themselves.
type Home struct {
	ID   int64 // 0 until GitHub has told it
	Name string
	// OtherNames are those that GitHub has shown with its id.
	OtherNames []string
}

// Excludes reports whether r is known to be another repository. Ids decide where
// both are known, since a name can change and then be taken by someone else.
func (h Home) Excludes(r Repository) bool {
	if h.ID != 0 && r.ID != 0 {
		return h.ID != r.ID
	}
	if h.Name == "" || r.Name == "" {
		return false
	}
	names := append([]string{h.Name}, h.OtherNames...)
	if slices.ContainsFunc(names, func(name string) bool { return hasName(producerNames, name) }) {
		names = append(names, producerNames...)
	}
	return !hasName(names, r.Name)
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
