package signoff

import (
	"cmp"
	"fmt"
)

func (e *Evidence) checkSweep() finding {
	run, pr := e.run, e.pullRequest
	commit := fmt.Sprintf("%.7s", run.HeadSHA)
	switch {
	case run.StandIn:
		return found(NotChecked, "The run was stored without GitHub's record of it, so its conclusion and commit are unknown.")
	case !run.Completed():
		return found(Warn, "The run has not completed.")
	case run.Conclusion != "success":
		return found(Fail, "The run ended as %s.", cmp.Or(run.Conclusion, "unknown"))
	case run.OfficialByItself():
		return found(Pass, "The run succeeded, on commit %s of main.", commit)
	case e.githubErr != nil:
		return found(NotChecked, "The run succeeded, but GitHub did not say whether its commit is in its pull request: %v.", e.githubErr)
	case pr == nil:
		return found(Pass, "The run succeeded. Its commit is unchecked, since that needs GitHub access.")
	case pr.Number == 0:
		return found(NotChecked, "The run succeeded, but GitHub knows no pull request with its commit %s.", commit)
	case pr.HasCommit:
		return found(Pass, "The run succeeded, on commit %s of pull request %d.", commit, pr.Number)
	case pr.CommitsCut:
		return found(NotChecked, "The run succeeded, but pull request %d has more commits than GitHub lists, and %s is not among those listed.", pr.Number, commit)
	}
	return found(Fail, "The run succeeded, but its commit %s is not in pull request %d.", commit, pr.Number)
}

func (e *Evidence) checkReuse() finding {
	pr := e.pullRequest
	switch {
	case e.run.OfficialByItself():
		return found(NotChecked, "The run is not a pull request's sweep, so there is nothing to reuse.")
	case e.githubErr != nil:
		return found(NotChecked, "GitHub did not give the pull request's comments: %v.", e.githubErr)
	case pr == nil:
		return found(NotChecked, "Reading the pull request's comments needs GitHub access.")
	case pr.Number == 0:
		return found(NotChecked, "GitHub knows no pull request of this run.")
	case !pr.Reuse.Posted:
		return found(Warn, "No collaborator has posted /reuse-sweep-run on pull request %d.", pr.Number)
	case pr.Reuse.ForbiddenBy != "":
		return found(Warn, "The label %s of pull request %d forbids a reuse.", pr.Reuse.ForbiddenBy, pr.Number)
	case pr.Reuse.RunID == 0:
		return found(Warn, "The /reuse-sweep-run on pull request %d names no run, and the request has no successful sweep with results for it to pick.", pr.Number)
	case pr.Reuse.RunID != e.run.RunID:
		return found(Warn, "The last /reuse-sweep-run on pull request %d picks run %d, not this one.", pr.Number, pr.Reuse.RunID)
	}
	return found(Pass, "%s asked on pull request %d to reuse this run.", cmp.Or(pr.Reuse.By, "A collaborator"), pr.Number)
}
