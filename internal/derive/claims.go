package derive

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/catalog"
	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
)

// A claim is a usable row's bid to be the point or eval of its identity.
type claim struct {
	row      *decode.Row
	artifact *decode.Artifact
	view     *view
	order    int // among all claims: by attempt, artifact, file and row
	identity domain.Identity
	unknown  []domain.UnknownName

	point  *domain.Point // one of point and eval is set
	eval   *domain.Eval
	result *domain.Result

	// twins are the attempt's rows with this very measurement, the claim itself among them.
	twins []*claim
}

// beats ranks two claims to one identity: a later eval, then the job's own
// upload over the merged file, then the newer artifact. Rows carry no time, so
// within one file the later row wins.
func (c *claim) beats(o *claim) bool {
	return cmp.Or(cmp.Compare(c.row.MeasuredAt, o.row.MeasuredAt), domain.CompareBool(c.row.PerJob, o.row.PerJob), cmp.Compare(c.order, o.order)) > 0
}

// newClaim names the row's model and hardware, in a result that the caller owns.
func newClaim(v *view, a *decode.Artifact, row *decode.Row, result *domain.Result, names *catalog.Catalog) *claim {
	c := &claim{row: row, artifact: a, view: v, result: result}
	var knownModel, knownHardware bool
	if result.Config.Model, knownModel = names.Model(row.Prefix, row.Checkpoint); !knownModel {
		c.unknown = append(c.unknown, domain.UnknownName{Kind: domain.ModelName, Value: result.Config.Model})
	}
	if result.Config.Hardware, knownHardware = names.HardwareOf(result.Runner); !knownHardware {
		c.unknown = append(c.unknown, domain.UnknownName{Kind: domain.HardwareName, Value: result.Config.Hardware})
	}
	result.Held = len(c.unknown) > 0
	result.Source = domain.Source{Attempt: v.number(), File: row.File, Row: row.Index}
	return c
}

// refusals holds the producer's reasons for the rows that it rejected itself, by row digest.
type refusals map[string]string

func (v *view) refusals() refusals {
	all := refusals{}
	for _, a := range v.visible {
		maps.Copy(all, a.Refused)
	}
	return all
}

// outcomeOf returns why a row cannot be used, or "" if it can.
func (r refusals) outcomeOf(row *decode.Row) (domain.Outcome, string) {
	if row.Outcome == "" && len(r) > 0 {
		if reason := r[row.Digest()]; reason != "" {
			return domain.Rejected, reason
		}
	}
	return row.Outcome, row.Reason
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
	champions := championsOf(claims)
	for _, v := range views {
		winners := v.winners(champions)
		for _, winner := range winners {
			winner.result.VisibleIn = append(winner.result.VisibleIn, v.number())
		}
		for _, c := range claims {
			if c.view == v {
				v.account(c, winners[c.identity])
			}
		}
	}
	return slices.DeleteFunc(champions, func(c *claim) bool { return len(c.result.VisibleIn) == 0 })
}

// championsOf returns the best claim of each attempt and identity. Only these are ever stored.
func championsOf(claims []*claim) []*claim {
	type key struct {
		view     *view
		identity domain.Identity
	}
	var champions []*claim
	index, places := make(map[key]int, len(claims)), make([]int, len(claims))
	for i, c := range claims {
		c.order = i
		place, seen := index[key{c.view, c.identity}]
		if !seen {
			place, champions = len(champions), append(champions, c)
			index[key{c.view, c.identity}] = place
		} else if c.beats(champions[place]) {
			champions[place] = c
		}
		places[i] = place
	}
	for i, c := range claims {
		if champion := champions[places[i]]; c.result.Metrics.SameValues(champion.result.Metrics) {
			champion.twins = append(champion.twins, c)
		}
	}
	return champions
}

// winners picks among the champions that are in an artifact which the attempt sees.
func (v *view) winners(champions []*claim) map[domain.Identity]*claim {
	visible := make(map[*decode.Artifact]bool, len(v.visible))
	for _, a := range v.visible {
		visible[a] = true
	}
	winners, bestRows := make(map[domain.Identity]*claim, len(champions)), map[*claim]*claim{}
	for _, champion := range champions {
		for _, twin := range champion.twins {
			if leader := winners[champion.identity]; visible[twin.artifact] && (leader == nil || twin.beats(bestRows[leader])) {
				winners[champion.identity], bestRows[champion] = champion, twin
			}
		}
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
		if !c.result.Metrics.SameValues(winner.result.Metrics) {
			problem.Reason = "replaced by " + place + ", which has other values"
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

// keepIDs gives each result the id that it had. Identity decides first. When a
// catalog entry or a decoder fix has changed that, the row's place does.
func keepIDs(claims []*claim, in Input) {
	type key struct {
		attempt  int
		identity domain.Identity
	}
	byIdentity, byPlace := map[key]*domain.Result{}, map[domain.Source]*domain.Result{}
	for _, p := range in.Points {
		byIdentity[key{p.Source.Attempt, p.Identity()}], byPlace[p.Source] = &p.Result, &p.Result
	}
	for _, e := range in.Evals {
		byIdentity[key{e.Source.Attempt, e.Identity()}], byPlace[e.Source] = &e.Result, &e.Result
	}
	if len(byPlace) == 0 {
		return
	}
	for _, c := range claims {
		if old := byIdentity[key{c.view.number(), c.identity}]; old != nil {
			c.result.ID = old.ID
			delete(byPlace, old.Source)
		}
	}
	for _, c := range claims {
		if old := byPlace[c.result.Source]; c.result.ID == 0 && old != nil && (in.SameArtifacts || old.Metrics.SameValues(c.result.Metrics)) {
			c.result.ID = old.ID
		}
	}
}
