package store

import (
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// A Selection picks points, or evals, by sets of values and by limits. Zero fields match everything.
type Selection struct {
	Evals   bool
	Matches []Match
	Bounds  []Bound
	// ConfigKeys also finds a result by any of its candidates.
	ConfigKeys []string
	// Status may also be "any". Empty, it leaves out only what was withdrawn by itself.
	Status   domain.Status
	From, To time.Time // days, both included
	// AnyAttempt keeps the results that the attempt which is read does not have.
	AnyAttempt bool

	// These concern points alone.
	Images, Digests []domain.ImageChoice // A point needs one of each.
	Flagged         *bool
	FlagKinds       []string
	// EvalGates keeps the points whose curve had one of these gates at the end of the day GatesOf.
	EvalGates []string
	GatesOf   time.Time
	// Edition keeps the points that make it up or, if InEdition is false, all others.
	Edition   *Edition
	InEdition *bool

	// NewestEvalsOf, a day, keeps for each curve and task the evals of the newest official run until then.
	NewestEvalsOf time.Time
}

// A Match keeps the results whose attribute is among Values, a slice of its type.
type Match struct {
	Attribute Attribute
	Values    any
}

// Match adds one.
func (sel *Selection) Match(by Attribute, values any) {
	sel.Matches = append(sel.Matches, Match{Attribute: by, Values: values})
}

// valuesOf returns the values that a selection allows an attribute, or nil for any.
func valuesOf[T any](sel Selection, by Attribute) []T {
	for _, m := range sel.Matches {
		if values, fits := m.Values.([]T); fits && m.Attribute == by {
			return values
		}
	}
	return nil
}

// Curves holds at least the curves that the selected points lie on.
func (sel Selection) Curves() CurveSet {
	set := CurveSet{Models: valuesOf[string](sel, ByModel)}
	if len(sel.ConfigKeys) == 1 {
		set.ConfigKey = sel.ConfigKeys[0]
	}
	isl, osl := valuesOf[int](sel, ByISL), valuesOf[int](sel, ByOSL)
	if len(isl) == 1 && len(osl) == 1 {
		set.Workload = &domain.Workload{ISL: isl[0], OSL: osl[0]}
	} else if slices.Equal(valuesOf[string](sel, ByBenchmarkType), []string{domain.AgenticTraces}) {
		set.Workload = &domain.Workload{}
	}
	return set
}

// A Bound keeps the results that have a metric, within the limits that are set. Both are inclusive.
type Bound struct {
	Metric   string
	Min, Max *float64
}

// hasConfigKey takes the key twice. An ambiguous result is found by any of its candidates.
const hasConfigKey = `config_key = ? OR key_candidates @> ARRAY[?::text]`

// hasImage is the condition that a point ran one of some images. A tag also finds the rows that pin it to a digest.
func (a *args) hasImage(images ...domain.ImageChoice) string {
	var tags, digests, starts []string
	for _, image := range images {
		switch {
		case image.IsShort():
			starts = append(starts, image.Digest)
		case image.Digest != "":
			digests = append(digests, image.Digest)
		default:
			tags = append(tags, image.Canonical)
		}
	}
	either := where(a).when(true, `false`).
		when(tags != nil, `split_part(image_ref, '@', 1) = ANY(?) OR image_ref = ANY(?)`, tags, tags).
		when(digests != nil, `image_digest = ANY(?)`, digests).
		when(starts != nil, `image_digest ^@ ANY(?)`, starts)
	return strings.Join(either.parts, " OR ")
}

// inLookup are the columns by which points_lookup serves attributes of a point's config.
var inLookup = map[Attribute]string{ByHardware: "p.hardware", ByDisagg: "p.disagg"}

const newestEvals = `(p.run_id, p.curve_id, p.task) IN (
	SELECT DISTINCT ON (e.curve_id, e.task) e.run_id, e.curve_id, e.task FROM evals e JOIN runs r USING (run_id)
	WHERE r.status = 'official' AND r.day <= ? AND r.attempt = ANY(e.visible_in) AND NOT e.held AND NOT e.withdrawn
	ORDER BY e.curve_id, e.task, r.day DESC, r.ranked_at DESC NULLS LAST, r.run_id DESC)`

// hasEvalGate takes the worst gate among the whole evals of a curve's newest official run, task by task. Its subquery runs once a statement.
const hasEvalGate = `coalesce((SELECT jsonb_object_agg(curve_id, gate) FROM (
	SELECT e.curve_id, CASE WHEN bool_and(g.gate = 'pass') THEN 'pass' ELSE 'fail' END AS gate
	FROM (SELECT e.id, e.curve_id, rank() OVER (PARTITION BY e.curve_id, e.task ORDER BY r.day DESC, r.ranked_at DESC NULLS LAST, r.run_id DESC) AS age
		FROM evals e JOIN runs r USING (run_id)
		WHERE r.status = 'official' AND r.day <= ? AND r.attempt = ANY(e.visible_in) AND NOT e.held AND NOT e.withdrawn AND e.subset IS NULL) e
		JOIN eval_gates g USING (id)
	WHERE e.age = 1 GROUP BY e.curve_id) gates) ->> p.curve_id::text, 'none') = ANY(?)`

// source returns the tables, as "p", "r" and "c", and the conditions on them.
func (sel Selection) source(a *args) (string, *conditions) {
	table := "points"
	if sel.Evals {
		table = "evals"
	}
	c := where(a).
		when(!sel.AnyAttempt, `r.attempt = ANY(p.visible_in)`).
		when(sel.Status == "" || sel.Status == domain.Official || sel.Status == domain.Unofficial, `NOT p.withdrawn`).
		when(sel.Status == domain.Official, `r.status = 'official' AND NOT p.held`).
		when(sel.Status == domain.Official && !sel.Evals, `NOT r.evals_only`).
		when(sel.Status == domain.Unofficial, `r.status = 'unofficial'`).
		when(sel.Status == domain.Withdrawn, `r.status = 'withdrawn' OR p.withdrawn`).
		when(!sel.From.IsZero(), `r.day >= ?`, sel.From).
		when(!sel.To.IsZero(), `r.day <= ?`, sel.To).
		when(sel.ConfigKeys != nil, `p.config_key = ANY(?) OR p.key_candidates && ?`, sel.ConfigKeys, sel.ConfigKeys).
		when(sel.Images != nil, a.hasImage(sel.Images...)).
		when(sel.Digests != nil, a.hasImage(sel.Digests...)).
		when(sel.Flagged != nil && *sel.Flagged || sel.FlagKinds != nil, `p.flags IS NOT NULL`).
		when(sel.Flagged != nil && !*sel.Flagged, `p.flags IS NULL`).
		when(sel.FlagKinds != nil, `EXISTS (SELECT FROM jsonb_array_elements(p.flags) f WHERE f ->> 'kind' = ANY(?))`, sel.FlagKinds).
		when(sel.EvalGates != nil, hasEvalGate, sel.GatesOf, sel.EvalGates).
		when(!sel.NewestEvalsOf.IsZero(), newestEvals, sel.NewestEvalsOf)
	for _, m := range sel.Matches {
		column := m.Attribute.sql()
		if own, indexed := inLookup[m.Attribute]; indexed && !sel.Evals {
			column = own
		}
		c.when(true, column+` = ANY(?)`, m.Values)
	}
	for _, b := range sel.Bounds {
		value := a.measure(b.Metric)
		c.when(b.Min != nil, value+` >= ?`, b.Min).when(b.Max != nil, value+` <= ?`, b.Max).when(b.Min == nil && b.Max == nil, value+` IS NOT NULL`)
	}
	from := table + ` p`
	switch e := sel.Edition; {
	case e == nil:
	case sel.InEdition != nil && !*sel.InEdition:
		c.when(true, `(p.run_id, p.curve_id) NOT IN (SELECT * FROM unnest(?::bigint[], ?::bigint[]))
			OR p.held OR p.withdrawn OR p.id IN (SELECT unnest(?::bigint[]))`, e.runIDs, e.curveIDs, e.replacedIDs())
	default:
		// OFFSET 0 keeps this one index probe for each layer, however long the history.
		from = a.bind(`unnest(?::bigint[], ?::bigint[]) layer (run_id, curve_id) CROSS JOIN LATERAL (
			SELECT * FROM points WHERE run_id = layer.run_id AND curve_id = layer.curve_id OFFSET 0) p`, e.runIDs, e.curveIDs)
		c.when(true, `NOT p.held AND NOT p.withdrawn`).when(len(e.replaced) > 0, `p.id <> ALL(?)`, e.replacedIDs())
	}
	return from + ` JOIN runs r ON r.run_id = p.run_id JOIN configs c ON c.id = p.config_id`, c
}

// A RunSelection picks runs by sets of values. Zero fields match everything.
type RunSelection struct {
	IDs                            []int64
	PRs                            []int
	Statuses, Branches, ConfigKeys []string
	Gates                          []string
	HeadSHA                        string    // a prefix, in lower case
	From, To                       time.Time // days, both included
}

func (sel RunSelection) conditions(a *args) *conditions {
	const hasKey = ` WHERE config_key = ANY(?) OR key_candidates && ?`
	keys := sel.ConfigKeys
	return where(a).
		when(sel.IDs != nil, `r.run_id = ANY(?)`, sel.IDs).
		when(sel.PRs != nil, `r.pr = ANY(?)`, sel.PRs).
		when(sel.Statuses != nil, `r.status = ANY(?)`, sel.Statuses).
		when(sel.Gates != nil, judgedAs+` IN (SELECT g.run_id FROM `+currentGates+` AND g.gate = ANY(?))`, sel.Gates).
		when(sel.Branches != nil, `r.branch = ANY(?)`, sel.Branches).
		when(keys != nil, `r.run_id IN (SELECT run_id FROM points`+hasKey+` UNION SELECT run_id FROM evals`+hasKey+`)`, keys, keys, keys, keys).
		when(sel.HeadSHA != "", `starts_with(r.head_sha, ?)`, sel.HeadSHA).
		when(!sel.From.IsZero(), `r.day >= ?`, sel.From).
		when(!sel.To.IsZero(), `r.day <= ?`, sel.To)
}
