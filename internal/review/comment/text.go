package comment

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
)

// Text from a run comes from anyone's pull request. All of it goes through code or prose.

// lookalikes replaces what no real name has, and what could end a code span, a
// table cell or an HTML element. It also keeps such text harmless where a reader takes the Markdown as it is.
var lookalikes = strings.NewReplacer("@sha256:", "@sha256:", "@", "＠", "`", "ˋ", "|", "¦", `\`, "＼",
	"<", "‹", ">", "›", "[", "［", "]", "］", "&", "＆", "://", "：//", "\u2028", " ", "\u2029", " ")

const longestName = 200

func defused(text string) string {
	if runes := []rune(text); len(runes) > longestName {
		text = string(runes[:longestName-1]) + "…"
	}
	return strings.TrimSpace(lookalikes.Replace(domain.Plain(text)))
}

// code sets a name as a code span, in which GitHub makes no link, mention, reference or emoji.
func code(name string) string {
	if name = defused(name); name == "" {
		return "-"
	}
	return "`" + name + "`"
}

// htmlCode is code for the inside of an HTML element, where Markdown is not read.
func htmlCode(name string) string { return "<code>" + defused(name) + "</code>" }

var (
	punctuated = regexp.MustCompile(`^(\(*)(.*?)([).,:;]*)$`)
	plainWord  = regexp.MustCompile(`^([+±-]?[\pL\pN]+([.'/×-][\pL\pN]+)*%?|[=→])?$`)
	// GitHub links these although they look like words: a host, an issue and a commit.
	linkedWord = regexp.MustCompile(`(?i)www\.|gh-\d|\b[0-9a-f]{7,}\b`)
	number     = regexp.MustCompile(`^[0-9.]+$`)
)

const longestSentence = 600

// prose sets a sentence that has names from a run in it. Any word that is not plain becomes a code span.
func prose(sentence string) string {
	if runes := []rune(sentence); len(runes) > longestSentence {
		sentence = string(runes[:longestSentence-1]) + "…"
	}
	words := strings.Fields(domain.Plain(sentence))
	for i, word := range words {
		parts := punctuated.FindStringSubmatch(word)
		opensList := i == 0 && number.MatchString(parts[2])
		if core := parts[2]; opensList || !plainWord.MatchString(core) || linkedWord.MatchString(core) && !number.MatchString(core) {
			words[i] = parts[1] + code(core) + parts[3]
		}
	}
	return strings.Join(words, " ")
}

var runURL = regexp.MustCompile(`^https://github\.com/[\w.-]{1,100}/[\w.-]{1,100}/actions/runs/([0-9]+)(/attempts/[0-9]{1,4})?$`)

// runLink links a run's id only to that very run on GitHub.
func runLink(id string, url *string) string {
	if url != nil && !strings.Contains(*url, "..") {
		if match := runURL.FindStringSubmatch(*url); match != nil && match[1] == id {
			return fmt.Sprintf("[%s](%s)", id, *url)
		}
	}
	return code(id)
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// tableHead aligns the columns from the one numbered firstNumeric, counted from 0, to the right.
func tableHead(titles []string, firstNumeric int) string {
	return row(titles...) + "|" + strings.Repeat("---|", firstNumeric) + strings.Repeat("--:|", len(titles)-firstNumeric) + "\n"
}

func folded(summary, body string) string {
	return "<details><summary>" + summary + "</summary>\n\n" + strings.TrimRight(body, "\n") + "\n\n</details>\n\n"
}
