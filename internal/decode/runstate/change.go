package runstate

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// A Change is a publication, withdrawal or restoration, spelled as in the API's state_changes.
type Change struct {
	Action     string      `json:"action"`
	Attempt    uint16      `json:"attempt,omitempty"`
	MergeRunID json.Number `json:"merge_run_id,omitempty"`
	Date       string      `json:"date,omitempty"`
	// RowDigest and Row name a result by its content and by its place, since its id stays behind.
	RowDigest string `json:"row_digest,omitempty"`
	Row       Place  `json:"row,omitzero"`
	By        string `json:"by"`
	Reason    string `json:"reason"`
	At        string `json:"at"`
}

// A Place is a domain.Source.
type Place struct {
	Attempt int    `json:"attempt"`
	File    string `json:"file"`
	Row     int    `json:"row"`
}

// ChangeOf spells a change. row is the place of its result, if it has one.
func ChangeOf(c domain.Change, row domain.Source) Change {
	spelled := Change{Action: c.Action, Attempt: uint16(c.Attempt), RowDigest: c.RowDigest, Row: Place(row),
		By: c.By, Reason: c.Reason, At: c.At.Format(time.RFC3339)}
	if c.MergeRunID != 0 {
		spelled.MergeRunID = json.Number(strconv.FormatInt(c.MergeRunID, 10))
	}
	if !c.Date.IsZero() {
		spelled.Date = c.Date.Format(time.RFC3339)
	}
	return spelled
}

var actions = []string{domain.Publish, domain.Withdraw, domain.Restore, domain.Relink}

// Parse returns the change, without its run and the id of its result.
func (c Change) Parse() (parsed domain.Change, err error) {
	parsed = domain.Change{Action: c.Action, Attempt: int(c.Attempt), RowDigest: c.RowDigest, By: c.By, Reason: c.Reason}
	if parsed.At, err = domain.ParseMoment(c.At); err != nil || !slices.Contains(actions, c.Action) {
		return parsed, errors.New("expected an action of publish, withdraw, restore or relink, and its time in at")
	}
	if c.Row != (Place{}) && c.RowDigest == "" {
		return parsed, errors.New("a change to one row needs its row_digest")
	}
	if c.MergeRunID != "" {
		if parsed.MergeRunID, _, err = domain.ParseRunReference(c.MergeRunID.String()); err != nil {
			return parsed, fmt.Errorf("merge_run_id: %w", err)
		}
	}
	if c.Date != "" {
		if parsed.Date, err = domain.ParseMoment(c.Date); err != nil {
			return parsed, fmt.Errorf("date: %w", err)
		}
	}
	return parsed, nil
}
