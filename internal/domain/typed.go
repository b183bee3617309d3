package domain

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

var runReference = regexp.MustCompile(`(?i)^(?:([0-9]+)|[^?#\s]*/actions/runs/([0-9]+)(?:/attempts/([^/?#]*))?(?:[/?#].*)?)$`)

// ParseRunReference reads a run id or a GitHub run URL. The attempt is 0 unless the URL names one.
func ParseRunReference(text string) (runID int64, attempt int, err error) {
	// Chats and Markdown put a link in angle brackets, and jq puts it in quotes.
	if match := runReference.FindStringSubmatch(strings.Trim(strings.TrimSpace(text), `<>"`)); match != nil {
		runID, err = strconv.ParseInt(match[1]+match[2], 10, 64)
		attempt, _ = strconv.Atoi(match[3])
		if err == nil && runID > 0 && runID <= MaxID && (match[3] == "" || attempt > 0 && len(match[3]) <= 4) {
			return runID, attempt, nil
		}
	}
	return 0, 0, Invalidf("%.200q is not a run: expected a GitHub Actions run id or run URL", text)
}

// ParseDay reads a UTC day.
func ParseDay(text string) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, strings.TrimSpace(text))
	if err != nil || day.Year() <= 1 { // The zero time stands for no day.
		return time.Time{}, Invalidf("expected a day as YYYY-MM-DD, got %.200q", text)
	}
	return day, nil
}

// momentLayouts have a zone, since a time without one could be any of 24. psql writes "+00", and Python "+0000".
var momentLayouts = []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00"}

// ParseMoment reads a UTC day, as its first second, or an ISO 8601 time with a zone.
func ParseMoment(text string) (time.Time, error) {
	const lastYear = 9000 // JSON has no time after 9999.
	spelled := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, layout := range momentLayouts {
		if t, err := time.Parse(layout, spelled); err == nil && t.Unix() >= 0 && t.Year() <= lastYear {
			return t.UTC().Truncate(time.Second), nil
		}
	}
	return time.Time{}, Invalidf("%.200q is not a date: expected YYYY-MM-DD, or a time with its zone such as 2026-07-05T14:00:00Z", text)
}
