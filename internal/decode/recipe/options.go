package recipe

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/redact"
)

// others are the fields that play no part in finding a config key.
type others = map[string]yaml.Node

// mostOptions is several times what any recipe has. Aliases could repeat a list without end.
const mostOptions = 100

// longestValue is in bytes, of which fewer are kept.
const longestValue = 1000

func cut(value string) string { return value[:min(len(value), longestValue)] }

// options returns what the recipe says of a point beyond what the point's row does.
func (c candidate) options() domain.Options {
	all := options{"runner": c.Runner}
	all.addFields("", c.Recipe.Others)
	delete(all, "model")
	delete(all, "disagg")
	all.addFields("", c.entry.Others)
	if c.Prefill != nil {
		all.addFields("prefill.", c.Prefill.Others)
	}
	if c.Decode != nil {
		all.addFields("decode.", c.Decode.Others)
	}
	return domain.OptionsOf(all)
}

type options map[string]string

func (o options) addFields(prefix string, fields others) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		o.add(prefix+name, new(fields[name]))
	}
}

func (o options) add(name string, node *yaml.Node) {
	if len(o) >= mostOptions {
		return
	}
	content := node.Content[:min(len(node.Content), 2*mostOptions)]
	switch node.Kind {
	case yaml.MappingNode:
		for field := range slices.Chunk(content, 2) {
			o.add(name+"."+field[0].Value, field[1])
		}
	case yaml.SequenceNode:
		var items []string
		for _, item := range content {
			if variable, value, isSetting := strings.Cut(cut(item.Value), "="); isSetting {
				o.set(name+"."+variable, value)
			} else {
				items = append(items, cut(item.Value))
			}
		}
		if len(items) > 0 {
			o.set(name, strings.Join(items, ", "))
		}
	default:
		o.set(name, node.Value)
	}
}

func (o options) set(name, value string) {
	o[strings.ReplaceAll(name, "=", "-")] = redact.Setting(name, cut(value))
}
