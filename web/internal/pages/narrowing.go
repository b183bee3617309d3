package pages

import (
	"maps"
	"net/url"
	"slices"

	reads "github.com/inferencex/ixw/internal/query"
)

const everyList = reads.Points | reads.Evals | reads.Flags | reads.History | reads.Frontiers | reads.Runners | reads.Runs | reads.Alerts | reads.Recipes

// A narrowing tells what became of the API's filters in an address, where the page has no control for them.
type narrowing struct {
	Applied []link // each takes its filter off
	Ignored []string
}

// takeFilters returns the address's filters of a list, apart from those that the page has controls for.
// It takes the filters of other lists out of the address, and notes them.
func (r *request) takeFilters(list reads.List, controls ...string) (reads.Filter, error) {
	given := url.Values{}
	for _, p := range everyList.Parameters() {
		if value := r.Query.Get(p.Name); value != "" && !slices.Contains(controls, p.Name) {
			given.Set(p.Name, value)
		}
	}
	filter, err := reads.Parse(list, given)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if filter[name] == nil {
			r.narrowing.Ignored = append(r.narrowing.Ignored, name)
			r.Query = r.Query.Without(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(filter)) {
		r.narrowing.Applied = append(r.narrowing.Applied, link{name + ": " + filter.Get(name), r.Query.Choosing(name, "").String()})
	}
	return filter, nil
}

// takeNoFilters is takeFilters for a page that has only its controls.
func (r *request) takeNoFilters(controls ...string) error {
	_, err := r.takeFilters(0, controls...)
	return err
}
