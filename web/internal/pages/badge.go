package pages

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A badge shows a gate, verdict or status by word, sign and colour at once.
type badge struct {
	Text string
	Tone string // a class of the style sheet
	Icon string // an SVG path on a grid of 16
}

const (
	tickIcon    = "M2.5 8.5l3.5 4 7.5-9"
	crossIcon   = "M3 3l10 10M13 3L3 13"
	warningIcon = "M8 2v7.5M8 13.5v.1"
	clockIcon   = "M8 1.5a6.5 6.5 0 1 0 .01 0M8 5v3.5l2 1"
	upIcon      = "M8 14V2M3 7l5-5 5 5"
	downIcon    = "M8 2v12M3 9l5 5 5-5"
	bothIcon    = "M4.5 14V2M1.5 5l3-3 3 3M11.5 2v12M8.5 11l3 3 3-3"
	levelIcon   = "M3 5.5h10M3 10.5h10"
	plusIcon    = "M8 3v10M3 8h10"
	minusIcon   = "M3 8h10"
)

var badges = map[string]badge{
	"pass":    {Tone: "good", Icon: tickIcon},
	"warn":    {Tone: "warn", Icon: warningIcon},
	"fail":    {Tone: "bad", Icon: crossIcon},
	"pending": {Tone: "info", Icon: clockIcon},

	"improved":    {Tone: "good", Icon: upIcon},
	"regressed":   {Tone: "bad", Icon: downIcon},
	"mixed":       {Tone: "warn", Icon: bothIcon},
	"unchanged":   {Icon: levelIcon},
	"no_baseline": {Tone: "info", Icon: plusIcon},

	"new":       {Tone: "info", Icon: plusIcon},
	"lost":      {Tone: "warn", Icon: minusIcon},
	"removed":   {Tone: "warn", Icon: minusIcon},
	"ambiguous": {Tone: "warn"},
	"marginal":  {Tone: "warn"},

	"official":   {Tone: "info"},
	"unofficial": {Tone: "draft"},
	"withdrawn":  {Tone: "bad"},

	"open":         {Tone: "bad", Icon: warningIcon},
	"acknowledged": {Tone: "info"},
	"resolved":     {Tone: "good", Icon: tickIcon},

	"slow":     {Tone: "bad", Icon: downIcon},
	"not_slow": {Tone: "good", Icon: tickIcon},

	"held":     {Tone: "warn"},
	"failed":   {Tone: "warn"},
	"rejected": {Tone: "bad"},

	"step":  {Tone: "info"},
	"shift": {Tone: "info"},
	"blip":  {Tone: "warn"},
	"image": {Tone: "draft"},

	"publish":  {Tone: "info"},
	"withdraw": {Tone: "bad"},
}

// badgeOf takes any of the API's words. One that is not listed gets a plain badge.
func badgeOf(word any) badge {
	name := fmt.Sprint(word)
	b := badges[name]
	return badge{capitalized(strings.ReplaceAll(name, "_", " ")), cmp.Or(b.Tone, "neutral"), b.Icon}
}

func capitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence makes one of an error's text. A leading "parameter:" keeps its spelling.
func sentence(text string) string {
	if first, _, _ := strings.Cut(text, " "); !strings.HasSuffix(first, ":") {
		text = capitalized(text)
	}
	if strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}
