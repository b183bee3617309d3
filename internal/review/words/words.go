// Package words holds text that is written once, in English and in Chinese, for every presenter.
package words

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/inferencex/ixw/internal/domain"
)

// A Phrase is one text in both languages. Text that came from a run stands between
// Unicode's isolate marks, so that a presenter can keep it from acting as markup.
type Phrase struct {
	English string `json:"en"`
	Chinese string `json:"zh"`
}

const (
	nameMark  = "\u2068"
	quoteMark = "\u2066"
	endMark   = "\u2069"
)

var (
	unmarked = strings.NewReplacer(nameMark, "", quoteMark, "", endMark, "")
	marked   = regexp.MustCompile("[" + nameMark + quoteMark + "][^" + endMark + "]*" + endMark)
)

// Say fills in both formats. A Phrase among the arguments gives each its own language,
// and a string is taken for a name from a run.
func Say(english, chinese string, args ...any) Phrase {
	inEnglish, inChinese := make([]any, len(args)), make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case Phrase:
			inEnglish[i], inChinese[i] = arg.English, arg.Chinese
		case int, int64, float64:
			inEnglish[i], inChinese[i] = arg, arg
		default:
			name := Name(fmt.Sprint(arg))
			inEnglish[i], inChinese[i] = name.English, name.Chinese
		}
	}
	return Phrase{fmt.Sprintf(english, inEnglish...), fmt.Sprintf(chinese, inChinese...)}
}

// Same is text of our own that needs no translation, such as a figure.
func Same(text string) Phrase { return Phrase{text, text} }

// Name is a name from a run, such as a config key.
func Name(name string) Phrase { return Same(nameMark + unmarked.Replace(name) + endMark) }

// Quote is running text that may hold names from a run, such as a line's label.
func Quote(text string) Phrase { return Same(quoteMark + unmarked.Replace(text) + endMark) }

// Count takes the Chinese noun with its measure word.
func Count(n int, english, chinese string) Phrase {
	return Phrase{domain.Count(n, english), fmt.Sprint(n, " ", chinese)}
}

// Join leaves out empty parts.
func Join(english, chinese string, parts ...Phrase) Phrase {
	var inEnglish, inChinese []string
	for _, part := range parts {
		if !part.Empty() {
			inEnglish = append(inEnglish, part.English)
			inChinese = append(inChinese, part.Chinese)
		}
	}
	return Phrase{strings.Join(inEnglish, english), strings.Join(inChinese, chinese)}
}

// Sentences joins whole sentences.
func Sentences(parts ...Phrase) Phrase { return Join(" ", "", parts...) }

// Commas joins clauses.
func Commas(parts ...Phrase) Phrase { return Join(", ", "，", parts...) }

// List gives "8, 16 and 32".
func List(items ...Phrase) Phrase {
	last := max(len(items)-1, 0)
	return Join(" and ", "、", Join(", ", "、", items[:last]...), Commas(items[last:]...))
}

// Empty reports whether there is nothing to say.
func (p Phrase) Empty() bool { return p.English == "" }

// Capitalized leaves an opening name as it is spelled.
func (p Phrase) Capitalized() Phrase {
	if first, size := utf8.DecodeRuneInString(p.English); size > 0 {
		p.English = string(unicode.ToUpper(first)) + p.English[size:]
	}
	return p
}

// String is the plain English.
func (p Phrase) String() string { return unmarked.Replace(p.English) }

// Set passes the names and the quotes of both languages through a presenter's own escaping.
func (p Phrase) Set(name, quote func(string) string) Phrase {
	set := func(part string) string {
		if strings.HasPrefix(part, nameMark) {
			return name(unmarked.Replace(part))
		}
		return quote(unmarked.Replace(part))
	}
	return Phrase{marked.ReplaceAllStringFunc(p.English, set), marked.ReplaceAllStringFunc(p.Chinese, set)}
}
