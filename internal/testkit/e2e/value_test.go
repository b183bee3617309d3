package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// A value is a piece of a JSON reply.
type value struct {
	t    *testing.T
	path string
	data any
}

// at follows keys and indexes, separated by spaces.
func (v value) at(path string) value {
	v.t.Helper()
	for step := range strings.FieldsSeq(path) {
		found := false
		switch data := v.data.(type) {
		case map[string]any:
			v.data, found = data[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(data) {
				v.data, found = data[i], true
			}
		}
		if v.path += " " + step; !found {
			v.t.Fatalf("there is no %s", v.path)
		}
	}
	return v
}

func (v value) items() []value {
	v.t.Helper()
	list, isList := v.data.([]any)
	if !isList {
		v.t.Fatalf("%s is %v, want a list", v.path, v.data)
	}
	items := make([]value, len(list))
	for i := range list {
		items[i] = v.at(strconv.Itoa(i))
	}
	return items
}

// each returns what lies at path in every item.
func (v value) each(path string) value {
	v.t.Helper()
	column := []any{}
	for _, item := range v.items() {
		column = append(column, item.at(path).data)
	}
	return value{v.t, v.path + " * " + path, column}
}

func (v value) text() string { return fmt.Sprint(v.data) }

// are demands a list of exactly these items, in the sense of is.
func (v value) are(want ...any) { v.t.Helper(); v.is(append([]any{}, want...)) }

// is demands equality, except that objects may have more fields than want names.
func (v value) is(want any) {
	v.t.Helper()
	var wanted any
	encoded, _ := json.Marshal(want)
	_ = json.Unmarshal(encoded, &wanted)
	if diff := cmp.Diff(wanted, trimmed(v.data, wanted), cmpopts.EquateApprox(1e-9, 0)); diff != "" {
		v.t.Errorf("%s (-want +got):\n%s", v.path, diff)
	}
}

func trimmed(got, want any) any {
	gotObject, _ := got.(map[string]any)
	gotList, _ := got.([]any)
	if wantObject, isObject := want.(map[string]any); isObject && gotObject != nil {
		kept := J{}
		for key := range wantObject {
			if field, found := gotObject[key]; found {
				kept[key] = trimmed(field, wantObject[key])
			}
		}
		return kept
	}
	if wantList, _ := want.([]any); gotList != nil && len(gotList) == len(wantList) {
		kept := make([]any, len(gotList))
		for i := range kept {
			kept[i] = trimmed(gotList[i], wantList[i])
		}
		return kept
	}
	return got
}

func (v value) near(want, tolerance float64) {
	v.t.Helper()
	if got, isNumber := v.data.(float64); !isNumber || math.Abs(got-want) > tolerance {
		v.t.Errorf("%s is %v, want %v ± %v", v.path, v.data, want, tolerance)
	}
}

func (v value) count(want int) {
	v.t.Helper()
	if got := len(v.items()); got != want {
		v.t.Errorf("%s has %d items, want %d", v.path, got, want)
	}
}

func (v value) lacks(keys ...string) {
	v.t.Helper()
	for _, key := range keys {
		if field, found := v.data.(map[string]any)[key]; found {
			v.t.Errorf("%s has %s = %v, want it absent", v.path, key, field)
		}
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
