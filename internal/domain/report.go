package domain

import (
	"slices"
	"strings"
)

// An Outcome is what became of a row that was not simply accepted.
type Outcome string

// The outcomes.
const (
	Held       Outcome = "held"       // the catalog lacks its model or hardware
	Failed     Outcome = "failed"     // the producer marks it as failed
	Rejected   Outcome = "rejected"   // it is unreadable or unusable
	Superseded Outcome = "superseded" // another row supplies the same result
)

// Counts accounts for benchmark and eval rows: Read is the sum of the others.
type Counts struct {
	Read       int `json:"read"`
	Accepted   int `json:"accepted"`
	Held       int `json:"held"`
	Failed     int `json:"failed"`
	Rejected   int `json:"rejected"`
	Superseded int `json:"superseded"`
}

// Add adds o to c.
func (c *Counts) Add(o Counts) {
	c.Read += o.Read
	c.Accepted += o.Accepted
	c.Held += o.Held
	c.Failed += o.Failed
	c.Rejected += o.Rejected
	c.Superseded += o.Superseded
}

// A Problem is a row that was not accepted, or a file that could not be used.
type Problem struct {
	File    string  `json:"file"`
	Row     int     `json:"row" doc:"Position in the file, from 1; 0 for the file as a whole"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
}

// RepeatOf begins the reason of a superseded row whose values are all in another.
const RepeatOf = "repeats "

// IsRepeat reports whether the row was superseded with nothing lost.
func (p Problem) IsRepeat() bool {
	return p.Outcome == Superseded && strings.HasPrefix(p.Reason, RepeatOf)
}

// MedianOf is in the reason of a superseded row that counts among the repeats of another.
const MedianOf = " and is the median of "

// IsAmongRepeats reports whether the row was superseded by the median of the measurements that it is one of.
func (p Problem) IsAmongRepeats() bool {
	return p.Outcome == Superseded && strings.Contains(p.Reason, MedianOf)
}

// The kinds of name that an operator can add to the catalog.
const (
	ModelName    = "model"
	HardwareName = "hardware"
)

// An UnknownName is a value that the catalog lacks.
type UnknownName struct {
	Kind  string `json:"kind" doc:"model or hardware"`
	Value string `json:"value"`
	Rows  int    `json:"rows" doc:"Rows held for it; 0 when only job counts name it"`
}

// A Report accounts for every row in one attempt's own artifacts.
type Report struct {
	Counts
	Problems []Problem     `json:"problems"`
	Unknown  []UnknownName `json:"unknown"`
	// Warnings tell of what was left out of rows and files that are otherwise fine.
	Warnings []string `json:"warnings"`
}

// Accept counts an accepted row.
func (r *Report) Accept() { r.Add(Counts{Read: 1, Accepted: 1}) }

// Record counts a row that was not accepted.
func (r *Report) Record(p Problem) {
	r.Problems = append(r.Problems, p)
	r.Read++
	switch p.Outcome {
	case Held:
		r.Held++
	case Failed:
		r.Failed++
	case Rejected:
		r.Rejected++
	case Superseded:
		r.Superseded++
	}
}

// Rejects reports whether any row or file was rejected.
func Rejects(problems []Problem) bool {
	return slices.ContainsFunc(problems, func(p Problem) bool { return p.Outcome == Rejected })
}
