package words

import "testing"

func TestTextFromARunIsKeptApartFromOurOwn(t *testing.T) {
	name := func(text string) string { return "<" + text + ">" }
	quote := func(text string) string { return "«" + text + "»" }
	for _, c := range []struct {
		phrase                  Phrase
		plain, english, chinese string
	}{
		{Say("%s has %s", "%[2]s在 %[1]s", "a*b", Count(1, "row", "行")), "a*b has 1 row", "<a*b> has 1 row", "1 行在 <a*b>"},
		{Say("%s", "%s", "a\u2069**b**\u2068"), "a**b**", "<a**b**>", "<a**b**>"},
		{Commas(Phrase{}, Quote("TP8"), Phrase{}, Same("+1%")), "TP8, +1%", "«TP8», +1%", "«TP8»，+1%"},
		{List(Same("4"), Same("8"), Same("16")), "4, 8 and 16", "4, 8 and 16", "4、8、16"},
		{List(), "", "", ""},
		{Name("gsm8k").Capitalized(), "gsm8k", "<gsm8k>", "<gsm8k>"},
		{Say("new", "新增").Capitalized(), "New", "New", "新增"},
	} {
		if got := c.phrase.Set(name, quote); c.phrase.String() != c.plain || got != (Phrase{c.english, c.chinese}) {
			t.Errorf("%q is set as %q and %q, want %q, %q and %q", c.phrase, got.English, got.Chinese, c.plain, c.english, c.chinese)
		}
	}
}
