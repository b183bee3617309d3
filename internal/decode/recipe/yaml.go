package recipe

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inferencex/ixw/internal/domain/limits"
)

// A Dialect is how one kind of file is written.
type Dialect struct {
	// Spell gives the name that a key stands for. depth is 0 for the keys at the top.
	Spell func(key string, depth int) string
	// WholeNumbers refuses a fraction in a field for a number, which the library would cut off.
	WholeNumbers bool
}

// UnmarshalYAML reads a file of the producer's repository as its Python does, where a repeated
// key replaces the earlier one. Numbers and booleans may be quoted. Errors take one line.
func UnmarshalYAML(data []byte, into any, dialect Dialect) (err error) {
	defer func() { // The file may come from anyone's branch, and must not end the process.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("invalid YAML: %v", cause)
		}
	}()
	root, err := parseYAML(data)
	if err != nil || root == nil {
		return err
	}
	if root, err = (&expander{Dialect: dialect}).expand(root, 0, 0); err != nil {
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
	text = strings.Replace(text, "cannot start any token", "cannot start any token, such as a tab", 1)
	if wrong, found := errors.AsType[*yaml.TypeError](err); found {
		text = wrong.Errors[0]
		if match := wrongType.FindStringSubmatch(text); match != nil {
			text = strings.TrimSuffix(text, match[0]) + "expected " + expectedTypes[match[2]] + ", found " + match[1]
		}
	}
	return fmt.Errorf("invalid YAML: %.300s", strings.Join(strings.Fields(text), " "))
}
