package v1

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/query/serverlog"
	"github.com/inferencex/ixw/internal/store"
)

func serverLogFiles(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
	id, err := pointID(query)
	if err != nil {
		return nil, err
	}
	logs, err := serverlog.Files(ctx, s, id)
	if err == nil && len(logs) == 0 {
		err = notFound("Not found")
	}
	return logNames(logs), err
}

func logNames(logs []serverlog.File) []string {
	names := make([]string, len(logs))
	for i, log := range logs {
		names[i] = log.Name
	}
	return names
}

func (f files) logsOf(ctx context.Context, id int64) (logs []serverlog.File, err error) {
	err = f.Cache.Read(ctx, func(s *store.Snapshot) (err error) {
		logs, err = serverlog.Files(ctx, s, id)
		return err
	})
	return logs, err
}

func readSearch(query url.Values) (text string, limit int, err error) {
	text = strings.TrimSpace(query.Get("q"))
	if text == "" || utf8.RuneCountInString(text) > serverlog.MaxQueryChars || strings.ContainsRune(text, 0) {
		return "", 0, badRequest(fmt.Sprintf("q must contain 1-%d characters", serverlog.MaxQueryChars))
	}
	digits := cmp.Or(query.Get("limit"), "50")
	limit, _ = strconv.Atoi(digits)
	if !allDigits(digits) || limit < 1 || limit > serverlog.MaxMatches {
		return "", 0, badRequest(fmt.Sprintf("limit must be 1-%d", serverlog.MaxMatches))
	}
	return text, limit, nil
}

// serverLogSearch searches after its snapshot, so that a long search holds no connection.
func (f files) serverLogSearch(c echo.Context) error {
	id, err := pointID(c.QueryParams())
	if err != nil {
		return err
	}
	text, limit, err := readSearch(c.QueryParams())
	if err != nil {
		return err
	}
	logs, err := f.logsOf(c.Request().Context(), id)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.Request().Context(), serverlog.SearchTime)
	defer cancel()
	found, err := serverlog.Search(ctx, f.Store, logs, text, limit)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &refusal{status: http.StatusGatewayTimeout, Message: "Search timed out. Try a more specific term."}
	}
	if err != nil {
		return err
	}
	return sendJSON(c, struct {
		ID    int64  `json:"id"`
		Query string `json:"query"`
		serverlog.Found
	}{ID: id, Query: text, Found: found})
}
