package warehouse

import (
	"errors"
	"testing"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
)

func TestWhichDownloadReplacesAStoredArtifact(t *testing.T) {
	holding := func(file domain.File) []domain.Artifact {
		return []domain.Artifact{{Name: "results_bmk", Files: []domain.File{file}}}
	}
	first := holding(domain.NewFile("agg_bmk.json", []byte("[1]")))
	second := holding(domain.NewFile("agg_bmk.json", []byte("[2]")))
	lost := holding(decode.Unreadable("", errors.New("cut short")))

	for name, c := range map[string]struct {
		stored, download []domain.Artifact
		outdated, taken  bool
		reported         domain.Outcome
	}{
		"a new name":                        {download: first, taken: true},
		"the same again":                    {stored: first, download: first},
		"other content":                     {stored: first, download: second, taken: true},
		"an outdated one undoes nothing":    {stored: first, download: second, outdated: true, reported: domain.Superseded},
		"an outdated one fills a gap":       {download: first, outdated: true, taken: true},
		"an outdated one mends a lost one":  {stored: lost, download: first, outdated: true, taken: true},
		"an unreadable one replaces no one": {stored: first, download: lost, reported: domain.Rejected},
	} {
		fresh, ignored := news(c.download, c.stored, c.outdated)
		var reported domain.Outcome
		for _, problem := range ignored {
			reported = problem.Outcome
		}
		if taken := len(fresh) == 1; taken != c.taken || reported != c.reported {
			t.Errorf("%s: taken %t and reported as %q, want %t and %q", name, taken, reported, c.taken, c.reported)
		}
	}
}
