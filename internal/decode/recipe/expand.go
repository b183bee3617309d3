package recipe

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inferencex/ixw/internal/domain/limits"
)

// An expander copies a document with its aliases and merges written out, within the limits.
type expander struct {
	Dialect
	values int
}

// expand counts in level all that lies above a node, so that an alias of its own parent ends. depth counts the keys.
func (x *expander) expand(node *yaml.Node, level, depth int) (_ *yaml.Node, err error) {
	x.values++
	if err := cmp.Or(limits.YAMLValues.Check(x.values), limits.YAMLDepth.Check(level)); err != nil {
		return nil, err
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch node.Kind {
	case yaml.MappingNode:
		return x.expandMapping(node, level, depth)
	case yaml.SequenceNode:
		list := &yaml.Node{Kind: node.Kind, Line: node.Line, Content: make([]*yaml.Node, len(node.Content))}
		for i := 0; i < len(node.Content) && err == nil; i++ {
			list.Content[i], err = x.expand(node.Content[i], level+1, depth)
		}
		return list, err
	default:
		if tidy(node); x.WholeNumbers && node.ShortTag() == "!!float" && !strings.HasSuffix(node.Value, ".0") {
			node.Tag = "!!str"
		}
		return node, nil
	}
}

var typedText = regexp.MustCompile(`^(?i:-?(0|[1-9]\d*)(\.\d+)?|true|false)$`)

// tidy lets quoted text pass for the number or boolean that it spells. A field of text gets the text all the same.
func tidy(scalar *yaml.Node) {
	if scalar.Style == 0 {
		return
	}
	if scalar.Value = strings.TrimSpace(scalar.Value); len(scalar.Value) < 32 && typedText.MatchString(scalar.Value) {
		scalar.Style, scalar.Tag = 0, ""
	}
}

func (x *expander) expandMapping(node *yaml.Node, level, depth int) (*yaml.Node, error) {
	mapping, places := &yaml.Node{Kind: node.Kind, Line: node.Line}, map[string]int{}
	set := func(key, value *yaml.Node, replace bool) {
		if i, repeated := places[key.Value]; !repeated {
			places[key.Value], mapping.Content = len(mapping.Content), append(mapping.Content, key, value)
		} else if replace {
			mapping.Content[i+1] = value
		}
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, isMerge := node.Content[i], node.Content[i].Tag == "!!merge"
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if key.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("invalid YAML: line %d: expected a name as the key", key.Line)
		}
		if err := limits.Text.Check(len(key.Value)); err != nil {
			return nil, fmt.Errorf("line %d: the key is %w", key.Line, err)
		}
		if !isMerge {
			value, err := x.expand(node.Content[i+1], level+1, depth+1)
			if err != nil {
				return nil, err
			}
			set(&yaml.Node{Kind: key.Kind, Line: key.Line, Tag: "!!str", Value: x.Spell(strings.TrimSpace(key.Value), depth)}, value, true)
			continue
		}
		merged, err := x.merged(node.Content[i+1], level+1, depth)
		if err != nil {
			return nil, err
		}
		for j := 0; j < len(merged); j += 2 {
			set(merged[j], merged[j+1], false)
		}
	}
	// A key without a value is a missing one, and not a 0.
	content := mapping.Content
	mapping.Content = content[:0]
	for pair := range slices.Chunk(content, 2) {
		if pair[1].Tag != "!!null" {
			mapping.Content = append(mapping.Content, pair...)
		}
	}
	return mapping, limits.YAMLKeys.Check(len(places))
}

// merged returns the keys and values, in turn, of what follows "<<".
func (x *expander) merged(node *yaml.Node, level, depth int) (content []*yaml.Node, err error) {
	if node, err = x.expand(node, level, depth); err != nil {
		return nil, err
	}
	sources := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		sources = node.Content
	}
	for _, source := range sources {
		if source.Kind != yaml.MappingNode {
			return nil, fmt.Errorf("invalid YAML: line %d: only mappings can be merged", source.Line)
		}
		content = append(content, source.Content...)
	}
	return content, nil
}
