package domain

import (
	"fmt"
	"strings"
	"time"
)

// ErrErased is the ErrInvalid of storing anything of an erased run.
var ErrErased = Invalidf("an erased run is not stored again")

// An Erasure is the note that is left of a run.
type Erasure struct {
	RunID  int64     `json:"-"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
}

// Validate demands a reason, and text that can be stored.
func (e Erasure) Validate() error {
	if strings.TrimSpace(e.Reason) == "" {
		return Invalidf("an erasure needs a reason")
	}
	return Change{By: e.By, Reason: e.Reason}.Validate()
}

func (e Erasure) String() string {
	return Plain(fmt.Sprintf("run %d was erased on %s by %s: %s", e.RunID, e.At.UTC().Format(time.DateOnly), e.By, e.Reason))
}

// Err returns an ErrErased whose text is the note.
func (e Erasure) Err() error { return kindError{ErrErased, e.String()} }
