package recipe

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inferencex/ixw/internal/limits"
)

// A Spelling gives the name that a key stands for. depth is 0 for the keys at the top.
type Spelling func(key string, depth int) string

// UnmarshalYAML reads a file of the producer's repository as its Python does, where a repeated
// key replaces the earlier one. Numbers and booleans may be quoted. Errors take one line.
func UnmarshalYAML(data []byte, into any, spell Spelling) (err error) {
	defer func() { // The file may come from anyone's branch, and must not end the process.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("invalid YAML: %v", cause)
		}
	}()
	root, err := parseYAML(data)
	if err != nil || root == nil {
		return err
	}
	if root, err = (&expander{spell: spell}).expand(root, 0, 0); err != nil {
		return err
	}
	return invalidYAML(root.Decode(into))
}

// parseYAML returns a file's one document, or nil.
func parseYAML(data []byte) (root *yaml.Node, err error) {
	if err := limits.YAMLFile.Check(len(data)); err != nil {
		return nil, err
	}
	// The parser needs some 200 bytes for each value, and nearly every value ends in one of these.
	if err := limits.YAMLValues.Check(bytes.Count(data, []byte(",")) + bytes.Count(data, []byte("\n"))); err != nil {
		return nil, err
	}
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil && strings.Contains(err.Error(), "exceeded max depth"):
			return nil, limits.YAMLDepth.Err()
		case err != nil:
			return nil, invalidYAML(err)
		case len(document.Content) == 0 || document.Content[0].Tag == "!!null":
		case root != nil:
			return nil, fmt.Errorf("invalid YAML: line %d: expected one document, found a second", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

var wrongType = regexp.MustCompile(`(?s)cannot unmarshal !!(.*) into (\[\]|int|float|bool|string)?\S*$`)

var expectedTypes = map[string]string{"[]": "a list", "int": "a whole number", "float": "a number", "bool": "true or false", "string": "text", "": "a mapping"}

func invalidYAML(err error) error {
	if err == nil {
		return nil
	}
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	if wrong, found := errors.AsType[*yaml.TypeError](err); found {
		text = wrong.Errors[0]
		if match := wrongType.FindStringSubmatch(text); match != nil {
			text = strings.TrimSuffix(text, match[0]) + "expected " + expectedTypes[match[2]] + ", found " + match[1]
		}
	}
	return fmt.Errorf("invalid YAML: %.300s", strings.Join(strings.Fields(text), " "))
}

// An expander copies a document with its aliases and merges written out, within the limits.
type expander struct {
	spell  Spelling
	values int
}

// expand counts in level all that lies above a node, so that an alias of its own parent ends. depth counts the keys.
func (x *expander) expand(node *yaml.Node, level, depth int) (_ *yaml.Node, err error) {
	x.values++
	if err := errors.Join(limits.YAMLValues.Check(x.values), limits.YAMLDepth.Check(level)); err != nil {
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
		tidy(node)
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
			set(&yaml.Node{Kind: key.Kind, Line: key.Line, Tag: "!!str", Value: x.spell(strings.TrimSpace(key.Value), depth)}, value, true)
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
