package pages

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

const (
	mostKeysFound = 12
	// GitHub's run ids lie far above this, and the numbers of pull requests below.
	leastRunID = 100_000_000
)

var (
	dashboardLink = regexp.MustCompile(`(?i)[?&]unofficialRuns?=([^&#]+)`)
	pullNumber    = regexp.MustCompile(`^(?:#?([0-9]{1,9})|https?://\S+/pull/([0-9]{1,9})(?:[/?#].*)?)$`)
	hashDigits    = regexp.MustCompile(`^(?:https?://\S+/commit/|\S*sha256:)?([0-9a-f]{7,64})(?:[/?#].*)?$`)
)

// runMeantBy returns the address of the run that a search names outright, or "".
func (r *request) runMeantBy(ctx context.Context, text string) (string, error) {
	if match := dashboardLink.FindStringSubmatch(text); match != nil {
		ids, _ := url.QueryUnescape(match[1]) // A damaged list is an empty one.
		return query{path: inferencePath}.with(runParameter, ids).String(), nil
	}
	id, attempt, _ := domain.ParseRunReference(text)
	if id == 0 { // It is something else to search for.
		return "", nil
	}
	target := runChoice{id, attempt}.at(inferencePath).String()
	if isURL := strings.Contains(text, "/"); isURL {
		return target, nil
	}
	if _, err := r.snapshot.Run(ctx, id); !errors.Is(err, domain.ErrNotFound) {
		return target, err
	}
	// An unknown number may yet be a pull request, or begin a commit or digest.
	search := parseSearch(text)
	search.Limit = 1
	others, _, err := r.snapshot.SearchRuns(ctx, search)
	if len(others) > 0 || id < leastRunID {
		return "", err
	}
	return target, err
}

// parseSearch fills in everything that the text can stand for.
func parseSearch(text string) store.RunSearch {
	var search store.RunSearch
	if match := hashDigits.FindStringSubmatch(strings.ToLower(text)); match != nil {
		search.Digits = match[1]
	}
	if match := pullNumber.FindStringSubmatch(text); match != nil {
		search.PR, _ = strconv.Atoi(match[1] + match[2])
	} else if _, err := strconv.Atoi(text); err != nil { // A number turns up within too many names.
		search.Text, search.Image = text, domain.ParseImageChoice(text).Canonical
	}
	return search
}

// keysLike returns the first keys that contain the text, and how many more do. With none, it may guess.
func keysLike(text string, keys []string, guess bool) (found []string, more int) {
	found = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !strings.Contains(strings.ToLower(key), strings.ToLower(text)) })
	if len(found) == 0 && guess {
		return domain.Near(text, keys), 0
	}
	shown := min(len(found), mostKeysFound)
	return found[:shown], len(found) - shown
}
