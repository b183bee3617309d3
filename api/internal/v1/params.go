package v1

import (
	"context"
	"net/url"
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
		refused := badRequest("Unknown model")
		refused.Param, refused.Allowed = "model", names.DisplayNames()
		return nil, refused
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
