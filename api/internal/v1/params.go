package v1

import (
	"context"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

var sequences = map[string]domain.Workload{
	"1k/1k":          {ISL: 1024, OSL: 1024},
	"1k/8k":          {ISL: 1024, OSL: 8192},
	"8k/1k":          {ISL: 8192, OSL: 1024},
	"agentic-traces": {},
}

// modelKeys returns the keys of the display model that the request names.
func modelKeys(ctx context.Context, s *store.Snapshot, query url.Values) ([]string, error) {
	names, err := s.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	keys := names.Select(query.Get("model"))
	if keys == nil {
		return nil, badParameter("model", "Unknown model", names.DisplayNames())
	}
	return keys, nil
}

func parseDay(text string) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return day, badRequest("Invalid date format (YYYY-MM-DD required)")
	}
	if day.Year() <= 1 { // The zero time means "no day" from here on, and nothing is that old.
		day = day.AddDate(2, 0, 0)
	}
	return day, nil
}

// parseSwitch reads a parameter that is true, false or absent.
func parseSwitch(query url.Values, name string) (bool, error) {
	switch query.Get(name) {
	case "true":
		return true, nil
	case "false", "":
		return false, nil
	}
	return false, badRequest(name + " must be true or false")
}

// parseNumber reads a finite number.
func parseNumber(text string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, false
	}
	return n, true
}

// parseWhole reads a whole number that JavaScript can hold, or returns 0.
func parseWhole(text string) (int64, bool) {
	n, isNumber := parseNumber(text)
	if !isNumber || n != math.Trunc(n) || math.Abs(n) > domain.MaxID {
		return 0, false
	}
	return int64(n), true
}

func allDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// pointID reads the id of a benchmark row. A number that no id can be comes out as 0, which no row has.
func pointID(query url.Values) (int64, error) {
	if n, _ := parseNumber(query.Get("id")); n == 0 {
		return 0, badRequest("id is required (benchmark_result_id)")
	}
	id, _ := parseWhole(query.Get("id"))
	return id, nil
}
