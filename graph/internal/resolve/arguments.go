package resolve

import (
	"strconv"
	"time"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/domain"
)

// day reads a Date, which was checked with all other arguments before the query ran. None is the zero time.
func day(date *string) time.Time {
	parsed, _ := domain.ParseDay(orZero(date))
	return parsed
}

func parseRunID(text string) (int64, error) {
	id, _, err := domain.ParseRunReference(text)
	return id, err
}

func parseResultID(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id <= 0 {
		return 0, domain.Invalidf("%q is not an id: expected digits", text)
	}
	return id, nil
}

// parsed names the argument in a parser's complaint.
func parsed[T any](argument, text string, parse func(string) (T, error)) (T, error) {
	value, err := parse(text)
	if err != nil {
		return value, refusal.New(refusal.BadArgument, "%s: %v", argument, err)
	}
	return value, nil
}

// numberOf reads an id that a view spelled. None is 0, which nothing has.
func numberOf(id *string) int64 {
	number, _ := strconv.ParseInt(orZero(id), 10, 64)
	return number
}

const ascending = "asc"
