package review

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

func TestReasonsOfOneCauseStayTogetherThroughJSON(t *testing.T) {
	slower := map[string]float64{domain.Throughput: 0.7, "median_ttft": 2}
	c := compare(
		slices.Concat(sweep("a", 8, nil, 4, 8, 16, 32), sweep("a", 4, nil, 4, 8)),
		slices.Concat(sweep("a", 8, slower, 4, 8, 16), sweep("a", 4, map[string]float64{"median_ttft": 2}, 4, 8)))
	stored, err := json.Marshal(c.Reasons)
	if err != nil {
		t.Fatal(err)
	}
	var read []Reason
	if err := json.Unmarshal(stored, &read); err != nil || !slices.Equal(read, c.Reasons) {
		t.Fatalf("read back %+v (%v), want %+v", read, err, c.Reasons)
	}
	var got []string
	for _, cause := range Causes(read) {
		text := cause.Line + " " + cause.Code
		for _, symptom := range cause.Symptoms {
			text += " + " + symptom.Code
		}
		got = append(got, text)
	}
	want := []string{"TP8 throughput_fell + latency_regressed", "TP8 points_lost", "TP4 latency_regressed"}
	if !slices.Equal(got, want) {
		t.Errorf("causes = %q, want %q", got, want)
	}
}

func TestTheHeadlineNamesTheCurveThatIsListedFirst(t *testing.T) {
	for _, c := range []struct {
		verdicts []analysis.Verdict
		want     string
	}{
		{[]analysis.Verdict{analysis.Improved, analysis.Inconclusive}, "inconclusive on 1 of 2"},
		{[]analysis.Verdict{analysis.Mixed, analysis.Regressed, analysis.Regressed}, "regressed on 2 of 3"},
		{[]analysis.Verdict{analysis.Unchanged, NoBaseline}, "no baseline on 1 of 2"},
		{[]analysis.Verdict{NoBaseline, analysis.Improved}, "improved on 1 of 2"},
	} {
		var all Comparison
		for _, verdict := range c.verdicts {
			all.Curves = append(all.Curves, CurveComparison{Verdict: verdict})
		}
		answer := all.Throughput()
		if answer.Title.String() != c.want || answer.Mark != string(all.WorstFirst()[0].Verdict) {
			t.Errorf("%v: %q with %s first, want %q", c.verdicts, answer.Title, all.WorstFirst()[0].Verdict, c.want)
		}
	}
}

// A rare sentence may be in no other test, and a missing argument would print as "%!s".
func TestBothLanguagesOfEverySentenceTakeAllItsArguments(t *testing.T) {
	verb := regexp.MustCompile(`%[^a-z%]*[a-z]`)
	own, _ := filepath.Glob("*.go")
	nested, _ := filepath.Glob("*/*.go")
	files, checked := token.NewFileSet(), 0
	for _, name := range slices.Concat(own, nested) {
		file, err := parser.ParseFile(files, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			args := wordedArguments(node)
			for _, format := range args[:min(len(args), 2)] {
				if text, isLiteral := format.(*ast.BasicLit); isLiteral {
					checked++
					if n := len(verb.FindAllString(strings.ReplaceAll(text.Value, "%%", ""), -1)); n != len(args)-2 {
						t.Errorf("%s takes %d of %d arguments", files.Position(text.Pos()), n, len(args)-2)
					}
				}
			}
		}
	}
	if checked < 100 {
		t.Errorf("only %d formats were found", checked)
	}
}

// wordedArguments returns the two formats and the values of a call of Say or Note.
func wordedArguments(node ast.Node) []ast.Expr {
	call, isCall := node.(*ast.CallExpr)
	if !isCall {
		return nil
	}
	method, isMethod := call.Fun.(*ast.SelectorExpr)
	switch {
	case isMethod && method.Sel.Name == "Say":
		return call.Args
	case isMethod && method.Sel.Name == "Note":
		return call.Args[1:]
	}
	return nil
}

func TestAllThatACurveHasLostIsOneCause(t *testing.T) {
	c := compare(slices.Concat(sweep("a", 8, nil, 4, 8), sweep("a", 4, nil, 4), sweep("a", 2, nil, 4)), sweep("a", 8, nil, 4))
	if causes := Causes(c.Reasons); len(causes) != 1 || len(causes[0].Symptoms) != 2 {
		t.Errorf("the reasons %s are told as %+v", codes(c), causes)
	}
}
