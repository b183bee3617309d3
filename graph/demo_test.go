package graph_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/demo"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

// rightlyBlank are the fields that a real answer can leave empty throughout: a dimension that an effect
// varies, the flags of healthy points, an unknown digest, the pairs of deployments that share no topology, and the limit beside a value.
var rightlyBlank = regexp.MustCompile(`^(mtp|fp4|disagg)\.nodes\.group\.|^points\.nodes\.(flags|image\.digest)|^disagg\.nodes\.atEqualTopology|\.atLeast$`)

func TestEveryExampleHasARealAnswerOnTheDemo(t *testing.T) {
	t.Parallel()
	s := open(t, pgtest.URL(t))
	if err := ingest.FS(t.Context(), s.store, demo.Runs(), "demo", ingest.Options{}); err != nil {
		t.Fatal(err)
	}
	s.store.AwaitWatchers(t.Context())
	for _, example := range questions(t) {
		filled := map[string]bool{}
		for name, answer := range s.ask(t, readText(t, example)).(J) {
			noteFilled(filled, name, answer)
		}
		for field, isFilled := range filled {
			if !isFilled && !rightlyBlank.MatchString(field) {
				t.Errorf("%s: %s is always null or empty", filepath.Base(example), field)
			}
		}
	}
}

// noteFilled records for each field whether it has a value anywhere in a reply.
func noteFilled(filled map[string]bool, field string, value any) {
	switch value := value.(type) {
	case J:
		for name, child := range value {
			noteFilled(filled, field+"."+name, child)
		}
		filled[field] = true
	case []any:
		filled[field] = filled[field] || len(value) > 0
		for _, item := range value {
			noteFilled(filled, field, item)
		}
	default:
		filled[field] = filled[field] || value != nil
	}
}
