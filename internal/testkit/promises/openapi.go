package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A description is the part of an OpenAPI document that clients rely on.
type description struct {
	Paths      map[string]map[string]*operation
	Components struct{ Schemas map[string]*schema }
}

type operation struct {
	Parameters  []parameter
	RequestBody body
	Responses   map[string]*body
}

type parameter struct {
	Name, In string
	Required bool
	Schema   *schema
}

type body struct {
	Required bool
	Content  map[string]*struct{ Schema *schema }
}

type schema struct {
	Ref                  string `json:"$ref"`
	Type                 any    // a name, or a list of them
	Enum                 []any
	Minimum, Maximum     *float64
	Required             []string
	Properties           map[string]*schema
	AdditionalProperties json.RawMessage // a schema, or a boolean
	Items                *schema
	OneOf, AnyOf         []*schema
}

// A comparison holds one description against the released one.
type comparison struct {
	released, present description
	// open has the named schemas that are being compared, since some contain themselves.
	open   map[string]bool
	breaks []string
}

func routeBreaks(released, present []byte) ([]string, error) {
	c := &comparison{open: map[string]bool{}}
	err := errors.Join(json.Unmarshal(released, &c.released), json.Unmarshal(present, &c.present))
	if err != nil {
		return nil, err
	}
	for route, methods := range c.released.Paths {
		for method, was := range methods {
			c.operation(strings.ToUpper(method)+" "+route, was, c.present.Paths[route][method])
		}
	}
	slices.Sort(c.breaks)
	return c.breaks, nil
}

func (c *comparison) broke(place, format string, args ...any) {
	c.breaks = append(c.breaks, place+": "+fmt.Sprintf(format, args...))
}

func (c *comparison) operation(place string, was, is *operation) {
	if is == nil {
		c.broke(place, "removed")
		return
	}
	for _, old := range was.Parameters {
		if now := is.parameter(old); now == nil {
			c.broke(place+" "+old.Name, "removed")
		} else {
			c.schema(place+" "+old.Name, old.Schema, now.Schema, c.acceptsAsMuch)
		}
	}
	for _, now := range is.Parameters {
		if old := was.parameter(now); now.Required && (old == nil || !old.Required) {
			c.broke(place+" "+now.Name, "newly required")
		}
	}
	if is.RequestBody.Required && !was.RequestBody.Required {
		c.broke(place+" body", "newly required")
	}
	c.body(place+" body", &was.RequestBody, &is.RequestBody, c.acceptsAsMuch)
	for status, old := range was.Responses {
		c.body(place+" "+status, old, is.Responses[status], c.givesAsMuch)
	}
}

func (o *operation) parameter(like parameter) *parameter {
	for _, p := range o.Parameters {
		if p.Name == like.Name && p.In == like.In {
			return &p
		}
	}
	return nil
}

// A rule compares two schemas, apart from those inside them.
type rule func(place string, was, is *schema)

func (c *comparison) body(place string, was, is *body, holds rule) {
	if is == nil {
		c.broke(place, "removed")
		return
	}
	for mediaType, old := range was.Content {
		if now := is.Content[mediaType]; now == nil {
			c.broke(place, "lacks %s", mediaType)
		} else {
			c.schema(place, old.Schema, now.Schema, holds)
		}
	}
}

func (c *comparison) schema(place string, was, is *schema, holds rule) {
	if was == nil || c.open[was.Ref] {
		return
	}
	if name := was.Ref; name != "" {
		c.open[name] = true
		defer delete(c.open, name)
	}
	was, is = c.released.resolve(was), c.present.resolve(is)
	if is == nil {
		c.broke(place, "removed")
		return
	}
	holds(place, was, is)
	for name, old := range was.Properties {
		c.schema(place+" "+name, old, is.Properties[name], holds)
	}
	c.schema(place+"[]", was.Items, is.Items, holds)
	c.schema(place+" *", was.values(), is.values(), holds)
	choices := is.choices()
	for i, old := range was.choices() {
		var now *schema
		if i < len(choices) {
			now = choices[i]
		}
		c.schema(fmt.Sprintf("%s (form %d)", place, i+1), old, now, holds)
	}
}

// acceptsAsMuch is the rule for requests.
func (c *comparison) acceptsAsMuch(place string, was, is *schema) {
	if is.Type != nil && !containsAll(is.types(), was.types()) {
		c.broke(place, "took %v and takes %v", was.Type, is.Type)
	}
	if is.Enum != nil && (was.Enum == nil || !containsAll(is.Enum, was.Enum)) {
		c.broke(place, "takes only %v", is.Enum)
	}
	if is.Minimum != nil && (was.Minimum == nil || *is.Minimum > *was.Minimum) {
		c.broke(place, "takes nothing below %v", *is.Minimum)
	}
	if is.Maximum != nil && (was.Maximum == nil || *is.Maximum < *was.Maximum) {
		c.broke(place, "takes nothing above %v", *is.Maximum)
	}
	for _, name := range is.Required {
		if !slices.Contains(was.Required, name) {
			c.broke(place+" "+name, "newly required")
		}
	}
}

// givesAsMuch is the rule for responses. They may gain fields, and values of an enum.
func (c *comparison) givesAsMuch(place string, was, is *schema) {
	if was.Type != nil && (is.Type == nil || !containsAll(was.types(), is.types())) {
		c.broke(place, "was %v and is %v", was.Type, is.Type)
	}
	for name := range is.Properties {
		if slices.Contains(was.Required, name) && !slices.Contains(is.Required, name) {
			c.broke(place+" "+name, "may be absent")
		}
	}
}

func (d description) resolve(s *schema) *schema {
	if s != nil && s.Ref != "" {
		return d.Components.Schemas[path.Base(s.Ref)]
	}
	return s
}

func (s *schema) types() []any {
	if list, isList := s.Type.([]any); isList {
		return list
	}
	return []any{s.Type}
}

func (s *schema) choices() []*schema { return slices.Concat(s.OneOf, s.AnyOf) }

// values returns the schema of a map's values, or nil.
func (s *schema) values() (values *schema) {
	if json.Unmarshal(s.AdditionalProperties, &values) != nil {
		return nil
	}
	return values
}

func containsAll(all, some []any) bool {
	return !slices.ContainsFunc(some, func(item any) bool { return !slices.Contains(all, item) })
}
