package decode

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	// maxText keeps a row's names within what one Postgres index entry holds.
	maxText = 512
	// maxCount is far above any real length, concurrency or GPU count, and fits an integer column.
	maxCount = 100_000_000
)

// fields reads loosely typed values from one JSON object. It remembers the
// first failure, so that a decoder can read straight through and check once.
type fields struct {
	values map[string]any
	err    error
}

func parseFields(data []byte) (*fields, error) {
	var value any
	if err := parseJSON(data, &value); err != nil {
		return nil, err
	}
	object, isObject := value.(map[string]any)
	if !isObject {
		return nil, fmt.Errorf("expected a JSON object, found %s", show(value))
	}
	return &fields{values: object}, nil
}

func (f *fields) failf(format string, args ...any) {
	if f.err == nil {
		f.err = fmt.Errorf(format, args...)
	}
}

// show quotes a value briefly for an error message.
func show(value any) string {
	encoded, _ := json.Marshal(value)
	return fmt.Sprintf("%.60s", encoded)
}

// get follows a path of keys. It treats null and blank text as missing.
func (f *fields) get(path ...string) any {
	var value any = f.values
	for _, key := range path {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	if text, isText := value.(string); isText && strings.TrimSpace(text) == "" {
		return nil
	}
	return value
}

func (f *fields) has(key string) bool { return f.get(key) != nil }

func (f *fields) object(path ...string) map[string]any {
	object, _ := f.get(path...).(map[string]any)
	return object
}

func (f *fields) text(path ...string) string {
	switch value := f.get(path...).(type) {
	case nil:
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case string:
		if len(value) <= maxText {
			return strings.TrimSpace(value)
		}
		f.failf("%s is longer than %d bytes", strings.Join(path, "."), maxText)
	default:
		f.failf("%s is %s, expected text", strings.Join(path, "."), show(value))
	}
	return ""
}

func (f *fields) lower(key string) string { return strings.ToLower(f.text(key)) }

// count reads a whole number that is not negative.
func (f *fields) count(key string, missing int) int {
	value := f.get(key)
	if value == nil {
		return missing
	}
	n, isWhole := asWhole(value, maxCount)
	if !isWhole {
		f.failf("%s is %s, expected a whole number from 0 to %d", key, show(value), maxCount)
	}
	return int(n)
}

// flag reads a boolean, and reports whether the row states one.
func (f *fields) flag(key string) (value, stated bool) {
	raw := f.get(key)
	if raw == nil {
		return false, false
	}
	switch strings.ToLower(strings.TrimSpace(fmt.Sprint(raw))) {
	case "true", "1":
		return true, true
	case "false", "0":
		return false, true
	case "none":
		return false, false
	}
	f.failf("%s is %s, expected true or false", key, show(raw))
	return false, false
}

// asNumber reads a number, or text that spells one. The result may not be finite.
func asNumber(value any) (float64, bool) {
	switch value := value.(type) {
	case float64:
		return value, true
	case string:
		n, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		return n, err == nil
	}
	return 0, false
}

func asWhole(value any, limit int64) (int64, bool) {
	n, isNumber := asNumber(value)
	if !isNumber || n != math.Trunc(n) || n < 0 || n > float64(limit) {
		return 0, false
	}
	return int64(n), true
}

func finite(n float64) bool { return !math.IsNaN(n) && !math.IsInf(n, 0) }
