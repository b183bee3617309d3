package remote

import (
	"fmt"
	"net/url"
	"time"

	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
)

// A Call is one request that changes nothing, and so can be repeated.
type Call struct {
	path  string   // below /api/v2
	query []string // names and values in turn; an empty value is left out
	zip   []byte   // makes it a POST
}

func (c Call) encodedQuery() string {
	query := url.Values{}
	for i := 0; i < len(c.query); i += 2 {
		if c.query[i+1] != "" {
			query.Set(c.query[i], c.query[i+1])
		}
	}
	return query.Encode()
}

// Run asks for a view.Run.
func Run(id int64) Call { return Call{path: "runs/" + view.ID(id)} }

// Checks asks for a signoff.SignOff.
func Checks(id int64) Call { return Call{path: Run(id).path + "/checks"} }

// Baseline asks for a published.KeyBaseline.
func Baseline(configKey string, day time.Time) Call {
	return Call{path: "baselines", query: []string{"config_key", configKey, "date", dayText(day)}}
}

// Comparison asks for the review.Comparison of a stored run or, if zip is not nil, of the results in it.
func Comparison(r review.Request, zip []byte) Call {
	call := Call{path: "comparisons", zip: zip}
	for name, values := range r.Parameters() {
		call.query = append(call.query, name, values[0])
	}
	if zip == nil {
		call.path = Run(r.RunID).path + "/comparison"
	}
	return call
}

// Standing asks for the published.Standings of a stored run. attempt may be 0.
func Standing(id int64, attempt int, q published.StandingQuery) Call {
	return Call{path: Run(id).path + "/standing", query: append(standingQuery(q), "attempt", numberText(attempt))}
}

// StandingOf is Standing for the results in a zip.
func StandingOf(zip []byte, q published.StandingQuery) Call {
	return Call{path: "standings", query: standingQuery(q), zip: zip}
}

func standingQuery(q published.StandingQuery) []string {
	return []string{"at", numberText(q.At), "date", dayText(q.Day), "tier", q.Pricing.Tier, "prices", q.Pricing.Prices()}
}

func numberText[T int | float64](n T) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}

func dayText(day time.Time) string {
	if day.IsZero() {
		return ""
	}
	return day.Format(time.DateOnly)
}
