package derive

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// A claim is a usable row's bid to be the point or eval of its identity.
type claim struct {
	row      *decode.Row
	artifact *decode.Artifact
	view     *view
	order    int // among all claims: by attempt, artifact, file and row
	identity domain.Identity
	unknown  []domain.UnknownName
	repeats  repeats
	original *claim // on an imported row, the producer's row of the same result

	point  *domain.Point // one of point and eval is set
	eval   *domain.Eval
	result *domain.Result
}

func (c *claim) imported() bool { return isImported(c.artifact) }

// compare ranks two claims to one identity: a later eval, then the job's own upload over the merged
// file, then the newer artifact. Rows carry no time, so it is 0 within a file. An imported row says only which attempt had it.
func (c *claim) compare(o *claim) int {
	if c.imported() || o.imported() {
		return cmp.Or(cmp.Compare(c.view.number(), o.view.number()), domain.CompareBool(o.imported(), c.imported()), cmp.Compare(c.order, o.order))
	}
	return cmp.Or(cmp.Compare(c.row.MeasuredAt, o.row.MeasuredAt), domain.CompareBool(c.row.PerJob, o.row.PerJob),
		cmp.Compare(c.view.uploadedBy[c.artifact], o.view.uploadedBy[o.artifact]), c.artifact.UploadedAt.Compare(o.artifact.UploadedAt))
}

// newClaim names the row's model and hardware, in a result that the caller owns.
func newClaim(v *view, a *decode.Artifact, row *decode.Row, result *domain.Result, names *catalog.Catalog) *claim {
	c := &claim{row: row, artifact: a, view: v, result: result}
	model, known := names.Model(row.Prefix, row.Checkpoint)
	if !known {
		c.unknown = append(c.unknown, domain.UnknownName{Kind: domain.ModelName, Value: model})
	}
	result.Config.Model, result.Config.Hardware = model, c.nameHardware(names)
	result.Held = len(c.unknown) > 0
	result.Source = domain.Source{Attempt: v.number(), File: row.File, Row: row.Index}
	return c
}

// nameHardware prefers what the pools say of their chips to the runner's label, which names one kind at most.
func (c *claim) nameHardware(names *catalog.Catalog) string {
	prefill, decode := cmp.Or(c.row.PrefillHardware, c.result.Runner), cmp.Or(c.row.DecodeHardware, c.result.Runner)
	if _, known := names.HardwareOf(prefill); !known && prefill == decode {
		prefill, decode = c.result.Runner, c.result.Runner
	}
	keyOf := func(label string) string {
		key, known := names.HardwareOf(label)
		if name := (domain.UnknownName{Kind: domain.HardwareName, Value: key}); !known && !slices.Contains(c.unknown, name) {
			c.unknown = append(c.unknown, name)
		}
		return key
	}
	return catalog.Pools(keyOf(prefill), keyOf(decode))
}

// refusals holds what the producer says of rows outside the rows themselves.
type refusals struct {
	rejected map[string]string  // reasons, by row digest
	failed   map[jobEval]string // reasons, which hold for both an eval's own file and its aggregate row
}

func (v *view) refusals() refusals {
	r := refusals{map[string]string{}, map[jobEval]string{}}
	for _, a := range v.visible {
		maps.Copy(r.rejected, a.Refused)
		for _, row := range a.Rows {
			if row.InfrastructureFailed && row.EvalFile() != "" {
				r.failed[jobEvalOf(row)] = row.Reason
			}
		}
	}
	return r
}

// unseenRefusals returns the rows that the producer rejected in this attempt, and that no other file has.
// A later attempt does not inherit them, since nothing shows whether it has made them good.
func (v *view) unseenRefusals() (problems []domain.Problem) {
	unseen := map[string]domain.Problem{}
	for _, a := range v.own {
		if v.uploadedBy[a] != v.number() {
			continue
		}
		for digest, reason := range a.Refused {
			unseen[digest] = domain.Problem{File: a.Name, Outcome: domain.Rejected, Reason: reason}
		}
	}
	if len(unseen) == 0 {
		return nil
	}
	for _, a := range v.visible {
		for _, row := range a.Rows {
			delete(unseen, row.Digest())
		}
	}
	for _, digest := range slices.Sorted(maps.Keys(unseen)) {
		problems = append(problems, unseen[digest])
	}
	return problems
}

// jobEvalOf has no task for a row that names none, and which so speaks for its whole file.
func jobEvalOf(row *decode.Row) jobEval {
	if e := cmp.Or(row.Tried, row).Eval; e != nil {
		return jobEval{row.EvalFile(), e.Task}
	}
	return jobEval{file: row.EvalFile()}
}

