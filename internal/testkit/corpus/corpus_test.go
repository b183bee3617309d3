package corpus

import (
	"reflect"
	"testing"
)

func TestTheUsualCorpusHasTheShapeOfProduction(t *testing.T) {
	sweeps := schedule(seeded(), usualRows)
	rows, latestOfModel := 0, map[recipe]int{}
	for _, s := range sweeps {
		rows += s.rows()
		for _, r := range s.recipes {
			if r.model == Model {
				latestOfModel[r] = len(r.jobs())
			}
		}
	}
	latest := 0
	for _, points := range latestOfModel {
		latest += points
	}
	days := int(lastDay.Sub(sweeps[0].at).Hours() / 24)
	for name, c := range map[string]struct{ got, want int }{
		"runs": {len(sweeps), 785}, "rows": {rows, 80_000}, "days": {days, 280}, "rows of the latest reply": {latest, 1_889},
	} {
		t.Logf("%d %s", c.got, name)
		if c.got < c.want*9/10 || c.got > c.want*11/10 {
			t.Errorf("%d %s, want about %d", c.got, name, c.want)
		}
	}
}

func TestTheSameSeedGivesTheSameRuns(t *testing.T) {
	runs := func() (all []object) {
		random := seeded()
		for _, s := range schedule(random, 1500) {
			all = append(all, s.files(random, firstRunID))
		}
		return all
	}
	if !reflect.DeepEqual(runs(), runs()) {
		t.Error("two corpora differ")
	}
}
