package pages

import (
	"fmt"
	"time"

	"github.com/inferencex/ixw/internal/review"
)

// reviewParameters mean what they mean to the API's comparison, and stay from tab to tab.
var reviewParameters = []string{"baseline", "baseline_run", "baseline_date", "baseline_image", "config_key"}

func describeBaseline(c review.Choice) string {
	switch {
	case c.Current:
		return "Compared with what is published now."
	case c.Attempt != 0:
		return fmt.Sprintf("Compared with attempt %d of run %d.", c.Attempt, c.RunID)
	case c.RunID != 0:
		return fmt.Sprintf("Compared with run %d.", c.RunID)
	case !c.Date.IsZero():
		return "Compared with what was published on " + c.Date.Format(time.DateOnly) + "."
	case c.Image != "":
		return "Compared with the newest official results of " + c.Image + "."
	}
	return "Compared with what was published when the run was created."
}

// ChoosesBaseline reports whether the address is that of a review with a baseline of the reader's own.
func (q query) ChoosesBaseline() bool {
	return q.Get(runParameter) != "" && q.Get("baseline_run")+q.Get("baseline_date")+q.Get("baseline_image") != ""
}
