// Package runstate is the format of a run folder's state.json: what travels
// with an exported attempt that the producer's files do not say.
package runstate

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// State is one state.json.
type State struct {
	Changes          []Change                 `json:"changes"`
	Record           *Remarks                 `json:"record,omitempty"`
	Digests          []Digest                 `json:"digests,omitempty"`
	Catalog          []Addition               `json:"catalog,omitempty"`
	Acknowledgements []domain.Acknowledgement `json:"acknowledgements,omitempty"`
	// Erasure makes the folder the note of an erased run, of which nothing else counts.
	Erasure *domain.Erasure `json:"erasure,omitempty"`
	// UploadedAt says, by name, when artifacts reached GitHub. That ranks two rows for one point.
	UploadedAt map[string]time.Time `json:"uploaded_at,omitempty"`
	// Enclosed holds, by name and path, the artifacts that a run folder cannot, such as the note of a failed download.
	Enclosed map[string]map[string][]byte `json:"enclosed,omitempty"`
	// Attachments lists the folder's logs, samples, traces and GPU metrics, in place of what their names suggest.
	Attachments []Attachment `json:"attachments,omitempty"`
}

// An Attachment is a domain.Attachment, with its results named by their places.
type Attachment struct {
	File     string                `json:"file"` // in the run folder
	Kind     domain.AttachmentKind `json:"kind"`
	Artifact string                `json:"artifact"`
	Path     string                `json:"path"`
	Job      string                `json:"job"`
	Task     string                `json:"task,omitempty"`
	Rows     []Place               `json:"rows,omitempty"`
	// Expired says that retention had removed it, and that File holds its Remains.
	Expired bool `json:"expired,omitempty"`
}

// Remarks are the parts of a record that GitHub's run object has no field for.
type Remarks struct {
	StandIn bool `json:"stand_in"`
	Partial bool `json:"partial"`
	Fork    bool `json:"fork"`
	PR      int  `json:"pr,omitempty"`
}

// RemarksOn returns the remarks that make a record of its run.json.
func RemarksOn(r domain.Record) *Remarks { return &Remarks{r.StandIn, r.Partial, r.Fork, r.PR} }

// Apply returns the record with the remarks, of which there may be none.
func (m *Remarks) Apply(r domain.Record) domain.Record {
	if m != nil {
		r.StandIn, r.Partial, r.Fork, r.PR = m.StandIn, m.Partial, m.Fork, m.PR
	}
	return r
}

// A Digest is what an operator or a registry said that an image stood for in the run.
type Digest struct {
	Image  string    `json:"image"` // canonical
	Digest string    `json:"digest"`
	Source string    `json:"source"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
}

// An Addition is an operator's entry in the catalog.
type Addition struct {
	Kind    string            `json:"kind"`
	Key     string            `json:"key"`
	Name    string            `json:"name,omitempty"`
	Aliases []string          `json:"aliases,omitempty"`
	Chip    catalog.ChipFacts `json:"chip,omitzero"`
	By      string            `json:"by"`
}

// Entry returns what the catalog takes of it.
func (a Addition) Entry() catalog.Addition {
	return catalog.Addition{Kind: a.Kind, Key: a.Key, Name: a.Name, Aliases: a.Aliases, Chip: a.Chip}
}

// SameEntry reports whether both make the same entry, whoever made it.
func (a Addition) SameEntry(o Addition) bool {
	return a.Kind == o.Kind && a.Key == o.Key && a.Name == o.Name && a.Chip == o.Chip && slices.Equal(a.Aliases, o.Aliases)
}

// Validate refuses a state with any fault, since half a history could publish what was withdrawn.
func (s *State) Validate() error {
	if s.Changes == nil {
		return errors.New("expected a list of changes")
	}
	for i, c := range s.Changes {
		if _, err := c.Parse(); err != nil {
			return fmt.Errorf("change %d: %w", i+1, err)
		}
	}
	for i, d := range s.Digests {
		digest, err := domain.ParseDigest(d.Digest)
		recorded := d.Source == domain.DigestFromOperator || d.Source == domain.DigestFromRegistry
		if err != nil || digest != d.Digest || d.Image == "" || !recorded || d.At.IsZero() {
			return fmt.Errorf("digest %d: expected an image, its sha256: digest, a source of operator or registry, and a time in at", i+1)
		}
	}
	for i, k := range s.Acknowledgements {
		if k.Validate() != nil || k.At.IsZero() {
			return fmt.Errorf("acknowledgement %d: expected an alert_id, a reason, and a time in at", i+1)
		}
	}
	for i, a := range s.Catalog {
		if err := a.Entry().Validate(); err != nil {
			return fmt.Errorf("catalog entry %d: %w", i+1, err)
		}
	}
	for i, a := range s.Attachments {
		if !slices.Contains(domain.AttachmentKinds, a.Kind) || a.Artifact == "" || a.File == "" {
			return fmt.Errorf("attachment %d: expected its file, its artifact, and a kind among %v", i+1, domain.AttachmentKinds)
		}
	}
	if s.Erasure != nil && (s.Erasure.Validate() != nil || s.Erasure.At.IsZero()) {
		return errors.New("erasure: expected a reason, and a time in at")
	}
	if s.Record != nil && (s.Record.PR < 0 || s.Record.PR > math.MaxInt32) {
		return fmt.Errorf("record: %d is not the number of a pull request", s.Record.PR)
	}
	return nil
}
