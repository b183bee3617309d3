package pages

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/serverlog"
	"github.com/inferencex/ixw/internal/query/view"
)

const (
	logCharsInView = 16_000
	// charsBeforeMatch keeps a match near the top of the part that its link opens.
	charsBeforeMatch = 400
	matchesInView    = 50
)

// A logView is either a part of one log, or what a search found in all.
type logView struct {
	Files []tab
	// Form is the address that the search is added to.
	Form query

	Find string
	// Found is nil without a search.
	Found   *serverlog.Found
	Matches []logMatch

	Text  string
	Links []link
}

type logMatch struct {
	serverlog.Match
	URL string
}

// logOf returns nil for a point without a log.
func (r *request) logOf(ctx context.Context, pointID int64) (*logView, error) {
	files, err := serverlog.Files(ctx, r.snapshot, pointID)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	q := r.Query
	v := &logView{Form: query{path: q.path}.within("log"), Find: q.Get("find")}
	if v.Find != "" {
		return v, v.search(ctx, r, files)
	}
	chosen := 0
	if name := q.values.Get("file"); name != "" {
		chosen = slices.IndexFunc(files, func(file serverlog.File) bool { return file.Name == name })
	}
	if chosen < 0 {
		return nil, domain.NotFoundf("file: point %d has no log %.200q", pointID, q.Get("file"))
	}
	for i, file := range files {
		v.Files = append(v.Files, tab{link: link{Text: file.Name, URL: v.place(file.Name, 0)}, Current: i == chosen})
	}
	if err := v.read(ctx, r, files[chosen]); err != nil {
		return nil, err
	}
	download := query{path: "/api/v1/server-log"}.with("id", view.ID(pointID), "file", files[chosen].Name, "download", "1")
	v.Links = append(v.Links, link{Text: "Download", URL: download.String()})
	return v, nil
}

// place returns the address of the part of a file that begins at a character.
func (v *logView) place(file string, offset int64) string {
	return v.Form.with("file", file).withNumber("offset", int(max(offset, 0))).String()
}

func (v *logView) read(ctx context.Context, r *request, file serverlog.File) error {
	var offset int64
	if given := r.Query.Get("offset"); given != "" {
		parsed, err := strconv.ParseUint(given, 10, 40)
		if err != nil {
			return domain.Invalidf("offset: expected a whole number from 0, got %.100q", given)
		}
		offset = int64(parsed)
	}
	text, more, err := file.Range(ctx, r.snapshot, offset, logCharsInView)
	if err != nil {
		return err
	}
	v.Text = readable(text)
	add := func(text string, offset int64) {
		v.Links = append(v.Links, link{Text: text, URL: v.place(file.Name, offset)})
	}
	if offset > 0 {
		add("Start", 0)
		add("← Earlier", offset-logCharsInView)
	}
	if more {
		add("Later →", offset+logCharsInView)
		add("End", max(file.Content.Chars-logCharsInView, offset+1)) // Masking moves the end a little.
	}
	return nil
}

func (v *logView) search(ctx context.Context, r *request, files []serverlog.File) error {
	if utf8.RuneCountInString(v.Find) > serverlog.MaxQueryChars {
		return domain.Invalidf("find: expected at most %d characters", serverlog.MaxQueryChars)
	}
	found, err := serverlog.Search(ctx, r.snapshot, files, v.Find, matchesInView)
	v.Found = &found
	for _, m := range found.Matches {
		ownLineBefore := m.Before[strings.LastIndexAny(m.Before, "\r\n")+1:]
		ownLineAfter, _, _ := strings.Cut(m.After, "\n")
		m.Before, m.After = readable(ownLineBefore), readable(ownLineAfter)
		v.Matches = append(v.Matches, logMatch{Match: m, URL: v.place(m.FileName, m.Offset-charsBeforeMatch)})
	}
	return err
}

var terminalCode = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")

// readable drops a terminal's colours.
func readable(text string) string {
	return strings.ToValidUTF8(terminalCode.ReplaceAllString(text, ""), "\uFFFD")
}
