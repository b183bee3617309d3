package signoff

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode/recipe"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// placeholder stands for a pull request's number until the merge fills it in.
const placeholder = "XXX"

func (e *Evidence) checkChangelog() finding {
	if e.run.Changelog == nil {
		return found(NotChecked, noChangelog)
	}
	entries := e.run.Changelog.Entries
	if len(entries) == 0 {
		return found(NotChecked, "The run's changelog has no entries.")
	}
	var noLink, noKeys, badLink []string
	for i, entry := range entries {
		name, link := fmt.Sprintf("entry %d", i+1), strings.TrimSpace(entry.PRLink)
		switch accepted := path.Base(link) == placeholder && e.run.Status != domain.Official; {
		case link == "":
			noLink = append(noLink, name)
		case entry.PR() == 0 && !accepted:
			badLink = append(badLink, fmt.Sprintf("%s has %.100q", name, link))
		}
		if len(entry.ConfigKeys) == 0 {
			noKeys = append(noKeys, name)
		}
	}
	unmatched, unsure := e.keysWithoutResults()
	var f findings
	f.addFor(noLink, Fail, "There is no pull request link in %s.")
	f.addFor(noKeys, Fail, "There is no config key in %s.")
	f.addFor(unmatched, Fail, "No result matches %s.")
	f.addFor(badLink, Warn, "A link should name a pull request, or be "+placeholder+" until the merge: %s.")
	f.addFor(unsure, NotChecked, "Without the master config, there is no telling whether a result matches %s.")
	return f.or("Each entry has a link, and each config key has results: %s.", listOf(e.run.Changelog.ConfigKeys()))
}

// keysWithoutResults is unsure of a key if some result, whose own key is only a guess, begins like it.
func (e *Evidence) keysWithoutResults() (unmatched, unsure []string) {
	keys, stems := map[string]bool{}, map[string]bool{}
	note := func(key domain.ConfigKey) {
		for _, name := range append([]string{key.Name}, key.Candidates...) {
			keys[catalog.ReplaceFrameworkAliases(name)] = true
		}
		if key.Source == domain.KeyDerived && len(e.recipes) == 0 {
			stems[strings.TrimSuffix(strings.TrimSuffix(catalog.ReplaceFrameworkAliases(key.Name), "-mtp"), "-agentic")] = true
		}
	}
	for _, p := range e.points {
		note(p.Key)
	}
	for _, eval := range e.evals {
		note(eval.Key)
	}
	allKeys, allStems := slices.Collect(maps.Keys(keys)), slices.Collect(maps.Keys(stems))
	for _, key := range e.run.Changelog.ConfigKeys() {
		spelled := catalog.ReplaceFrameworkAliases(key)
		switch {
		case slices.ContainsFunc(allKeys, recipe.NewPattern(spelled).Matches):
		case slices.ContainsFunc(allStems, func(stem string) bool { return strings.HasPrefix(spelled, stem) }):
			unsure = append(unsure, key)
		default:
			unmatched = append(unmatched, key)
		}
	}
	return unmatched, unsure
}
