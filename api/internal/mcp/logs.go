package mcp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/serverlog"
	"github.com/inferencex/ixw/internal/store"
)

var searchLog = &tool{
	name: "search_log",
	description: "Search the server logs of a run's points, or of one point, for a literal text in any letter case. Secrets are masked. " +
		"Without text it lists the logs or, if there is only one, reads it from position.",
	own: []parameter{
		runParameter,
		{Name: "config_key", Doc: "With run: only this key's points"},
		{Name: "conc", Kind: "integer", Doc: "With run: only this concurrency"},
		{Name: "point", Doc: "In place of run: a point's id, as other tools give it"},
		{Name: "text", Doc: "What to find, such as \"out of memory\". It is no pattern"},
		{Name: "file", Doc: "Only the logs whose names end with this"},
		{Name: "position", Kind: "integer", Doc: "Without text: the character at which to begin reading"},
	},
	parts: []string{"found"},
	hint:  "Give run or point. With no text this tool lists their logs. Only the logs of jobs that gave a result can be read, and only until they expire.",
	do:    answerFromLogs,
}

// answerFromLogs reads after its snapshot, so that a long search holds no connection.
func answerFromLogs(ctx context.Context, c call) (a *answer, err error) {
	leave, err := c.Cache.Gate.Downloads.Enter(ctx, 1)
	if err != nil {
		return nil, err
	}
	defer leave()
	logs, err := c.findLogs(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, serverlog.SearchTime)
	defer cancel()
	switch {
	case strings.TrimSpace(c.Get("text")) != "":
		a, err = c.searchLogs(ctx, logs)
	case len(logs) == 1:
		a, err = c.readLog(ctx, logs[0])
	default:
		a = c.listLogs(logs)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = domain.Invalidf("reading took more than %s; name one point and file", serverlog.SearchTime)
	}
	return a, err
}

func (c call) findLogs(ctx context.Context) (logs []serverlog.File, err error) {
	if (c.Get("run") == "") == (c.Get("point") == "") {
		return nil, domain.Invalidf("give one of run and point")
	}
	point, err := c.number("point", 1, math.MaxInt)
	if err != nil {
		return nil, err
	}
	var runID int64
	if point == 0 {
		runID, _, err = c.fetchRun(ctx)
		if err != nil {
			return nil, err
		}
	}
	err = c.Cache.Work(ctx, func(ctx context.Context, s *store.Snapshot) (err error) {
		ids := []int64{int64(point)}
		if runID != 0 {
			ids, err = c.pointsOfRun(ctx, s, runID)
		}
		if err == nil {
			logs, err = serverlog.OfPoints(ctx, s, ids)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	stored := len(logs)
	logs = slices.DeleteFunc(logs, func(log serverlog.File) bool { return !strings.HasSuffix(log.Name, c.Get("file")) })
	switch {
	case stored == 0:
		return nil, domain.NotFoundf("no server log is stored for the points that were asked for")
	case len(logs) == 0:
		return nil, domain.NotFoundf("file: none of the %s has a name that ends with %.200q", domain.Count(stored, "log"), c.Get("file"))
	}
	return logs, nil
}

func (c call) pointsOfRun(ctx context.Context, s *store.Snapshot, runID int64) (ids []int64, err error) {
	run, err := s.MeasuringRun(ctx, runID)
	if err != nil {
		return nil, s.ExplainAbsence(ctx, runID, err)
	}
	filter, err := query.Parse(query.Points, url.Values{"run_id": {fmt.Sprint(run.RunID)}, "config_key": {c.Get("config_key")}, "conc": {c.Get("conc")}})
	if err != nil {
		return nil, err
	}
	sel, err := filter.Results(ctx, s, query.Scope{})
	if err != nil {
		return nil, err
	}
	points, err := s.AllPoints(ctx, sel)
	if err == nil && len(points) == 0 {
		return nil, domain.NotFoundf("run %d has no such point; compare_run lists its config keys and concurrencies", runID)
	}
	for _, p := range points {
		ids = append(ids, p.ID)
	}
	return ids, err
}

// logEntry splits a name of serverlog.OfPoints into the arguments that ask for it.
func logEntry(name string) entry {
	point, _, _ := strings.Cut(name, "/")
	return entry{text: fmt.Sprintf("Point %s, file %s", point, data(name)), facts: object{"point", point, "file", name}}
}

func (c call) listLogs(logs []serverlog.File) *answer {
	a := c.tally(len(logs), "log", "")
	list(a, "found", "Logs", logs, maxBytes, func(log serverlog.File) entry {
		e := logEntry(log.Name)
		e.add(": %d bytes", log.Content.Bytes)
		e.set("bytes", log.Content.Bytes)
		return e
	})
	a.suggest("Add text to search them, or give point and file to read one.")
	return a
}

func (c call) searchLogs(ctx context.Context, logs []serverlog.File) (*answer, error) {
	const matchesAtOnce = 15
	limit := min(c.paging.offset+matchesAtOnce, serverlog.MaxMatches)
	found, err := serverlog.Search(ctx, c.Store, logs, strings.TrimSpace(c.Get("text")), limit)
	if err != nil {
		return nil, err
	}
	summary := fmt.Sprintf("Matches in %s: %d", domain.Count(len(logs), "log"), len(found.Matches))
	switch {
	case found.Truncated:
		summary += " so far, and there are more."
	case found.Incomplete:
		summary += " so far. The logs are too long to be searched to their end, so name one point or file."
	default:
		summary += "."
	}
	a := c.answer(summary, "summary", summary, "truncated", found.Truncated, "incomplete", found.Incomplete)
	allShown := list(a, "found", "Matches", found.Matches, maxBytes, func(m serverlog.Match) entry {
		e := logEntry(m.FileName)
		e.add(", position %d: %s", m.Offset, block(m.Before+m.Match+m.After))
		e.set("position", m.Offset, "text", m.Before+m.Match+m.After)
		return e
	})
	if allShown && found.Truncated && limit < serverlog.MaxMatches {
		a.suggest("For more matches, call again with offset %d.", limit)
	}
	a.suggest("To read a log, give point, file and position, and no text.")
	return a, nil
}

func (c call) readLog(ctx context.Context, log serverlog.File) (*answer, error) {
	position, err := c.number("position", 0, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	// Text that JSON has to escape takes up to six times its length.
	for chars := int64(6000); ; chars /= 2 {
		text, more, err := log.Range(ctx, c.Store, int64(position), chars)
		if err != nil {
			return nil, err
		}
		if text == "" && position > 0 {
			return nil, domain.Invalidf("position: %d is past the end of a log of %d bytes", position, log.Content.Bytes)
		}
		name := logEntry(log.Name)
		a := c.answer(name.text, name.facts...)
		a.add(", of %d bytes, from position %d:\n%s", log.Content.Bytes, position, block(text))
		a.set("bytes", log.Content.Bytes, "position", position, "text", whole(text))
		if more {
			a.suggest("To read on, call again with position %d.", int64(position)+chars)
		}
		if a.size() <= maxBytes {
			return a, nil
		}
	}
}
