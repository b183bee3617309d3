package signoff

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/decode/recipe"
	"github.com/inferencex/ixw/internal/domain"
)

const (
	noMaster    = "The master config at the run's commit is not stored."
	noChangelog = "The run has no changelog."
	noPoints    = "The run has no benchmark results."
)

func (e *Evidence) checkCoverage() finding {
	switch {
	case len(e.recipes) == 0:
		return found(NotChecked, noMaster)
	case e.run.Changelog == nil:
		return found(NotChecked, noChangelog)
	}
	plan := recipe.NewPlan(e.names, e.recipes, e.run.Changelog)
	if plan.TooLarge {
		return found(NotChecked, "The master config plans too many points to check.")
	}
	var f findings
	missing := plan.Missing(e.points, e.kept)
	result, cause := e.explainMissing(plan.Points, missing)
	f.addFor(byLine(missing), result, fmt.Sprintf("No result for %d of %s: %%s.%s", len(missing), domain.Count(len(plan.Points), "planned point"), cause))
	var lines []string
	for _, planned := range plan.MissingEvals(e.evals) {
		lines = append(lines, planned.Label)
	}
	f.addFor(lines, Fail, fmt.Sprintf("No result for %d of %s: %%s.", len(lines), domain.Count(len(plan.Evals), "planned eval")))
	f.addFor(plan.Unknown, NotChecked, "The master config has no recipe for %s.")
	if len(f) == 0 && len(plan.Points)+len(plan.Evals) == 0 {
		return found(NotChecked, "The changelog plans no point and no eval.")
	}
	counted := ""
	if len(e.kept) > 0 {
		counted = ", counting the published points that this append-only run keeps"
	}
	return f.or("The plan of %s and %s is met%s.", domain.Count(len(plan.Points), "point"), domain.Count(len(plan.Evals), "eval"), counted)
}

// byLine lists points as "LINE at conc 8, 16". Those of one line are planned next to each other.
func byLine(points []recipe.PlannedPoint) (lines []string) {
	for len(points) > 0 {
		line := points[0].Line()
		var concs []string
		for ; len(points) > 0 && points[0].Line() == line; points = points[1:] {
			concs = append(concs, strconv.Itoa(points[0].Conc))
		}
		lines = append(lines, line+" at conc "+strings.Join(concs, ", "))
	}
	return lines
}