// outcomeOf returns why a row cannot be used, or "" if it can.
func (r refusals) outcomeOf(row *decode.Row) (domain.Outcome, string) {
	if row.Outcome != "" {
		return row.Outcome, row.Reason
	}
	if reason := cmp.Or(r.failed[jobEvalOf(row)], r.failed[jobEval{file: row.EvalFile()}]); reason != "" {
		return domain.Failed, reason
	}
	if len(r.rejected) > 0 && r.rejected[row.Digest()] != "" {
		return domain.Rejected, r.rejected[row.Digest()]
	}
	return "", ""
}

// eachUsableRow visits the attempt's own rows that is selects, and accounts for the unusable among them.
func (v *view) eachUsableRow(is func(*decode.Row) bool, visit func(*decode.Artifact, *decode.Row)) {
	refused := v.refusals()
	for _, a := range v.own {
		for _, row := range a.Rows {
			if !is(row) {
				continue
			}
			if outcome, reason := refused.outcomeOf(row); outcome != "" {
				v.report.Record(domain.Problem{File: row.File, Row: row.Index, Outcome: outcome, Reason: reason})
			} else {
				visit(a, row)
			}
		}
	}
}

// choose settles which claim each attempt sees for each identity, accounts for
// every claim, and returns those that some attempt sees.
func choose(views []*view, claims []*claim) []*claim {
	for i, c := range claims {
		c.order = i
	}
	for _, v := range views {
		v.findOriginals(claims)
		winners := v.winners(claims)
		for _, winner := range winners {
			winner.result.VisibleIn = append(winner.result.VisibleIn, v.number())
		}
		for _, c := range claims {
			if c.view == v {
				v.account(c, winners[c.identity])
				c.handOverID(winners[c.identity])
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(claims), func(c *claim) bool { return len(c.result.VisibleIn) == 0 })
}

// usable yields the claims that the attempt can choose from.
func (v *view) usable(claims []*claim) iter.Seq[*claim] {
	visible, refused := make(map[*decode.Artifact]bool, len(v.visible)), v.refusals()
	for _, a := range v.visible {
		visible[a] = true
	}
	return func(yield func(*claim) bool) {
		for _, c := range claims {
			if !visible[c.artifact] || c.original != nil {
				continue
			}
			// The attempt may have a word on a row that it inherits.
			if outcome, _ := refused.outcomeOf(c.row); outcome == "" && !yield(c) {
				return
			}
		}
	}
}

func (v *view) winners(claims []*claim) map[domain.Identity]*claim {
	winners := make(map[domain.Identity]*claim, len(claims))
	ties := map[domain.Identity][]*claim{} // the others of the leader's rank
	for c := range v.usable(claims) {
		leader := winners[c.identity]
		switch {
		case leader == nil:
			winners[c.identity] = c
		case c.compare(leader) > 0:
			winners[c.identity] = c
			delete(ties, c.identity)
		case c.compare(leader) == 0:
			ties[c.identity] = append(ties[c.identity], c)
		}
	}
	if len(ties) == 0 {
		return winners
	}
	firstAttempt := firstAttempts(claims)
	for identity, tied := range ties {
		winners[identity] = medianOf(append(tied, winners[identity]), firstAttempt)
	}
	return winners
}

func (v *view) account(c, winner *claim) {
	problem := domain.Problem{File: c.row.File, Row: c.row.Index}
	switch {
	case c != winner:
		place := winner.result.Source.String()
		if winner.view != v {
			place += fmt.Sprintf(" of attempt %d", winner.view.number())
		}
		problem.Outcome, problem.Reason = domain.Superseded, domain.RepeatOf+place
		if !cmp.Or(c.original, c).result.Metrics.SameValues(winner.result.Metrics) {
			problem.Reason = "replaced by " + place + ", which has other values"
			if winner.repeats.count > 0 && c.compare(winner) == 0 {
				problem.Reason += fmt.Sprintf("%s%d repeats", domain.MedianOf, winner.repeats.count)
			}
		}
	case c.result.Held:
		var names []string
		for _, name := range c.unknown {
			v.unknown[name]++
			names = append(names, fmt.Sprintf("unknown %s %q", name.Kind, name.Value))
		}
		problem.Outcome, problem.Reason = domain.Held, strings.Join(names, " and ")
	default:
		v.report.Accept()
		return
	}
	v.report.Record(problem)
}
