// Package query turns what a reader typed into a selection of the store. Presenters only map their syntax onto a Filter.
// The parameters of results are the table in results.go, and those of runs the table in runs.go.
package query

import (
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
)

// A Filter holds values as they were typed, by the name of their parameter.
// A match meets every parameter, through any one of its values. So a parameter with no values matches nothing.
type Filter map[string][]string

// Get returns a parameter's first value, trimmed, or "".
func (f Filter) Get(name string) string { return strings.TrimSpace(url.Values(f).Get(name)) }

// A List is something that can be filtered. Lists combine with |.
type List int

// The lists.
const (
	Points List = 1 << iota
	Evals
	Flags
	History
	Frontiers
	Runners
	Runs
	Alerts
	Recipes
)

// A Parameter is one way to narrow a list. REST's description and the command line's flags are made from it.
type Parameter struct {
	Name, Doc string
	Choices   []string // the values that it takes, if they are few
	Number    bool     // it takes a whole number from 1
	Hint      string   // stands for the value in the command line's help
	Lists     List     // those that offer it
}

// A rule is a parameter, with how its values narrow a selection S.
type rule[S any] struct {
	Parameter
	narrow func(sel *S, names *catalog.Catalog, texts []string) error
}

// Parameters returns those that any of the lists offers.
func (l List) Parameters() []Parameter {
	return slices.Concat(offered(resultRules, l), offered(runRules, l), offered(alertRules, l), offered(recipeRules, l))
}

func offered[S any](rules []rule[S], l List) (parameters []Parameter) {
	for _, r := range rules {
		if r.Lists&l != 0 {
			parameters = append(parameters, r.Parameter)
		}
	}
	return parameters
}

// A Fault is the domain.ErrInvalid of one parameter's value.
type Fault struct{ Parameter, Message string }

func (f *Fault) Error() string { return f.Parameter + ": " + f.Message }
func (f *Fault) Unwrap() error { return domain.ErrInvalid }

// Parse picks a list's filter out of an address or a command line, where an empty value is an absent one.
// It needs no database, so a bad value shows before one is opened.
func Parse(l List, values url.Values) (Filter, error) {
	f := Filter{}
	for _, p := range l.Parameters() {
		text := values.Get(p.Name)
		if text == "" {
			continue
		}
		if err := p.check(text); err != nil {
			return nil, &Fault{Parameter: p.Name, Message: err.Error()}
		}
		f[p.Name] = []string{text}
	}
	if l == Alerts {
		return f, apply(alertRules, f, catalog.Builtin(), &store.AlertSelection{})
	}
	if l == Recipes {
		return f, apply(recipeRules, f, catalog.Builtin(), &RecipeSelection{})
	}
	if l == Runs {
		_, err := f.Runs()
		return f, err
	}
	return f, apply(resultRules, f, catalog.Builtin(), &store.Selection{})
}

func (p Parameter) check(text string) error {
	if p.Choices != nil && !slices.Contains(p.Choices, plain(text)) {
		return fmt.Errorf("expected one of %s, got %.200q", strings.Join(p.Choices, ", "), text)
	}
	if n, _ := parseNumber(text); p.Number && n < 1 {
		return fmt.Errorf("expected a whole number from 1 to %d, got %.200q", math.MaxInt32, text)
	}
	return nil
}

// CheckAccepted refuses what would otherwise be dropped in silence: a mistyped filter must not come back as an unfiltered list.
func CheckAccepted(values url.Values, accepted []string) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text := values.Get(name)
		switch {
		case !slices.Contains(accepted, name):
			return domain.Invalidf("unknown parameter %q: this route accepts [%s]", name, strings.Join(accepted, ", "))
		case len(values[name]) > 1:
			return &Fault{Parameter: name, Message: "expected one value"}
		case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
			return &Fault{Parameter: name, Message: "expected UTF-8 text with no NUL character"}
		}
	}
	return nil
}

func apply[S any](rules []rule[S], f Filter, names *catalog.Catalog, sel *S) error {
	applied := 0
	for _, r := range rules {
		texts, given := f[r.Name]
		if !given {
			continue
		}
		applied++
		if err := r.narrow(sel, names, texts); err != nil {
			return &Fault{Parameter: r.Name, Message: err.Error()}
		}
	}
	if applied < len(f) {
		return fmt.Errorf("one of the filters %q has no rule", slices.Sorted(maps.Keys(f)))
	}
	return nil
}

// set makes the rule that parses each value into a field of the selection.
func set[S, T any](field func(*S) *[]T, parse func(string) (T, error)) func(*S, *catalog.Catalog, []string) error {
	return func(sel *S, _ *catalog.Catalog, texts []string) (err error) {
		*field(sel), err = parseEach(texts, parse)
		return err
	}
}

// setOne is set for a parameter that takes a single value.
func setOne[S, T any](field func(*S) *T, parse func(string) (T, error)) func(*S, *catalog.Catalog, []string) error {
	return func(sel *S, _ *catalog.Catalog, texts []string) (err error) {
		if len(texts) != 1 {
			return domain.Invalidf("expected one value")
		}
		*field(sel), err = parse(texts[0])
		return err
	}
}

// parseEach never returns nil, which a selection takes for no filter.
func parseEach[T any](texts []string, parse func(string) (T, error)) (values []T, err error) {
	values = make([]T, len(texts))
	for i, text := range texts {
		if values[i], err = parse(text); err != nil {
			return nil, err
		}
	}
	return values, nil
}

var trueOrFalse = []string{"true", "false"}

func plain(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

func parseText(text string) (string, error) { return strings.TrimSpace(text), nil }

func parseWord[T ~string](text string) (T, error) { return T(plain(text)), nil } //nolint:unparam // All parsers have this form.

func parseBool(text string) (bool, error) { return strconv.ParseBool(plain(text)) }

func parseNumber(text string) (int, error) {
	n, err := strconv.ParseInt(plain(text), 10, 32)
	if err != nil {
		return 0, fmt.Errorf("expected a whole number, got %.200q", text)
	}
	return int(n), nil
}

func parseRunID(text string) (int64, error) {
	id, _, err := domain.ParseRunReference(text)
	return id, err
}

// parseLimitDay also takes a time with its zone, which stands for its UTC day.
func parseLimitDay(text string) (time.Time, error) {
	if moment, err := domain.ParseMoment(text); err == nil {
		return moment.Truncate(24 * time.Hour), nil
	}
	return domain.ParseDay(text)
}

// Day reads a parameter that is a day, or the zero time if it is empty.
func Day(parameter, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	day, err := domain.ParseDay(text)
	if err != nil {
		return day, &Fault{Parameter: parameter, Message: err.Error()}
	}
	return day, nil
}
