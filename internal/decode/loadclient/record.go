// Package loadclient turns the raw output of vLLM's, SGLang's and aiperf's load clients into the fields of a result row.
package loadclient

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Record is one JSON object of a client's file, as encoding/json gives it.
type Record map[string]any

// Marks are names of which every client's file has one, so that most other files need not be parsed.
var Marks = []string{"model_id", "input_config", "server_info", "total_output_tokens_retokenized", "random_input_len"}

// A client reads the records of one program.
type client func(*reading)

func (r Record) client() client {
	has := func(name string) bool { return r[name] != nil }
	_, isAIPerf := r["input_config"].(map[string]any)
	switch {
	case has("tput_per_gpu"): // A finished row, whatever else it has kept.
		return nil
	case isAIPerf:
		return readAIPerf
	case has("total_output_tokens_retokenized"):
		return readSGLang
	case has("model_id") && has("total_token_throughput"):
		return readVLLM
	}
	return nil
}

// Recognised reports whether a load client wrote the record.
func (r Record) Recognised() bool { return r.client() != nil }

// at follows a path with dots between its steps. A number picks from a list. It returns nil for what is not there.
func at(value any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		switch holder := value.(type) {
		case map[string]any:
			value = holder[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i >= len(holder) {
				return nil
			}
			value = holder[i]
		default:
			return nil
		}
	}
	return value
}

// A reading gathers what one record says. It keeps its first failure, so that a client can read straight through.
type reading struct {
	record map[string]any
	Summary
	good, failed float64
	err          error
}

func (r *reading) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *reading) text(paths ...string) string {
	for _, path := range paths {
		text, _ := at(r.record, path).(string)
		if text = strings.TrimSpace(text); text != "" {
			return text
		}
	}
	return ""
}

// number reads the first of the paths that has one.
func (r *reading) number(paths ...string) (n float64, stated bool) {
	for _, path := range paths {
		if n, stated = r.numberOf(path, at(r.record, path)); stated {
			return n, true
		}
	}
	return 0, false
}

// numberOf takes NaN and infinity for no value. Its message quotes nothing, since text may be a secret.
func (r *reading) numberOf(name string, value any) (float64, bool) {
	if value == nil || value == "" {
		return 0, false
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(fmt.Sprint(value)), 64)
	switch {
	case err != nil:
		r.failf("%s is not a number: expected a decimal point, and no separators or unit", name)
	case n < 0:
		r.failf("%s is negative", name)
	case !math.IsNaN(n) && !math.IsInf(n, 0):
		return n, true
	}
	return 0, false
}

// copyNumber sets a field of the row to the first of the paths that has a number above 0.
func (r *reading) copyNumber(field string, paths ...string) {
	if n, _ := r.number(paths...); n > 0 {
		r.Fields[field] = n
	}
}

func (r *reading) copyText(field string, paths ...string) {
	if text := r.text(paths...); text != "" {
		r.Fields[field] = text
	}
}

func isTrue(value any) bool {
	switch strings.ToLower(strings.TrimSpace(fmt.Sprint(value))) {
	case "true", "yes", "on", "1":
		return true
	}
	return false
}
