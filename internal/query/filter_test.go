package query

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
)

func TestABadValueNamesItsParameter(t *testing.T) {
	for _, c := range []struct {
		list    List
		address string
	}{
		{Points, "conc=0"}, {Points, "isl=2147483648"}, {Evals, "gpus=many"}, {Points, "disagg=yes"}, {Points, "status=gone"},
		{Points, "run_id=+"}, {Points, "from=May"}, {History, "to=2026-02-30"}, {Flags, "image_digest=sha256:abc"},
		{Runs, "pr=-1"}, {Runs, "status=any"}, {Runs, "from=0001-01-01"},
	} {
		values, _ := url.ParseQuery(c.address)
		_, err := Parse(c.list, values)
		parameter, _, _ := strings.Cut(c.address, "=")
		if !errors.Is(err, domain.ErrInvalid) || !strings.HasPrefix(err.Error(), parameter+": ") {
			t.Errorf("%s gives %v", c.address, err)
		}
	}
}

func TestAFilterWithNoRuleIsNotDroppedInSilence(t *testing.T) {
	if _, err := (Filter{"maker": {"x"}}).Runs(); err == nil {
		t.Error("got no error")
	}
}

func TestATimeStandsForItsUTCDay(t *testing.T) {
	sel, err := Filter{"from": {"2026-07-05T20:00:00-08:00"}}.Runs()
	if got := sel.From.Format("2006-01-02 15"); err != nil || got != "2026-07-06 00" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSlipsAreToldFromNamesThatFindNothing(t *testing.T) {
	names := &Names{Catalog: catalog.Builtin(), Stored: store.Vocabulary{Hardware: []string{"tpu9"}, Frameworks: []string{"sglang"}}}
	if err := names.Check(Filter{"model": {"GLM-5"}, "hardware": {"TPU9", "b200-nv"}, "framework": {"trtllm"}, "task": {"new"}}); err != nil {
		t.Errorf("known names give %v", err)
	}
	for parameter, slip := range map[string][2]string{"model": {"dsr", "dsr1"}, "hardware": {"h10", "h100"}, "framework": {"sglnag", "sglang"}} {
		unknown, found := errors.AsType[*UnknownName](names.Check(Filter{parameter: {slip[0]}}))
		if !found || !slices.Contains(unknown.Near, slip[1]) {
			t.Errorf("%s %q gives %v, want the suggestion %s", parameter, slip[0], unknown, slip[1])
		}
	}
}
