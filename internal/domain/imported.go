package domain

// FirstOwnID is where the warehouse's own ids of results begin. Lower ones are
// the incumbent's, which numbers points and evals separately.
const FirstOwnID = 1 << 40

// HasImportedID reports whether the result goes by the incumbent's id.
func (r *Result) HasImportedID() bool { return r.ID > 0 && r.ID < FirstOwnID }

// Results returns what the points and then the evals have in common.
func Results(points []*Point, evals []*Eval) []*Result {
	results := make([]*Result, 0, len(points)+len(evals))
	for _, p := range points {
		results = append(results, &p.Result)
	}
	for _, e := range evals {
		results = append(results, &e.Result)
	}
	return results
}
