package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
)

// An Addition is an operator's new entry, or a new name or aliases for a known one.
type Addition struct {
	Kind    string // domain.ModelName or domain.HardwareName
	Key     string
	Name    string // empty keeps the known name, or else uses the key
	Aliases []string
	Chip    ChipFacts
}

// With returns the catalog extended by additions, applied in order.
func (c *Catalog) With(additions ...Addition) *Catalog {
	if len(additions) == 0 {
		return c
	}
	models, hardware := slices.Clone(c.Models), slices.Clone(c.Hardware)
	for _, a := range additions {
		if a.Kind == domain.ModelName {
			models = a.applyTo(models)
		} else {
			hardware = a.applyTo(hardware)
		}
	}
	return index(models, hardware)
}

func (a Addition) applyTo(entries []Entry) []Entry {
	i := slices.IndexFunc(entries, func(e Entry) bool { return e.Key == a.Key })
	if i < 0 {
		i, entries = len(entries), append(entries, Entry{Key: a.Key, Name: a.Key})
	}
	entry := &entries[i]
	if a.Name != "" && a.Name != entry.Name && entry.Name != entry.Key {
		entry.Names = append(slices.Clone(entry.Names), entry.Name) // Links with the old name keep working.
	}
	entry.Name = cmp.Or(a.Name, entry.Name)
	a.Chip.applyTo(entry)
	for _, alias := range a.Aliases {
		if !slices.Contains(entry.Aliases, alias) {
			entry.Aliases = append(slices.Clone(entry.Aliases), alias)
		}
	}
	return entries
}

var keyPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)

// Validate refuses a malformed addition.
func (a Addition) Validate() error {
	switch {
	case a.Kind != domain.ModelName && a.Kind != domain.HardwareName:
		return domain.Invalidf("cannot add a %q: expected model or hardware", a.Kind)
	case !keyPattern.MatchString(a.Key):
		return domain.Invalidf("%q is not a key: use up to 64 lower-case letters, digits, dots, hyphens and underscores, and give other spellings as aliases", a.Key)
	case slices.ContainsFunc(a.Aliases, func(alias string) bool { return alias == "" || alias != strings.TrimSpace(alias) }):
		return domain.Invalidf("an alias cannot be empty, or begin or end with a space")
	}
	return a.Chip.validate(a.Kind)
}

// Check also refuses an addition that would move results which are listed under another key now.
func (c *Catalog) Check(a Addition) error {
	for _, name := range append([]string{a.Key}, a.Aliases...) {
		key, known := c.HardwareOf(name)
		if a.Kind == domain.ModelName {
			key, known = c.listedModel("", name)
		}
		if known && key != a.Key {
			return domain.Invalidf("%q already stands for %s %s", name, a.Kind, key)
		}
	}
	return a.Validate()
}

// ClaimsACopy reports whether an addition names a checkpoint that passes for a copy of a known model.
func (c *Catalog) ClaimsACopy(a Addition) bool {
	return a.Kind == domain.ModelName && slices.ContainsFunc(append([]string{a.Key}, a.Aliases...), func(name string) bool {
		_, listed := c.listedModel("", name)
		return !listed && c.families[checkpointFamily(name)] != ""
	})
}
