package derive

import (
	"cmp"
	"fmt"
	"math"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// rejectMixed takes out the load clients' records that one set of flags has put together, though they measured different things.
func (v *view) rejectMixed(claims []*claim) (kept []*claim) {
	typical, checkpoints := typicalOfCurves(claims), otherCheckpoints(claims)
	for _, c := range claims {
		reason := ""
		if c.row.OfClient {
			reason = cmp.Or(otherLengths(c, typical[c.point.Curve()]), checkpoints[c.identity])
		}
		if reason == "" {
			kept = append(kept, c)
		} else {
			v.mixed++
			v.report.Record(domain.Problem{File: c.row.File, Row: c.row.Index, Outcome: domain.Rejected, Reason: reason})
		}
	}
	return kept
}

// typicalOfCurves returns each curve's lengths that lie nearest to the nominal ones. Of about equal ones, that of most requests.
func typicalOfCurves(claims []*claim) map[domain.Curve]analysis.Lengths {
	typical := map[domain.Curve]analysis.Lengths{}
	for _, c := range claims {
		if !c.row.OfClient {
			continue
		}
		own, stated := analysis.LengthsOf(c.point)
		nominal := c.point.Workload
		tenthsOff := func(l analysis.Lengths) float64 {
			return math.Round(10 * l.Distance(float64(nominal.ISL), float64(nominal.OSL)))
		}
		best, found := typical[c.point.Curve()]
		if stated && (!found || cmp.Or(cmp.Compare(tenthsOff(own), tenthsOff(best)), cmp.Compare(best.Requests, own.Requests)) < 0) {
			typical[c.point.Curve()] = own
		}
	}
	return typical
}

func otherLengths(c *claim, typical analysis.Lengths) (reason string) {
	own, stated := analysis.LengthsOf(c.point)
	if !stated || !own.IsOtherWork(typical) {
		return ""
	}
	return fmt.Sprintf("its requests averaged %.0f input and %.0f output tokens, and others at %s averaged %.0f and %.0f: read it apart, with its own --isl and --osl",
		own.Input, own.Output, c.point.Workload.Label(), typical.Input, typical.Output)
}

// otherCheckpoints returns a reason for each point whose records name several.
func otherCheckpoints(claims []*claim) map[domain.Identity]string {
	first, reasons := map[domain.Identity]string{}, map[domain.Identity]string{}
	for _, c := range claims {
		if !c.row.OfClient {
			continue
		}
		own := c.point.Checkpoint
		if other, found := first[c.identity]; !found {
			first[c.identity] = own
		} else if own != other {
			reasons[c.identity] = fmt.Sprintf("conc %d was measured with both %s and %s: read them apart, or give --model if they are the same", c.point.Conc, other, own)
		}
	}
	return reasons
}
