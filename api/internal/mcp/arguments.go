package mcp

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/store"
)

// A parameter is an argument that a tool takes. Its Kind is a type of JSON Schema, and "string" if empty.
type parameter struct {
	Name, Kind, Doc string
	Choices         []string
}

var (
	runParameter     = parameter{Name: "run", Doc: "A GitHub Actions run id, or the run's URL"}
	dateParameter    = parameter{Name: "date", Doc: "As published at the end of this day, as YYYY-MM-DD. Default: now"}
	metricsParameter = parameter{Name: "metrics", Doc: "The metrics to show for each point, with commas between, such as p99_ttft,avg_power_w. Default: throughput and the median latencies"}
	pageParameters   = []parameter{
		{Name: "limit", Kind: "integer", Doc: "From 1 to 100. Default: 10"},
		{Name: "cursor", Doc: "The next_cursor of the answer before"},
	}
)

func (p parameter) schema() object {
	return object{"type", cmp.Or(p.Kind, "string"), "description", p.Doc, "enum", p.Choices}
}

func (t *tool) parameters() (all []parameter) {
	for _, filter := range t.filters.Parameters() {
		p := parameter{Name: filter.Name, Doc: filter.Doc, Choices: filter.Choices}
		if filter.Number {
			p.Kind = "integer"
		} else if slices.Contains(filter.Choices, "true") {
			p.Kind, p.Choices = "boolean", nil
		}
		all = append(all, p)
	}
	all = append(all, t.own...)
	if len(t.parts) > 1 {
		all = append(all, parameter{Name: "part", Choices: t.parts, Doc: "Give all the room to this list"})
	}
	if len(t.parts) > 0 {
		all = append(all, parameter{Name: "offset", Kind: "integer", Doc: "Skip so many items of the list"})
	}
	return all
}

// read turns arguments into the text that an address would have. So a run id may be a number, and a number may be text.
func (t *tool) read(arguments json.RawMessage) (url.Values, error) {
	var given map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return nil, domain.Invalidf("the arguments must be a JSON object")
	}
	var accepted []string
	for _, p := range t.parameters() {
		accepted = append(accepted, p.Name)
	}
	values := url.Values{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(accepted, name) {
			return nil, domain.Invalidf("%s has no argument %.100q: it takes %s", t.name, name, strings.Join(accepted, ", "))
		}
		text := string(given[name])
		var names []string
		switch {
		case text == "null":
			continue
		case json.Unmarshal(given[name], &text) == nil:
		case text[0] != '[':
		case (name == "metrics" || name == "names") && json.Unmarshal(given[name], &names) == nil:
			text = strings.Join(names, ",")
		default:
			return nil, domain.Invalidf("%s: expected one value, got a list", name)
		}
		values.Set(name, text)
	}
	for _, name := range t.required {
		if strings.TrimSpace(values.Get(name)) == "" {
			return nil, domain.Invalidf("the argument %s is missing", name)
		}
	}
	return values, query.CheckAccepted(values, accepted)
}

// number reads a whole number. An absent one is 0.
func (c call) number(name string, least, most int) (int, error) {
	text := strings.TrimSpace(c.Get(name))
	if text == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, domain.Invalidf("%s: expected a whole number from %d to %d, got %.100q", name, least, most, text)
	}
	return n, nil
}

// page reads pageParameters.
func (c call) page() (store.Page, error) {
	limit, err := c.number("limit", 1, 100)
	return store.Page{Limit: cmp.Or(limit, 10), Cursor: c.Get("cursor")}, err
}

// A paging is the one list that a caller wants of an answer, if any, and where in it to begin.
type paging struct {
	parts  []string
	part   string
	offset int
}

func (c call) readPaging(parts []string) (p paging, err error) {
	p = paging{parts: parts, part: c.Get("part")}
	if len(parts) == 1 {
		p.part = parts[0]
	}
	p.offset, err = c.number("offset", 0, 1_000_000)
	if err == nil && (p.part != "" || p.offset > 0) && !slices.Contains(parts, p.part) {
		err = domain.Invalidf("part: expected one of %s, got %.100q", strings.Join(parts, ", "), p.part)
	}
	return p, err
}
