package importer

import (
	"errors"
)

// A TraceChoice says how much an import copies of traces and GPU readings. It is the value of a flag.
type TraceChoice string

// The choices.
const (
	AllTraces     TraceChoice = "all"
	DerivedTraces TraceChoice = "derived" // without the raw files, which are ten times the size
	NoTraces      TraceChoice = "none"
)

func (c *TraceChoice) String() string { return string(*c) }

// Type names the value in the flag's help.
func (c *TraceChoice) Type() string { return "choice" }

// Set refuses what is no choice.
func (c *TraceChoice) Set(text string) error {
	choice := TraceChoice(text)
	if choice != AllTraces && choice != DerivedTraces && choice != NoTraces {
		return errors.New("expected all, derived or none")
	}
	*c = choice
	return nil
}
