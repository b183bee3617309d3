package terminal

import (
	"github.com/inferencex/ixw/internal/review/comment"
	"github.com/inferencex/ixw/internal/review/signoff"
)

// SignOff puts the verdict first, then each check with its reason.
func SignOff(s *signoff.SignOff, _ comment.Options) *Text {
	t := &Text{}
	t.Linef("Sign-off: %s", s.Verdict)
	t.runRef(s.Run)
	t.Blank()
	var rows [][]string
	for _, check := range s.Checks {
		rows = append(rows, []string{check.Name, check.Result, check.Reason})
	}
	t.Table("  ", rows)
	return t
}
