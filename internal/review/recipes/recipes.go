// Package recipes tells what to run next: the producer's recipes, by how long ago each was published.
package recipes

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode/recipe"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review/alerts"
	"github.com/inferencex/ixw/internal/store"
)

// A Listing is one page of the newest master files.
type Listing struct {
	MasterRun  *view.RunRef `json:"master_run" doc:"The newest official run that has master files. Null if none has"`
	Items      []Recipe     `json:"items"`
	NextCursor *string      `json:"next_cursor" doc:"Null on the last page"`
	Warnings   []string     `json:"warnings" doc:"One for each of its master files that cannot be read, and whose keys are missing"`
}

// A Recipe is one config key of the master files, with how its results stand.
type Recipe struct {
	ConfigKey      string         `json:"config_key"`
	Model          string         `json:"model"`
	Hardware       string         `json:"hardware"`
	Framework      string         `json:"framework"`
	Precision      string         `json:"precision"`
	Image          string         `json:"image" doc:"The one that the master file names"`
	PublishedImage *string        `json:"published_image" doc:"That of its newest official points"`
	PublishedDate  *string        `json:"published_date" doc:"Their day. Null if it has none"`
	PublishedRunID *string        `json:"published_run_id"`
	ImagePublished bool           `json:"image_published" doc:"Both images are the same, however they are spelled"`
	OpenAlerts     []alerts.Alert `json:"open_alerts"`
	NewestRelease  *Release       `json:"newest_release" doc:"Of its engine. Null where it is not known"`
}

// A Release is an engine's newest stable one, as GitHub last gave it.
type Release struct {
	Engine      string `json:"engine"`
	Tag         string `json:"tag"`
	PublishedAt string `json:"published_at"`
}

// List returns the recipes that a filter of query.Recipes selects: those never published, then the
// others from the stalest. With no limit it returns all.
func List(ctx context.Context, s *store.Snapshot, filter query.Filter, page store.Page) (*Listing, error) {
	run, masters, err := s.NewestMasters(ctx)
	if err != nil {
		return nil, err
	}
	all, err := selected(ctx, s, masters.Recipes, filter)
	if err != nil {
		return nil, err
	}
	for _, add := range []func(context.Context, *store.Snapshot, []Recipe) error{addPublished, addAlerts, addReleases} {
		if err := add(ctx, s, all); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(all, func(a, b Recipe) int { return strings.Compare(a.place(), b.place()) })
	listing, err := pageOf(all, page)
	if err != nil {
		return nil, err
	}
	if run != nil {
		listing.MasterRun = new(view.RunRefOf(run))
	}
	listing.Warnings = []string{}
	for _, broken := range masters.Broken {
		listing.Warnings = append(listing.Warnings, "the keys of "+broken.File+" are missing: "+broken.Reason)
	}
	return listing, nil
}

func selected(ctx context.Context, s *store.Snapshot, masters []recipe.Recipe, filter query.Filter) ([]Recipe, error) {
	names, err := s.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	sel, err := filter.Recipes(names)
	if err != nil {
		return nil, err
	}
	found, seen := []Recipe{}, map[string]bool{}
	for _, r := range masters {
		c := r.Config(names)
		if !seen[r.Key] && sel.Has(r.Key, c) { // Two files may have one key.
			found = append(found, Recipe{ConfigKey: r.Key, Image: r.Image, Model: c.Model, Hardware: c.Hardware, Framework: c.Framework, Precision: c.Precision})
		}
		seen[r.Key] = true
	}
	return found, nil
}

func keysOf(recipes []Recipe) []string {
	keys := make([]string, len(recipes))
	for i, r := range recipes {
		keys[i] = r.ConfigKey
	}
	return keys
}

func addPublished(ctx context.Context, s *store.Snapshot, recipes []Recipe) error {
	published, err := s.LastPublished(ctx, keysOf(recipes))
	for i := range recipes {
		r := &recipes[i]
		if last := published[r.ConfigKey]; last != nil {
			r.PublishedImage, r.PublishedDate, r.PublishedRunID = view.Optional(last.Image), &last.Day, view.OptionalID(last.RunID)
			r.ImagePublished = last.Image != "" && domain.ParseImage(last.Image).Canonical == domain.ParseImage(r.Image).Canonical
		}
	}
	return err
}

func addAlerts(ctx context.Context, s *store.Snapshot, recipes []Recipe) error {
	open, _, err := alerts.List(ctx, s, query.Filter{"state": {domain.Open}}, store.Page{})
	byKey := map[string][]alerts.Alert{}
	for _, alert := range open {
		for _, key := range alert.ConfigKeys {
			byKey[key] = append(byKey[key], alert)
		}
	}
	for i, r := range recipes {
		recipes[i].OpenAlerts = view.List(byKey[r.ConfigKey])
	}
	return err
}

func addReleases(ctx context.Context, s *store.Snapshot, recipes []Recipe) error {
	releases, err := s.Releases(ctx)
	for i, r := range recipes {
		engine := domain.EngineOf(r.Framework)
		if release, known := releases[domain.EngineRepos[engine]]; known {
			recipes[i].NewestRelease = &Release{Engine: engine, Tag: release.Tag, PublishedAt: release.PublishedAt}
		}
	}
	return err
}

// place sorts as text, and is the cursor, so paging stays right while runs arrive.
func (r Recipe) place() string {
	if r.PublishedDate == nil {
		return " " + r.ConfigKey
	}
	return *r.PublishedDate + " " + r.ConfigKey
}

const cursorPrefix = "recipe "

func pageOf(all []Recipe, page store.Page) (*Listing, error) {
	if page.Cursor != "" {
		text, err := base64.RawURLEncoding.DecodeString(page.Cursor)
		after, isOurs := strings.CutPrefix(string(text), cursorPrefix)
		if err != nil || !isOurs {
			return nil, domain.Invalidf("cursor %q is not a next_cursor from an earlier reply", page.Cursor)
		}
		all = slices.DeleteFunc(all, func(r Recipe) bool { return r.place() <= after })
	}
	if page.Limit == 0 || len(all) <= page.Limit {
		return &Listing{Items: all}, nil
	}
	next := base64.RawURLEncoding.EncodeToString([]byte(cursorPrefix + all[page.Limit-1].place()))
	return &Listing{Items: all[:page.Limit], NextCursor: &next}, nil
}
