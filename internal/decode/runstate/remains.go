package runstate

import (
	"crypto/sha256"
	"encoding/json"
	"io"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/domain/trace"
)

// Remains are what was derived from an attachment, and has outlasted it.
type Remains struct {
	// These are of the file that is gone.
	SHA256 []byte `json:"sha256"`
	Bytes  int64  `json:"bytes"`
	Chars  int64  `json:"chars"`

	Samples      []domain.SampleEntry `json:"samples,omitempty"`
	GPUUse       domain.GPUUse        `json:"gpu_use,omitzero"`
	GPULoad      domain.Measurements  `json:"gpu_load,omitempty"`
	Arguments    domain.Options       `json:"arguments,omitempty"`
	AllArguments bool                 `json:"all_arguments,omitempty"`
	Summary      *trace.Summary       `json:"summary,omitempty"`
	Flaw         string               `json:"flaw,omitempty"`
	// Details gives the SHA-256 of each large document of a trace, by its name. Each is in its DetailFile.
	Details map[string][]byte `json:"details,omitempty"`
}

// DetailFile returns the path of a document, given that of its Remains.
func DetailFile(remainsFile, name string) string { return remainsFile + "-" + name }

// ReadRemains fails only with a domain.ErrInvalid.
func ReadRemains(file io.Reader) (*Remains, error) {
	var r Remains
	if err := json.NewDecoder(io.LimitReader(file, limits.File.Max)).Decode(&r); err != nil {
		return nil, domain.Invalidf("%.300s", err)
	}
	if len(r.SHA256) != sha256.Size {
		return nil, domain.Invalidf("it lacks the sha256 of the expired file")
	}
	return &r, nil
}
