package pages

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	reads "github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/store"
)

const (
	mostKeysFound = 12
	// GitHub's run ids lie far above this, and the numbers of pull requests below.
	leastRunID = 100_000_000
)

var (
	// pageLink is a link to one of these pages, on any host. The dashboard's have the same paths.
	pageLink = regexp.MustCompile(`^(?:https?://)?[\w.:\[\]-]*(/(?:(?:runs|points|configs)/\S+|(?:inference|evaluation|alerts|runners)(?:[?#]\S*)?))$`)
	// runLink is any other link to runs: of the dashboard, or of the API.
	runLink = regexp.MustCompile(`(?i)[?&]unofficialRuns?=([^&#]+)|/api/v2/runs/([0-9]+)`)
)

// pageMeantBy returns the address of the page or run that a search names outright, or "".
func (r *request) pageMeantBy(ctx context.Context, text string) (string, error) {
	text = reads.Unwrapped(text)
	if match := pageLink.FindStringSubmatch(text); match != nil {
		return match[1], nil
	}
	if match := runLink.FindStringSubmatch(text); match != nil {
		ids, _ := url.QueryUnescape(match[1] + match[2]) // A damaged list is an empty one.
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
	search, err := r.parseSearch(ctx, text)
	if err != nil {
		return "", err
	}
	search.Limit = 1
	others, _, err := r.snapshot.SearchRuns(ctx, search)
	if len(others) > 0 || id < leastRunID {
		return "", err
	}
	return target, err
}

func (r *request) parseSearch(ctx context.Context, text string) (store.RunSearch, error) {
	names, err := r.snapshot.Catalog(ctx)
	if err != nil {
		return store.RunSearch{}, err
	}
	return reads.ParseSearch(names, r.Repo, text), nil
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
