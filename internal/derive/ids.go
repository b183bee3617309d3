package derive

import "github.com/inferencex/ixw/internal/domain"

// keepIDs gives each result the id that it had, unless it has come with the incumbent's. Identity
// decides first. When a catalog entry or a decoder fix has changed that, the row's place does.
func keepIDs(claims []*claim, in Input) {
	type key struct {
		attempt  int
		identity domain.Identity
	}
	byIdentity, byPlace := map[key]*domain.Result{}, map[domain.Source]*domain.Result{}
	remember := func(r *domain.Result, identity domain.Identity) {
		if !r.HasImportedID() { // Those ids come from the input alone.
			byIdentity[key{r.VisibleIn[0], identity}], byPlace[r.Source] = r, r
		}
	}
	for _, p := range in.Points {
		remember(&p.Result, p.Identity())
	}
	for _, e := range in.Evals {
		remember(&e.Result, e.Identity())
	}
	if len(byPlace) == 0 {
		return
	}
	for _, c := range claims {
		if old := byIdentity[key{c.result.VisibleIn[0], c.identity}]; c.result.ID == 0 && old != nil {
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
