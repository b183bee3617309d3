package serverlog

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func searchIn(query string, limit, budget int, pieces ...string) Found {
	s := newSearch(query, limit, budget)
	_ = s.through("log", func(use func([]byte) error) error { // It fails only to say that it has ended.
		for _, piece := range pieces {
			if err := use([]byte(piece)); err != nil {
				return err
			}
		}
		return nil
	})
	return s.Found
}

func TestASearchFindsTheSameHoweverTheLogIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		text := make([]rune, 1000)
		for i := range text {
			text[i] = []rune("éÉ\n🙂")[random.IntN(4)]
		}
		want := []Match{}
		for i := 0; i+3 <= len(text); i++ {
			if strings.EqualFold(string(text[i:i+3]), "é\né") {
				want = append(want, Match{FileName: "log", Offset: int64(i), Match: string(text[i : i+3]),
					Before: string(text[max(i-120, 0):i]), After: string(text[i+3 : min(i+123, len(text))])})
				i += 2
			}
		}
		var pieces []string
		for piece := range slices.Chunk(text, 1+random.IntN(300)) {
			pieces = append(pieces, string(piece))
		}
		if got := searchIn("É\né", 100, 1000, pieces...); !slices.Equal(got.Matches, want) || got.Truncated || got.Incomplete {
			t.Fatalf("in %d pieces: %d matches, want %d", len(pieces), len(got.Matches), len(want))
		}
	}
}

func TestASearchSaysWhyItEnded(t *testing.T) {
	for _, c := range []struct {
		limit, budget, matches int
		truncated, incomplete  bool
	}{
		{limit: 3, budget: 6, matches: 3},
		{limit: 2, budget: 6, matches: 2, truncated: true},
		{limit: 3, budget: 4, matches: 2, incomplete: true},
		{limit: 1, budget: 4, matches: 1, truncated: true},
	} {
		got := searchIn(".", c.limit, c.budget, "a.b", ".c.")
		if len(got.Matches) != c.matches || got.Truncated != c.truncated || got.Incomplete != c.incomplete {
			t.Errorf("%+v: %+v", c, got)
		}
	}
}

func TestThePoolIsThatOfAllEngines(t *testing.T) {
	size := func(tag, tokens string) string {
		return "(" + tag + " pid=1) GPU KV cache size: " + tokens + " tokens\n"
	}
	for log, want := range map[string]float64{
		size("EngineCore", "1,000") + size("EngineCore", "2,000"):                      2000,
		size("EngineCore_DP0", "10") + size("EngineCore_DP1", "20") + size("API", "5"): 30,
		size("", "1") + size("", "2"):                                                  3,
	} {
		if got := poolTokensIn(log); got != want {
			t.Errorf("%q: %v, want %v", log, got, want)
		}
	}
}
