package incumbent

import (
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// Mark names the artifact that says that the incumbent lacks an attempt, although it has newer ones. The incumbent's
// operators purge invalid runs without a trace, so such an attempt is not published. It is input like any other
// artifact, and so outlasts a reprocess or an export.
const Mark = "left-out-by-import"

// NewMark returns a Mark for an incumbent whose newest attempt began at a time.
func NewMark(newest time.Time) domain.Artifact {
	text := newest.UTC().Format(time.RFC3339)
	return domain.Artifact{Name: Mark, Files: []domain.File{domain.NewFile("", []byte(text))}}
}

// ReadMark returns the time that a Mark was made with, and false for any other artifact.
func ReadMark(a domain.Artifact) (time.Time, bool) {
	if a.Name != Mark || len(a.Files) != 1 {
		return time.Time{}, false
	}
	newest, err := time.Parse(time.RFC3339, string(a.Files[0].Data))
	return newest, err == nil
}
