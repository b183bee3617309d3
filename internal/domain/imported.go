package domain

// FirstOwnID is where the warehouse's own ids of results begin. Lower ones are
// the incumbent's, which numbers points and evals separately.
const FirstOwnID = 1 << 40

// HasImportedID reports whether the result goes by the incumbent's id.
func (r *Result) HasImportedID() bool { return r.ID > 0 && r.ID < FirstOwnID }
