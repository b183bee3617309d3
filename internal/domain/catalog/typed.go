package catalog

import (
	"slices"
	"strings"
)

// ModelKeys returns the keys that a typed name stands for: "glm5" is one key, "GLM-5" the display name
// of two, and a checkpoint names its model. An unknown name stands for itself, as in held rows.
func (c *Catalog) ModelKeys(name string) []string {
	if name = strings.TrimSpace(name); name == "" {
		return nil
	}
	key, known := c.Model(name, "")
	if known {
		return []string{key}
	}
	if keys := c.Select(name); keys != nil {
		return keys
	}
	for _, m := range c.Models {
		if slices.ContainsFunc(m.Checkpoints, func(checkpoint string) bool { return strings.EqualFold(checkpoint, name) }) {
			return []string{m.Key}
		}
	}
	return []string{key}
}

// plain spells a name as keys are.
func plain(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
