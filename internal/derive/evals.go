package derive

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

func claimEvals(views []*view, names *catalog.Catalog, points []*domain.Point) []*claim {
	var claims []*claim
	var byOutline map[domain.Config][]*deployment
	for _, v := range views {
		jobRows := v.jobEvalRows()
		v.eachUsableRow(func(row *decode.Row) bool { return row.Eval != nil }, func(a *decode.Artifact, row *decode.Row) {
			e, described := new(*row.Eval), row
			// The job's own metadata says more than the aggregate row made from it.
			if job := jobRows[jobEval{row.JobFile, e.Task}]; job != nil {
				e.Config, e.Workload, e.Conc, e.Fingerprint, described = job.Eval.Config, job.Eval.Workload, job.Eval.Conc, job.Eval.Fingerprint, job
			}
			c := newClaim(v, a, row, &e.Result, names)
			if byOutline == nil {
				byOutline = groupByOutline(points)
			}
			p := pointOfLine(e, described.StatesPipeline, byOutline[outline(e.Config)])
			if p == nil && described.Aggregated != nil {
				aggregated := *e
				aggregated.Config.Disagg, aggregated.Config.Topology = false, *described.Aggregated
				p = pointOfLine(&aggregated, described.StatesPipeline, byOutline[outline(aggregated.Config)])
			}
			if p != nil {
				e.Config, e.Key = p.Config, p.Key
				otherWorkload := func(other *deployment) bool { return other.Workload != p.Workload }
				if described.LengthsUnknown && !slices.ContainsFunc(byOutline[outline(p.Config)], otherWorkload) {
					e.Workload = p.Workload // It would else pass for an agentic eval.
				}
			} else {
				e.Key = v.keys.ForEval(e)
			}
			c.eval = e
			claims = append(claims, c)
		})
	}
	identifyEvals(claims)
	return claims
}

// identifyEvals lets a row that does not name its recipe stand for the same eval as one that does.
func identifyEvals(claims []*claim) {
	fingerprints := map[domain.Identity]string{}
	for _, c := range claims {
		c.identity = c.eval.Identity()
		c.identity.Fingerprint = ""
		fingerprints[c.identity] = max(fingerprints[c.identity], c.eval.Fingerprint)
	}
	for _, c := range claims {
		c.eval.Fingerprint = cmp.Or(c.eval.Fingerprint, fingerprints[c.identity])
		c.identity = c.eval.Identity()
	}
}

type jobEval struct{ file, task string }

func (v *view) jobEvalRows() map[jobEval]*decode.Row {
	rows := map[jobEval]*decode.Row{}
	for _, a := range v.visible {
		for _, row := range a.Rows {
			if row.Eval != nil && row.PerJob {
				rows[jobEval{row.File, row.Eval.Task}] = row
			}
		}
	}
	return rows
}

// outline is a config without the fields that evals omit or get wrong.
func outline(c domain.Config) domain.Config {
	strip := func(p domain.Pool) domain.Pool {
		return domain.Pool{TP: p.TP, EP: p.EP, DPAttention: p.DPAttention, Workers: p.Workers}
	}
	c.Hardware = catalog.PrefillHardware(c.Hardware)
	c.Topology = domain.Topology{Prefill: strip(c.Prefill), Decode: strip(c.Decode)}
	return c
}

// A deployment is the points of one config and workload.
type deployment struct {
	*domain.Point // the first
	byConc        map[int]*domain.Point
}

func groupByOutline(points []*domain.Point) map[domain.Config][]*deployment {
	groups, index := map[domain.Config][]*deployment{}, map[domain.Identity]*deployment{}
	for _, p := range points {
		key := domain.Identity{Config: p.Config, Workload: p.Workload}
		d := index[key]
		if d == nil {
			d = &deployment{Point: p, byConc: map[int]*domain.Point{}}
			index[key] = d
			groups[outline(p.Config)] = append(groups[outline(p.Config)], d)
		}
		d.byConc[p.Conc] = cmp.Or(d.byConc[p.Conc], p)
	}
	return groups
}

// pointOfLine returns a point of the line that the eval checks, or nil when no
// line or several topologies fit.
func pointOfLine(e *domain.Eval, statesPipeline bool, fitting []*deployment) *domain.Point {
	keep := func(fits func(*deployment) bool) []*deployment {
		return slices.DeleteFunc(slices.Clone(fitting), func(d *deployment) bool { return !fits(d) })
	}
	if statesPipeline {
		same := func(a, b domain.Pool) bool { return a.PP == b.PP && a.DCP == b.DCP && a.PCP == b.PCP }
		fitting = keep(func(d *deployment) bool {
			return same(d.Config.Prefill, e.Config.Prefill) && same(d.Config.Decode, e.Config.Decode)
		})
	}
	if e.Config.Hardware != catalog.PrefillHardware(e.Config.Hardware) { // Only some evals name their pools' hardware.
		fitting = keep(func(d *deployment) bool { return d.Config.Hardware == e.Config.Hardware })
	}
	if dp := e.Settings().DataParallel(); dp != "" {
		fitting = keep(func(d *deployment) bool { return d.Settings().DataParallel() == dp || d.Config == e.Config })
	}
	for _, preferred := range []func(*deployment) bool{
		func(d *deployment) bool { return d.Workload == e.Workload },
		func(d *deployment) bool { return d.byConc[e.Conc] != nil },
		func(d *deployment) bool { return d.Config == e.Config },
	} {
		if narrowed := keep(preferred); len(narrowed) > 0 {
			fitting = narrowed
		}
	}
	if len(fitting) == 0 || slices.ContainsFunc(fitting, func(d *deployment) bool { return d.Config != fitting[0].Config }) {
		return nil
	}
	return cmp.Or(fitting[0].byConc[e.Conc], fitting[0].Point)
}
