package review

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/review/words"
)

// A Note has a stable code for programs and a sentence for people.
// Each kind is defined where it is found, by one call of About.Note.
type Note struct {
	Code  string       `json:"code"`
	Text  string       `json:"text"`
	Words words.Phrase `json:"words" doc:"The sentence without its place, in both languages. Unicode isolates enclose text from the run"`
	About
}

// About names what a note concerns. Zero fields do not apply.
type About struct {
	Curve     string `json:"curve,omitempty" doc:"The curve's label"`
	Line      string `json:"line,omitempty" doc:"The line's or eval's label"`
	ConfigKey string `json:"config_key,omitempty"`
	Conc      int    `json:"conc,omitempty"`
	Task      string `json:"task,omitempty"`
	Metric    string `json:"metric,omitempty" doc:"The metric that moved, or an eval's score"`
	RunID     string `json:"run_id,omitempty" doc:"Another run, such as the one published since"`
	Count     int    `json:"count,omitempty" doc:"Rows, jobs or measurements, where the note counts them"`
	Gap       bool   `json:"gap,omitempty" doc:"The note tells what was not compared, and is part of the headline"`
}

// A Reason is a Note that sets the gate.
type Reason struct {
	Note
	Gate  string `json:"gate" enum:"warn,pending,fail" doc:"The gate that this reason alone would give"`
	Cause int    `json:"cause" doc:"Reasons with the same number are one cause: the first tells it, and the others are its symptoms"`
}

// Note words a finding as words.Say does. Its Text opens with its place.
func (a About) Note(code, english, chinese string, args ...any) Note {
	sentence := words.Say(english, chinese, args...)
	return Note{Code: code, Text: words.Join(": ", "：", a.Place(), sentence).String(), Words: sentence, About: a}
}

// Place names the curve, line and concurrency, as far as they are set.
func (a About) Place() words.Phrase {
	var parts []words.Phrase
	if a.Curve != "" {
		parts = append(parts, words.Name(a.Curve))
	}
	if a.Line != "" {
		parts = append(parts, words.Quote(a.Line))
	}
	if a.Conc != 0 {
		parts = append(parts, words.Say("conc %d", "并发 %d", a.Conc))
	}
	return words.Commas(parts...)
}

// Under leaves out as much of the place as the reader has in view already.
func (a About) Under(known About) About {
	if a.Curve != known.Curve {
		return a
	}
	a.Curve = ""
	if a.Line != known.Line || a.ConfigKey != known.ConfigKey {
		return a
	}
	a.Line = ""
	if a.Conc == known.Conc {
		a.Conc = 0
	}
	return a
}

// Told is the sentence, after as much of its place as is not known.
func (n Note) Told(known About) words.Phrase {
	if n.Words.Empty() { // from an older server
		return words.Quote(n.Text)
	}
	return words.Join(": ", "：", n.Under(known).Place(), n.Words)
}

var gatesWorstFirst = []string{Fail, Pending, Warn, Pass}

// CompareGates puts the worse gate first.
func CompareGates(a, b string) int {
	return cmp.Compare(slices.Index(gatesWorstFirst, a), slices.Index(gatesWorstFirst, b))
}

// reasons gathers what sets a gate.
type reasons []Reason

func (r *reasons) add(gate string, note Note) { *r = append(*r, Reason{Note: note, Gate: gate}) }

// gate returns the worst.
func (r reasons) gate() string {
	gate := Pass
	for _, reason := range r {
		if CompareGates(reason.Gate, gate) < 0 {
			gate = reason.Gate
		}
	}
	return gate
}

// causeKey is the same for the reasons of one cause: all about one eval, all about the metrics of
// one line, all that one curve has lost, and otherwise those of one code on a line or about another run.
func (r Reason) causeKey() Note {
	line := About{Curve: r.Curve, Line: r.Line, ConfigKey: r.ConfigKey}
	switch {
	case r.RunID != "":
		return Note{Code: r.Code, About: About{RunID: r.RunID}}
	case r.Code == "line_removed" || r.Code == "points_lost":
		return Note{Code: "points_lost", About: About{Curve: r.Curve}}
	case r.Task != "":
		line.Task, line.Conc = r.Task, r.Conc
		return Note{About: line}
	case r.Metric != "":
		return Note{About: line}
	}
	return Note{Code: r.Code, About: line}
}

// number sorts the reasons, worst first, and numbers their causes.
func (r reasons) number() {
	slices.SortStableFunc(r, func(a, b Reason) int { return CompareGates(a.Gate, b.Gate) })
	numbers := map[Note]int{}
	for i := range r {
		key := r[i].causeKey()
		if numbers[key] == 0 {
			numbers[key] = len(numbers) + 1
		}
		r[i].Cause = numbers[key]
	}
}

// A Cause is what people read of the reasons: the worst of those that belong together, with the others under it.
type Cause struct {
	Reason
	Symptoms []Reason
}

// Causes groups a comparison's reasons, also after they were stored as JSON.
func Causes(all []Reason) (causes []Cause) {
	places := map[int]int{}
	for _, reason := range all {
		if i, seen := places[reason.Cause]; seen && reason.Cause != 0 {
			causes[i].Symptoms = append(causes[i].Symptoms, reason)
			continue
		}
		places[reason.Cause] = len(causes)
		causes = append(causes, Cause{Reason: reason})
	}
	return causes
}
