package terminal

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// Counts accounts for rows in one phrase.
func Counts(c domain.Counts) string {
	return fmt.Sprintf("%s read: %d accepted, %d held, %d failed, %d rejected, %d superseded",
		domain.Count(c.Read, "row"), c.Accepted, c.Held, c.Failed, c.Rejected, c.Superseded)
}

// maxProblems is how many rows of each outcome are listed unless all are asked for.
const maxProblems = 30

// Problems adds what in a run's report needs a reader. With all, it also lists
// each held row and each mere repeat, of which a sweep has hundreds.
func (t *Text) Problems(indent, runID string, r domain.Report, all bool) {
	listed, unlisted := map[domain.Outcome]int{}, 0
	for _, p := range r.Problems {
		if routine := p.Outcome == domain.Held || p.IsRepeat() || p.IsAmongRepeats(); routine && !all {
			continue
		}
		if listed[p.Outcome]++; listed[p.Outcome] > maxProblems && !all {
			unlisted++
			continue
		}
		place := p.File
		if p.Row != 0 {
			place += fmt.Sprintf(" row %d", p.Row)
		}
		t.Linef("%s%s: %s: %s", indent, p.Outcome, place, p.Reason)
	}
	if unlisted > 0 {
		t.Linef("%sand %d more: ixw runs show %s --all-rows", indent, unlisted, runID)
	}
	t.Unknown(indent, r.Unknown)
	for _, warning := range r.Warnings {
		t.Linef("%swarning: %s", indent, warning)
	}
}

var (
	plainWord = regexp.MustCompile(`^[a-z0-9][a-z0-9._/:-]*$`)
	notInKey  = regexp.MustCompile(`[^a-z0-9.]+`)
)

// Unknown adds a line for each unknown name, with the command that releases its rows.
func (t *Text) Unknown(indent string, names []domain.UnknownName) {
	for _, name := range names {
		// The command is for pasting, so a name goes into it only if no shell would read more into it.
		key, alias := name.Value, ""
		if name.Kind == domain.HardwareName {
			key = catalog.HardwareStem(key)
			if chip, _, _ := strings.Cut(key, "_"); chip != key { // a runner's own name, such as h100_0
				key, alias = chip, " --alias "+key
			}
		}
		if !plainWord.MatchString(name.Value) {
			key, alias = "KEY", " --alias NAME"
		} else if strings.ContainsAny(key, "/:") || key == "" {
			key, alias = strings.Trim(notInKey.ReplaceAllString(key[strings.LastIndex(key, "/")+1:], "-"), "-"), " --alias "+name.Value
		}
		held := domain.Count(name.Rows, "row")
		if name.Rows == 0 {
			held = "job counts"
		}
		t.Linef("%sheld: %s of unknown %s %q. To release: ixw catalog add %s %s%s", indent, held, name.Kind, name.Value, name.Kind, key, alias)
	}
}

func (t *Text) missingSource(indent, runID, why string) {
	t.Linef("%sno source: it looks like a merge run, but %s. To mend: ixw runs publish SWEEP --merge-run %s", indent, why, runID)
}

func (t *Text) sourceDoubt(indent, runID, why string) {
	t.Linef("%sin doubt: the source of merge run %s: %s. To settle it: ixw runs publish SWEEP --merge-run %s", indent, runID, why, runID)
}
