package query

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
)

var (
	pullNumber = regexp.MustCompile(`(?i)^(?:(?:pr|pull request|pull) ?)?#?([0-9]{1,9})$`)
	pullOfRepo = regexp.MustCompile(`(?i)([\w.-]+/[\w.-]+)(?:/pull/|#)([0-9]{1,9})(?:[/?#]\S*)?$`)
	// hashDigits also takes an image with its digest, pinned or in brackets.
	hashDigits = regexp.MustCompile(`^(?:\S+/commit/|.*sha256:)?([0-9a-f]{7,64})(?:[/?#…].*)?$`)
)

// Unwrapped drops the quotes, brackets and punctuation that come along with what is pasted from a sentence.
func Unwrapped(text string) string {
	const marks = " \t\r\n\u00a0\"'`“”"
	return strings.TrimRight(strings.TrimLeft(text, marks+"<("), marks+">).,;:!?")
}

// ParseSearch fills in everything that a text can stand for. Pull requests are those of homeRepo, unless it names another.
func ParseSearch(names *catalog.Catalog, homeRepo, text string) store.RunSearch {
	var search store.RunSearch
	text = Unwrapped(text)
	if match := hashDigits.FindStringSubmatch(strings.ToLower(text)); match != nil {
		search.Digits = match[1]
	}
	if match := pullNumber.FindStringSubmatch(text); match != nil {
		search.PR, _ = strconv.Atoi(match[1])
		return search
	}
	if _, err := strconv.Atoi(text); err == nil { // A number turns up within too many names.
		return search
	}
	if match := pullOfRepo.FindStringSubmatch(text); match != nil {
		search.PR, _ = strconv.Atoi(match[2])
		if (domain.Home{Name: homeRepo}).Excludes(domain.Repository{Name: match[1]}) {
			search.RepoOfPR = match[1]
		}
	}
	search.Text = text
	search.Image = domain.ParseImageChoice(text).Canonical
	search.Models = names.Select(text)
	if mayBeCheckpoint := strings.Contains(text, "/"); mayBeCheckpoint {
		search.Models = names.ModelKeys(text)
	}
	return search
}
