package guard

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
)

const (
	maxChoices = 1000
	maxText    = 2048
)

// arguments returns a field's arguments, if each fits its type. The validator lets through
// integers beyond 32 bits, NaN, and enum values in another case, which would match nothing.
func (w *walk) arguments(field graphql.CollectedField) (arguments map[string]any, err error) {
	defer func() {
		if unreadable := recover(); unreadable != nil { // How ArgumentMap reports a number that overflows.
			err = fmt.Errorf("%v", unreadable)
		}
	}()
	arguments = field.ArgumentMap(w.op.Variables)
	for _, argument := range field.Definition.Arguments {
		if err := w.value(argument.Name, argument.Type, arguments[argument.Name]); err != nil {
			return nil, err
		}
	}
	return arguments, nil
}

func (w *walk) value(path string, t *ast.Type, value any) error {
	switch {
	case value == nil && t.NonNull:
		return fmt.Errorf("%s: expected a value, not null", path)
	case value == nil:
		return nil
	case t.Elem != nil:
		return w.list(path, t.Elem, graphql.CoerceList(value))
	}
	definition := w.schema.Types[t.NamedType]
	if fields, isObject := value.(map[string]any); isObject && definition.Kind == ast.InputObject {
		for _, f := range definition.Fields {
			if given, present := fields[f.Name]; present || f.DefaultValue == nil {
				if err := w.value(path+"."+f.Name, f.Type, given); err != nil {
					return err
				}
			}
		}
	} else if expected := misfit(definition, value); expected != "" {
		return fmt.Errorf("%s: expected %s, not %.80q", path, expected, fmt.Sprint(value))
	}
	return nil
}

func (w *walk) list(path string, element *ast.Type, items []any) error {
	if len(items) > maxChoices {
		return fmt.Errorf("%s: expected at most %d values, not %d", path, maxChoices, len(items))
	}
	// Each is a step of the walk, and a fragment can repeat a long list.
	w.cost += len(items)
	for _, item := range items {
		if err := w.value(path, element, item); err != nil {
			return err
		}
	}
	return nil
}

// misfit says what a value should have been, or nothing if it fits.
func misfit(definition *ast.Definition, value any) string {
	text := fmt.Sprint(value)
	_, isText := value.(string)
	unless := func(fits bool, expected string) string {
		if fits {
			return ""
		}
		return expected
	}
	switch definition.Name {
	case "Int":
		_, err := strconv.ParseInt(text, 10, 32)
		return unless(err == nil, "a whole number of 32 bits")
	case "Float":
		number, err := strconv.ParseFloat(text, 64)
		size := math.Abs(number)
		return unless(err == nil && (size == 0 || limits.MinMetric <= size && size <= limits.MaxMetric), "0, or a number from 1e-30 to 1e30 in size")
	case "Boolean":
		return unless(value == true || value == false, "true or false")
	case "Date":
		_, err := domain.ParseDay(text)
		return unless(err == nil, "a day as YYYY-MM-DD")
	case "String", "ID":
		return unless(len(text) <= maxText && utf8.ValidString(text) && !strings.ContainsRune(text, 0), fmt.Sprintf("text of at most %d bytes, without NUL", maxText))
	}
	if definition.Kind != ast.Enum {
		return "a " + definition.Name
	}
	var names []string
	for _, choice := range definition.EnumValues {
		names = append(names, choice.Name)
	}
	return unless(isText && definition.EnumValues.ForName(text) != nil, "one of "+strings.Join(names, ", "))
}
