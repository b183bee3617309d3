package catalog

import (
	"slices"
	"strings"
)

type frameworkAlias struct {
	Alias  string `yaml:"alias"`
	Key    string `yaml:"key"`
	Disagg bool   `yaml:"disagg"`
}

// Framework returns the key of a framework name, and whether that spelling
// means disaggregated serving whatever the result says.
func Framework(name string) (key string, alwaysDisagg bool) {
	name = plain(name)
	for _, f := range builtin().FrameworkAliases {
		if f.Alias == name {
			return f.Key, f.Disagg
		}
	}
	return name, false
}

// ListsFramework reports whether a framework key is a known one.
func ListsFramework(key string) bool { return slices.Contains(builtin().Frameworks, key) }

// DisaggByDefault reports whether a framework is disaggregated when a result does not say.
func DisaggByDefault(key string) bool {
	return strings.HasPrefix(key, "dynamo-") || strings.HasPrefix(key, "mori-")
}

// FrameworkInKeys returns the producer's spelling of a framework in config keys.
func FrameworkInKeys(key string) string {
	for _, f := range builtin().FrameworkAliases {
		if f.Key == key && f.Disagg {
			return f.Alias
		}
	}
	return key
}

// ReplaceFrameworkAliases replaces aliases inside a longer name, such as a config key.
func ReplaceFrameworkAliases(name string) string {
	for _, f := range builtin().FrameworkAliases { // listed longest first
		name = strings.ReplaceAll(name, f.Alias, f.Key)
	}
	return name
}

// Precision returns the key of a precision, and whether it is a listed one.
func Precision(name string) (string, bool) {
	name = plain(name)
	if key, found := builtin().Precisions[name]; found {
		return key, true
	}
	return name, false
}
