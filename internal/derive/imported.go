package derive

import (
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/domain"
)

func isImported(a *decode.Artifact) bool { return a.Import != nil }

// importedPublication stands for the merge run that the incumbent does not
// name. It gives way once GitHub shows what really published the run.
func importedPublication(views []*view, merges []Merge) *domain.Run {
	takenBack := slices.ContainsFunc(merges, func(m Merge) bool { return m.Run.Status == domain.Withdrawn })
	if takenBack || views[len(views)-1].record.OfficialByItself() {
		return nil
	}
	for _, v := range slices.Backward(views) {
		if a := lastOf(v.own, isImported); a != nil && a.Import.Record.RunID == v.record.RunID {
			return &domain.Run{DatedAt: a.Import.Record.CreatedAt, RankedAt: a.Import.Record.StartedAt,
				Changelog: a.Changelog, Reuses: domain.Reuse{Attempt: v.number()}}
		}
	}
	return nil
}

// A measurement recognises a row by its result, where the incumbent has named its config otherwise.
type measurement struct {
	hardware, precision, task string
	tp, conc                  int
	values                    [4]float64
}

func (c *claim) measurement() measurement {
	config := &c.result.Config
	m := measurement{hardware: config.Hardware, precision: config.Precision, task: c.identity.Task, tp: config.Prefill.TP, conc: c.result.Conc}
	for i, name := range []string{domain.Throughput, "em_strict", "em_flexible", "score"} {
		m.values[i], _ = c.result.Metrics.Get(name)
	}
	if m.values[1] != 0 {
		m.values[3] = 0 // Only some rows repeat the strict score as "score".
	}
	return m
}

// findOriginals links each of the attempt's imported rows to the producer's row
// that it was made from, if that has arrived too. Only the original competes.
func (v *view) findOriginals(claims []*claim) {
	if !slices.ContainsFunc(v.own, isImported) {
		return
	}
	var imported []*claim
	byIdentity, byMeasurement := map[domain.Identity][]*claim{}, map[measurement][]*claim{}
	for c := range v.usable(claims) {
		if m := c.measurement(); !c.imported() {
			byIdentity[c.identity], byMeasurement[m] = append(byIdentity[c.identity], c), append(byMeasurement[m], c)
		} else if c.view == v {
			imported = append(imported, c)
		}
	}
	takenBy := map[domain.Identity]domain.Identity{} // Two results of the incumbent never become one.
	link := func(c *claim, candidates []*claim, fits func(*claim) bool) {
		for _, original := range candidates {
			if other, taken := takenBy[original.identity]; c.original == nil && fits(original) && (!taken || other == c.identity) {
				takenBy[original.identity] = c.identity
				c.original, c.identity = original, original.identity
			}
		}
	}
	// The best evidence first, for all rows.
	for _, c := range imported {
		link(c, byIdentity[c.identity], func(o *claim) bool { return o.measurement() == c.measurement() })
	}
	for _, c := range imported {
		link(c, byMeasurement[c.measurement()], func(*claim) bool { return true })
	}
	for _, c := range imported {
		link(c, byIdentity[c.identity], func(o *claim) bool { return o.view == v })
	}
}

// handOverID gives an imported row's id to the result that stands for it. A
// result that several attempts share ends up with that of the latest.
func (c *claim) handOverID(winner *claim) {
	if c.original != nil && !winner.imported() {
		winner.result.ID = c.result.ID
	}
}

// importedName stands in for the digest of a row that has the incumbent's id, since
// that row can change between imports, and a point and an eval can share the number.
func importedName(id int64, isEval bool) string {
	if isEval {
		return fmt.Sprint(incumbent.Evals, "/", id)
	}
	return fmt.Sprint(incumbent.Benchmarks, "/", id)
}
