package alerts

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/domain"
)

func line(shape string, level float64) domain.LineFinding {
	return domain.LineFinding{Shape: shape, Label: shape, ConfigKey: "key-" + shape, Throughputs: map[int]float64{4: level, 8: 2 * level}}
}

func fell(shape string, from, to float64) domain.LineFinding {
	l := line(shape, to)
	l.Falls, l.Band, l.Text = map[int]float64{4: math.Log(from / to), 8: math.Log(from / to)}, 0.03, "It fell."
	return l
}

func curve(points int, lines ...domain.LineFinding) domain.Finding {
	return domain.Finding{Points: points, Lines: lines}
}

func withdrawn(f domain.Finding) domain.Finding {
	f.Withdrawn = true
	return f
}

func TestAlertsFollowFromFindings(t *testing.T) {
	at := func(level float64) domain.Finding { return curve(10, line("TP8", level)) }
	down := func(from, to float64) domain.Finding { return curve(10, fell("TP8", from, to)) }
	sized := func(points int) domain.Finding { return curve(points, line("TP8", 100)) }
	passing := func(shape string, on domain.Finding) domain.Finding {
		on.Tasks = []domain.TaskFinding{{Task: "gsm8k", Passed: []string{shape}}}
		return on
	}
	failing := func(shape string, score float64) domain.Finding {
		return domain.Finding{Tasks: []domain.TaskFinding{{Task: "gsm8k", Failed: []domain.FailedScore{{Shape: shape, Score: score}}}}}
	}
	passes, fails := passing("TP8", domain.Finding{}), failing("TP8", 0.8)
	partial := domain.Finding{Tasks: []domain.TaskFinding{{Task: "gsm8k"}}}
	otherTask := domain.Finding{Tasks: []domain.TaskFinding{{Task: "gpqa"}}}
	otherLine := curve(10, line("TP4", 100))
	appended := domain.Finding{Points: 12, Inherits: true, Lines: otherLine.Lines}
	both := curve(10, fell("TP8", 100, 90), fell("TP4", 100, 80))
	reaching := func(level float64) domain.Finding {
		f := at(level)
		f.Frontier = domain.Outline{{20, 2 * level}, {80, level}}
		return f
	}
	spread := func(a, b, c float64) domain.LineFinding {
		l := line("TP8", 0)
		l.Throughputs = map[int]float64{4: a, 8: b, 16: c}
		return l
	}
	uneven := spread(80, 50, 45)
	uneven.Falls, uneven.Band = map[int]float64{4: math.Ln2, 8: math.Ln2, 16: math.Ln2}, 0.03
	relaid := reaching(60)
	relaid.FrontierFall = &domain.FrontierFall{From: reaching(100).Frontier, Text: "It fell."}

	type runs = []domain.Finding
	for name, c := range map[string]struct {
		runs runs
		want string
	}{
		"steady runs":                     {runs{at(100), at(99), passes}, ""},
		"the same level again":            {runs{at(100), down(100, 90), down(100, 89), at(90)}, "regression 2"},
		"a recovery":                      {runs{at(100), down(100, 90), at(93), at(99)}, "regression 2 recovered 4"},
		"noise after a small fall":        {runs{at(100), down(100, 96.5), at(97.5)}, "regression 2"},
		"a further fall":                  {runs{at(100), down(100, 90), down(90, 80), at(90)}, "regression 2; regression 3 recovered 4"},
		"a second fall after a recovery":  {runs{at(100), down(100, 90), at(100), down(100, 90)}, "regression 2 recovered 3; regression 4"},
		"a second fall after most of one": {runs{at(100), down(100, 50), at(92), down(92, 50)}, "regression 2; regression 4"},
		"a recovery from an uneven fall":  {runs{curve(10, spread(100, 100, 100)), curve(10, uneven), curve(10, spread(99, 90, 100))}, "regression 2 recovered 3"},
		"a rebound that is still low":     {runs{at(100), down(100, 50), down(100, 92), down(100, 92)}, "regression 2"},
		"a withdrawn fall":                {runs{at(100), withdrawn(down(100, 90)), down(100, 90)}, "regression 2 withdrawn; regression 3"},
		"a withdrawn recovery":            {runs{at(100), down(100, 90), withdrawn(at(100))}, "regression 2"},
		"a replaced line":                 {runs{at(100), down(100, 90), otherLine, otherLine}, "regression 2 replaced 3"},
		"a line that comes back slow":     {runs{at(100), down(100, 90), otherLine, at(90)}, "regression 2"},
		"an inherited line":               {runs{at(100), down(100, 90), appended, passes}, "regression 2"},
		"one of two lines recovers":       {runs{both, curve(10, line("TP8", 100), line("TP4", 80))}, "regression 1"},
		"both lines recover":              {runs{both, curve(10, line("TP8", 100), line("TP4", 100))}, "regression 1 recovered 2"},

		"new layouts that stay slow": {runs{at(100), relaid, reaching(70), withdrawn(reaching(100))}, "regression 2"},
		"new layouts that recover":   {runs{at(100), relaid, reaching(60), reaching(95)}, "regression 2 recovered 4"},

		"an eval that stays low": {runs{passes, fails, fails, otherTask, at(100)}, "failed_eval 2"},
		"an eval that recovers":  {runs{fails, withdrawn(passes), passes, fails}, "failed_eval 1 recovered 3; failed_eval 4"},
		"a withdrawn eval":       {runs{withdrawn(fails), fails}, "failed_eval 1 withdrawn; failed_eval 2"},
		"a pass on part of it":   {runs{fails, partial}, "failed_eval 1"},
		"a further collapse":     {runs{fails, failing("TP8", 0.78), failing("TP8", 0.1), fails, passes}, "failed_eval 1 recovered 5; failed_eval 3 recovered 5"},
		"another layout passes":  {runs{fails, passing("TP4", domain.Finding{}), passing("TP4", at(100))}, "failed_eval 1"},
		"a failing layout goes":  {runs{fails, passing("TP4", otherLine)}, "failed_eval 1 replaced 2"},
		"a second layout fails":  {runs{fails, failing("TP4", 0.8), passes}, "failed_eval 1"},

		"a few points appended": {runs{sized(20), sized(10), appended}, "lost_curve 2"},
		"all points appended":   {runs{sized(12), sized(6), appended}, "lost_curve 2 recovered 3"},
		"one point of many":     {runs{sized(10), sized(9)}, ""},
		"a curve that shrinks":  {runs{sized(10), sized(5), sized(5), sized(7), sized(5)}, "lost_curve 2"},
		"a curve that is back":  {runs{sized(10), sized(5), sized(9)}, "lost_curve 2 recovered 3"},
		"a withdrawn small run": {runs{sized(10), withdrawn(sized(5)), sized(10)}, "lost_curve 2 withdrawn"},
		"a lost line":           {runs{curve(20, line("TP8", 100), line("TP4", 100)), sized(18)}, "lost_curve 2"},
	} {
		var findings []*domain.Finding
		for i, f := range c.runs {
			f.RunID = int64(i + 1)
			findings = append(findings, &f)
		}
		var got []string
		for _, a := range Of(domain.Curve{}, findings) {
			got = append(got, strings.TrimSpace(strings.TrimSuffix(fmt.Sprintf("%s %d %s %d", a.Kind, a.RunID, a.Resolution, a.ResolvedBy), " 0")))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
