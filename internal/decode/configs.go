package decode

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/inferencex/ixw/internal/decode/recipe"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// IsConfigFile reports whether a file in a run folder's configs is a master file or holds thresholds.
func IsConfigFile(name string) bool {
	stem, ext := strings.TrimSuffix(name, path.Ext(name)), path.Ext(name)
	isYAML := ext == ".yaml" || ext == ".yml"
	return isYAML && stem != "runners" && stem != "perf-changelog" || name == "thresholds.json"
}

// IsThresholdsFile tells such a config file from a master file.
func IsThresholdsFile(name string) bool { return strings.HasPrefix(path.Base(name), "thresholds.") }

func (a *Artifact) readConfig(name string, data []byte) error {
	if !IsThresholdsFile(name) {
		recipes, err := parseMaster(data)
		if slices.ContainsFunc(recipes, func(r recipe.Recipe) bool { return !storable(r.Key) }) {
			return fmt.Errorf("a config key is not plain text of at most %d bytes", limits.Text.Max)
		}
		a.Recipes = append(a.Recipes, recipes...)
		return err
	}
	var file struct {
		domain.Thresholds `yaml:",inline"`
		Others            map[string]any `yaml:",inline"`
	}
	lowerCase := recipe.Dialect{Spell: func(key string, _ int) string { return strings.ToLower(key) }}
	if err := recipe.UnmarshalYAML(data, &file, lowerCase); err != nil { // JSON is YAML too
		return err
	}
	t := file.Thresholds
	if len(t.Default)+len(t.Models) == 0 && len(file.Others) > 0 {
		return fmt.Errorf("expected default or models at the top, found %.60q", slices.Sorted(maps.Keys(file.Others))[0])
	}
	scopes := map[string]map[string]float64{"default": t.Default}
	maps.Copy(scopes, t.Models)
	for _, scope := range slices.Sorted(maps.Keys(scopes)) {
		for _, task := range slices.Sorted(maps.Keys(scopes[scope])) {
			if value := scopes[scope][task]; !finite(value) || value < 0 || value > 1 || !storable(scope+task) {
				return fmt.Errorf("the threshold of %.60q for %.60q is %v, expected 0 to 1", scope, task, value)
			}
		}
	}
	a.Thresholds = a.Thresholds.Updated(&t)
	return nil
}

// masters spares parsing the same large files for each run and each time that it is derived.
var masters, _ = lru.New[[sha256.Size]byte, []recipe.Recipe](8) // Only a size below 1 is an error.

func parseMaster(data []byte) ([]recipe.Recipe, error) {
	hash := sha256.Sum256(data)
	if recipes, found := masters.Get(hash); found {
		return recipes, nil
	}
	recipes, err := recipe.ParseMaster(data)
	if err == nil {
		masters.Add(hash, recipes)
	}
	return recipes, err
}

func storable(text string) bool {
	return limits.Text.Check(len(text)) == nil && !strings.ContainsRune(text, 0) && strings.ToValidUTF8(text, "") == text
}
