package decode

import (
	"testing"

	"github.com/inferencex/ixw/internal/domain"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestTheHomeRepositoryIsKnownByItsIDAndElseByItsNames(t *testing.T) {
	known := domain.Home{ID: 1, Name: "acme/bench", OtherNames: []string{"acme/old"}}
	for name, c := range map[string]struct {
		home domain.Home
		repo J
		fork bool
	}{
		"renamed":                       {known, J{"id": 1, "full_name": "acme/new"}, false},
		"its name taken by another":     {known, J{"id": 2, "full_name": "acme/bench"}, true},
		"a former name":                 {known, J{"full_name": "Acme/Old"}, false},
		"the producer's former name":    {known, J{"full_name": "InferenceMAX/InferenceMAX"}, true},
		"an id that cannot be compared": {domain.Home{Name: "acme/bench"}, J{"id": 2, "full_name": "acme/bench"}, false},
		"configured by the former name": {domain.Home{Name: "InferenceMAX/InferenceMAX"}, J{"full_name": domain.DefaultRepo}, false},
		"named only by the link":        {known, nil, true},
	} {
		record, err := RecordAt(f.Bytes(f.Official(1, "2026-09-01", J{"repository": c.repo})), c.home)
		if err != nil || record.Fork != c.fork {
			t.Errorf("%s: fork %v, error %v", name, record.Fork, err)
		}
	}
}

func TestARunsOwnPullRequest(t *testing.T) {
	request := func(number int, branch, sha, base, repo string) J {
		return J{"number": number, "head": J{"ref": branch, "sha": sha}, "base": J{"ref": base, "repo": J{"url": "https://api.github.com/repos/" + repo}}}
	}
	own := request(7, "topic", "abc", "main", domain.DefaultRepo)
	inAFork := request(1, "topic", "abc", "main", "someone/InferenceX")
	for name, c := range map[string]struct {
		listed []J
		want   int
	}{
		"after a fork's":                {[]J{inAFork, own}, 7},
		"only a fork's":                 {[]J{inAFork}, 0},
		"after another branch's":        {[]J{request(2, "copy", "abc", "main", domain.DefaultRepo), own}, 7},
		"after one into another base":   {[]J{request(3, "topic", "abc", "release", domain.DefaultRepo), own}, 7},
		"one that has since moved on":   {[]J{request(7, "topic", "def", "main", domain.DefaultRepo)}, 7},
		"one with nothing but a number": {[]J{{"number": 7}}, 7},
	} {
		record, err := Record(f.Bytes(f.Unofficial(1, "2026-09-01", J{"head_sha": "abc", "pull_requests": c.listed})), domain.DefaultRepo)
		if err != nil || record.PR != c.want {
			t.Errorf("%s: pull request %d, error %v", name, record.PR, err)
		}
	}
}
