package comment

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/words"
)

func TestTextFromARunIsNoMarkup(t *testing.T) {
	for _, c := range []struct {
		phrase           words.Phrase
		english, chinese string
	}{
		{words.Say("**%s** ran", "**%s** 已运行", "a|b`@c"), "**`a¦bˋ＠c`** ran", "**`a¦bˋ＠c`** 已运行"},
		{words.Quote("TP8 [x](y) #12"), "TP8 `［x］(y`) `#12`", "TP8 `［x］(y`) `#12`"},
		{words.Quote("none succeeded at 5cb93a2d"), "none succeeded at `5cb93a2d`", "none succeeded at `5cb93a2d`"},
		{words.Name("a\n# b"), "`a # b`", "`a # b`"},
		{review.MetricName("<img>"), "`‹img›`", "`‹img›`"},
	} {
		english, chinese := (&writer{}).set(c.phrase), (&writer{chinese: true}).set(c.phrase)
		if english != c.english || chinese != c.chinese {
			t.Errorf("%q is set as %q and %q, want %q and %q", c.phrase, english, chinese, c.english, c.chinese)
		}
	}
}

// With IXW_SERVER, a comment is written from the server's JSON.
func TestAReasonOfAnyKindIsToldInBothLanguages(t *testing.T) {
	line := review.About{Curve: "dsr1 h200", Line: "TP8"}
	sent, err := json.Marshal(review.Comparison{Run: view.RunRef{ID: "7"}, Gate: review.Fail, Reasons: []review.Reason{
		{Note: line.Note("a", "%d requests failed.", "%d 个请求失败。", 60), Gate: review.Fail, Cause: 1},
		{Note: review.Note{Code: "b", Text: "From an older server."}, Gate: review.Warn},
		{Note: line.Note("c", "it is slower.", "速度变慢。"), Gate: review.Warn, Cause: 1},
	}})
	if err != nil {
		t.Fatal(err)
	}
	var c review.Comparison
	if err := json.Unmarshal(sent, &c); err != nil {
		t.Fatal(err)
	}
	for lang, want := range map[Lang]string{
		English: "- ❌ `dsr1 h200`, TP8: 60 requests failed.\n  - it is slower.\n- ⚠️ From an older server.\n",
		Chinese: "- ❌ `dsr1 h200`，TP8：60 个请求失败。\n  - 速度变慢。\n- ⚠️ From an older server.\n",
	} {
		if got := Markdown(&c, Options{Lang: lang}); !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}
