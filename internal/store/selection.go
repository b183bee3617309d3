package store

import (
	"context"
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
	// Status is that of a PointFilter. Empty, it leaves out only what was withdrawn by itself.
	Status   domain.Status
	From, To time.Time // days, both included
	// AnyAttempt keeps the results that the attempt which is read does not have.
	AnyAttempt bool

	// These concern points alone.
	Images    []string // in canonical spelling
	Flagged   *bool
	FlagKinds []string
	Edition   *Edition // only the points that make it up

	// NewestEvalsOf, a day, keeps for each curve and task the evals of the newest official run until then.
	NewestEvalsOf time.Time
}

// A Match keeps the results whose attribute is among Values, a slice of its type.
type Match struct {
	Attribute Attribute
	Values    any
}

// A Bound keeps the results that have a metric, within the limits that are set. Both are inclusive.
type Bound struct {
	Metric   string
	Min, Max *float64
}

const newestEvals = `(p.run_id, p.curve_id, p.task) IN (
	SELECT DISTINCT ON (e.curve_id, e.task) e.run_id, e.curve_id, e.task FROM evals e JOIN runs r USING (run_id)
	WHERE r.status = 'official' AND r.day <= ? AND r.attempt = ANY(e.visible_in) AND NOT e.held AND NOT e.withdrawn
	ORDER BY e.curve_id, e.task, r.day DESC, r.ranked_at DESC NULLS LAST, r.run_id DESC)`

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
		// A tag also finds the rows that pin it to a digest.
		when(sel.Images != nil, `p.image_ref = ANY(?) OR split_part(p.image_ref, '@', 1) = ANY(?)`, sel.Images, sel.Images).
		when(sel.Flagged != nil && *sel.Flagged || sel.FlagKinds != nil, `p.flags IS NOT NULL`).
		when(sel.Flagged != nil && !*sel.Flagged, `p.flags IS NULL`).
		when(sel.FlagKinds != nil, `EXISTS (SELECT FROM jsonb_array_elements(p.flags) f WHERE f ->> 'kind' = ANY(?))`, sel.FlagKinds).
		when(!sel.NewestEvalsOf.IsZero(), newestEvals, sel.NewestEvalsOf)
	for _, m := range sel.Matches {
		c.when(true, m.Attribute.sql()+` = ANY(?)`, m.Values)
	}
	for _, b := range sel.Bounds {
		value := a.measure(b.Metric)
		c.when(b.Min != nil, value+` >= ?`, b.Min).when(b.Max != nil, value+` <= ?`, b.Max).when(b.Min == nil && b.Max == nil, value+` IS NOT NULL`)
	}
	from := table + ` p`
	if e := sel.Edition; e != nil {
		// OFFSET 0 keeps this one index probe for each layer, however long the history.
		from = a.bind(`unnest(?::bigint[], ?::bigint[]) layer (run_id, curve_id) CROSS JOIN LATERAL (
			SELECT * FROM points WHERE run_id = layer.run_id AND curve_id = layer.curve_id OFFSET 0) p`, e.runIDs, e.curveIDs)
		c.when(len(e.replaced) > 0, `p.id <> ALL(?)`, e.replacedIDs())
	}
	return from + ` JOIN runs r ON r.run_id = p.run_id JOIN configs c ON c.id = p.config_id`, c
}

// A RunSelection picks runs by sets of values. Zero fields match everything.
type RunSelection struct {
	IDs                            []int64
	PRs                            []int
	Statuses, Branches, ConfigKeys []string
	HeadSHA                        string    // a prefix
	From, To                       time.Time // days, both included
}

func (sel RunSelection) conditions(a *args) *conditions {
	const hasKey = ` WHERE config_key = ANY(?) OR key_candidates && ?`
	keys := sel.ConfigKeys
	return where(a).
		when(sel.IDs != nil, `r.run_id = ANY(?)`, sel.IDs).
		when(sel.PRs != nil, `r.pr = ANY(?)`, sel.PRs).
		when(sel.Statuses != nil, `r.status = ANY(?)`, sel.Statuses).
		when(sel.Branches != nil, `r.branch = ANY(?)`, sel.Branches).
		when(keys != nil, `r.run_id IN (SELECT run_id FROM points`+hasKey+` UNION SELECT run_id FROM evals`+hasKey+`)`, keys, keys, keys, keys).
		when(sel.HeadSHA != "", `starts_with(r.head_sha, lower(?))`, sel.HeadSHA).
		when(!sel.From.IsZero(), `r.day >= ?`, sel.From).
		when(!sel.To.IsZero(), `r.day <= ?`, sel.To)
}

// A Vocabulary is the names that stored results use, whether the catalog lists them or not. Each list is sorted.
type Vocabulary struct {
	Models, Hardware, Frameworks, Precisions, SpecMethods []string
	PointMetrics, EvalMetrics                             []string
}

// Vocabulary reads the names in use.
func (s *Snapshot) Vocabulary(ctx context.Context) (Vocabulary, error) {
	var v Vocabulary
	err := s.tx.QueryRow(ctx, `
		WITH kinds AS MATERIALIZED (SELECT DISTINCT model, hardware, framework, precision, spec_method FROM configs)
		SELECT ARRAY(SELECT DISTINCT model FROM kinds ORDER BY 1), ARRAY(SELECT DISTINCT hardware FROM kinds ORDER BY 1),
			ARRAY(SELECT DISTINCT framework FROM kinds ORDER BY 1), ARRAY(SELECT DISTINCT precision FROM kinds ORDER BY 1),
			ARRAY(SELECT DISTINCT spec_method FROM kinds ORDER BY 1),
			ARRAY(SELECT DISTINCT unnest(names) FROM metric_sets WHERE $1 = ANY(names) ORDER BY 1),
			ARRAY(SELECT DISTINCT unnest(names) FROM metric_sets WHERE $1 <> ALL(names) ORDER BY 1)`, domain.Throughput).
		Scan(&v.Models, &v.Hardware, &v.Frameworks, &v.Precisions, &v.SpecMethods, &v.PointMetrics, &v.EvalMetrics)
	return v, wrap(err, "reading the names in use")
}
