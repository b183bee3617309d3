package query

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
)

func atLeast(name string, value float64) store.Bound { return store.Bound{Metric: name, Min: &value} }

func atMost(name string, value float64) store.Bound { return store.Bound{Metric: name, Max: &value} }

// mostBounds is far above what a question needs.
const mostBounds = 20

// bounding makes the rule of a list such as "median_ttft:2,p99_ttft:10". A result must keep to all of it.
func bounding(bound func(string, float64) store.Bound) func(*selection, *catalog.Catalog, []string) error {
	return func(sel *selection, _ *catalog.Catalog, texts []string) error {
		items := strings.Split(strings.Join(texts, ","), ",")
		if len(items) > mostBounds {
			return fmt.Errorf("expected at most %d limits", mostBounds)
		}
		for _, item := range items {
			name, number, _ := strings.Cut(item, ":")
			name = strings.TrimSpace(name)
			value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
			if name == "" || err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
				return fmt.Errorf("expected a metric and a number, such as median_ttft:2, got %.200q", item)
			}
			sel.Bounds = append(sel.Bounds, bound(name, value))
		}
		return nil
	}
}
