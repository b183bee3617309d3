package pages

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	reads "github.com/inferencex/ixw/internal/query"
)

// A query is a page's address. It holds all of a view's state, so every view can be shared.
type query struct {
	path   string
	values url.Values
	// anchor, with its #, is the part of the page that links and forms lead back to.
	anchor string
	// spelled has the stored names that each parameter stands for, if it is a name.
	spelled map[string][]string
}

// Get returns a parameter. Forms send empty ones, which count as absent.
func (q query) Get(name string) string { return strings.TrimSpace(q.values.Get(name)) }

// picks reports whether a parameter's value stands for a stored name.
func (q query) picks(parameter, name string) bool {
	return strings.EqualFold(q.Get(parameter), name) || slices.Contains(q.spelled[parameter], name)
}

// Path is where the page's forms go.
func (q query) Path() string { return q.path + q.anchor }

func (q query) within(id string) query {
	q.anchor = "#" + id
	return q
}

// number reads a whole number from 1, or 0 when it is absent.
func (q query) number(name string) (int, error) {
	if q.Get(name) == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(q.Get(name), 10, 32)
	if err != nil || n < 1 {
		return 0, domain.Invalidf("%s: expected a whole number from 1, got %q", name, q.Get(name))
	}
	return int(n), nil
}

// day reads a day, or the zero time when it is absent.
func (q query) day(name string) (time.Time, error) { return reads.Day(name, q.Get(name)) }

// filter returns those of the named parameters that are set.
func (q query) filter(names ...string) reads.Filter {
	f := reads.Filter{}
	for _, name := range names {
		if value := q.Get(name); value != "" {
			f[name] = []string{value}
		}
	}
	return f
}

// oneOf reads a parameter that is absent or one of those accepted.
func (q query) oneOf(name string, accepted ...string) (string, error) {
	if value := strings.ToLower(q.Get(name)); value == "" || slices.Contains(accepted, value) {
		return value, nil
	}
	return "", domain.Invalidf("%s: expected one of %s, got %q", name, strings.Join(accepted, ", "), q.Get(name))
}

// with sets parameters, given as name and value in turn.
func (q query) with(pairs ...string) query {
	values := url.Values{}
	maps.Copy(values, q.values)
	for pair := range slices.Chunk(pairs, 2) {
		values.Set(pair[0], pair[1])
	}
	q.values = values
	return q
}

// withNumber leaves 0 out.
func (q query) withNumber(name string, n int) query {
	if n == 0 {
		return q.Without(name)
	}
	return q.with(name, strconv.Itoa(n))
}

// withAll copies the named parameters of another address.
func (q query) withAll(from query, names ...string) query {
	for _, name := range names {
		q = q.with(name, from.Get(name))
	}
	return q
}

// Without drops parameters.
func (q query) Without(names ...string) query {
	for _, name := range names {
		q = q.with(name, "")
	}
	return q
}

// Choosing changes one parameter, and returns to the first page of the list.
func (q query) Choosing(name, value string) query {
	return q.with(name, value).Without("page", "cursor")
}

// file links to the page's data in a format, with every page of a filtered list in it.
func (q query) file(format string) link {
	return link{strings.ToUpper(format), q.with("format", format).Without("page").String()}
}

// Fields returns the parameters that are set, for a form to carry along.
func (q query) Fields() map[string]string {
	fields := map[string]string{}
	for name := range q.values {
		if value := q.Get(name); value != "" {
			fields[name] = value
		}
	}
	return fields
}

func (q query) String() string {
	values := url.Values{}
	for name, value := range q.Fields() {
		values.Set(name, value)
	}
	if len(values) == 0 {
		return q.Path()
	}
	return q.path + "?" + values.Encode() + q.anchor
}
