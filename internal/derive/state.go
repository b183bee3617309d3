package derive

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// state is where the operators' changes have left a run.
type state struct {
	withdrawn         bool
	withdrawnAttempts map[int]bool
	resultChanges     []domain.Change
	// publication is the operator's own. One through a merge run stands or falls with that run instead.
	publication *domain.Change
	namedMerge  int64
}

func foldChanges(changes []domain.Change) state {
	s := state{withdrawnAttempts: map[int]bool{}}
	for _, c := range changes {
		switch {
		case c.Action == domain.Relink:
		case c.Action == domain.Publish:
			s.withdrawn, s.publication, s.namedMerge = false, &c, cmp.Or(c.MergeRunID, s.namedMerge)
			if c.MergeRunID != 0 {
				s.publication = nil
			}
		case c.AboutResult():
			s.resultChanges = append(s.resultChanges, c)
		case c.AboutRun():
			s.withdrawn = c.Action == domain.Withdraw
		default:
			s.withdrawnAttempts[c.Attempt] = c.Action == domain.Withdraw
		}
	}
	return s
}

// withdraws reports whether the latest change about a result withdraws it.
// Through all, a change reaches every row that holds the same measurement.
func (s state) withdraws(c *claim, all []*claim) bool {
	if len(s.resultChanges) == 0 {
		return false
	}
	var digests []string
	for _, twin := range all {
		if twin.identity != c.identity || !cmp.Or(twin.original, twin).result.Metrics.SameValues(c.result.Metrics) {
			continue
		}
		if digests = append(digests, twin.row.Digest(), twin.row.DigestWithRecords()); twin.result.HasImportedID() {
			digests = append(digests, importedName(twin.result.ID, twin.eval != nil))
		}
	}
	for _, change := range slices.Backward(s.resultChanges) {
		if change.ResultID >= domain.FirstOwnID && change.ResultID == c.result.ID || slices.Contains(digests, change.RowDigest) {
			return change.Action == domain.Withdraw
		}
	}
	return false
}
