package v1

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

const (
	defaultSamples = 200
	maxSamples     = 500
)

var sampleFilters = []string{"all", "passed", "failed"}

// A samplesPage is the part of an eval's questions that a request asks for.
type samplesPage struct {
	filter        string
	offset, limit int

	file    store.Content
	entries []*domain.SampleEntry // all of the file's
}

func readSamplesPage(query url.Values) (*samplesPage, error) {
	filter := cmp.Or(query.Get("filter"), "all")
	if !slices.Contains(sampleFilters, filter) {
		return nil, badRequest("filter must be one of: all, passed, failed")
	}
	offset, _ := parseNumber(query.Get("offset"))
	limit, _ := parseNumber(query.Get("limit"))
	return &samplesPage{filter: filter, offset: int(min(max(offset, 0), domain.MaxID)), limit: int(min(max(cmp.Or(limit, defaultSamples), 1), maxSamples))}, nil
}

// load takes nil for an eval without samples.
func (p *samplesPage) load(ctx context.Context, s *store.Snapshot, file *store.StoredAttachment) (err error) {
	if file != nil {
		p.file = file.Content
		p.entries, err = s.SampleEntries(ctx, p.file)
	}
	return err
}

func (f files) evalSamples(c echo.Context) error {
	ctx, query := c.Request().Context(), c.QueryParams()
	evalID, _ := parseWhole(query.Get("eval_result_id"))
	if evalID <= 0 {
		return badRequest("eval_result_id is required and must be a positive integer")
	}
	docID, hasDocID := parseWhole(query.Get("doc_id"))
	if query.Get("doc_id") != "" && (!hasDocID || docID < 0) {
		return badRequest("doc_id must be a non-negative integer")
	}
	page, err := readSamplesPage(query)
	if err != nil {
		return err
	}
	err = f.Cache.Read(ctx, func(s *store.Snapshot) error {
		file, err := s.SamplesFile(ctx, evalID)
		if err != nil {
			return err
		}
		return page.load(ctx, s, file)
	})
	if err != nil {
		return err
	}
	if hasDocID {
		i := slices.IndexFunc(page.entries, func(e *domain.SampleEntry) bool { return e.DocID == docID })
		if i < 0 {
			return notFound("Sample not found")
		}
		page.filter, page.offset = "all", i-i%page.limit
	}
	return f.sendSamples(c, page, map[string]any{"source": "db", "offset": page.offset})
}

// sendSamples adds the samples and their counts to fields. One sample is in memory at a time.
func (f files) sendSamples(c echo.Context, page *samplesPage, fields map[string]any) error {
	byFilter := map[string][]*domain.SampleEntry{"all": page.entries}
	for _, e := range page.entries {
		if e.Passed != nil && *e.Passed {
			byFilter["passed"] = append(byFilter["passed"], e)
		} else if e.Passed != nil {
			byFilter["failed"] = append(byFilter["failed"], e)
		}
	}
	entries := byFilter[page.filter]
	fields["total"], fields["passedTotal"], fields["failedTotal"] = len(entries), len(byFilter["passed"]), len(byFilter["failed"])
	entries = entries[min(page.offset, len(entries)):min(page.offset+page.limit, len(entries))]

	head, content := members(fields), f.Store.ReadContent(c.Request().Context(), page.file)
	return replies.Stream(c, jsonHeader, string(page.file.SHA256)+string(head), func(w io.Writer) error {
		_, _ = fmt.Fprintf(w, `{%s,"samples":[`, head)
		list := jsonList{w: w}
		for _, e := range entries {
			line := make([]byte, e.Bytes)
			if _, err := io.ReadFull(content.From(e.FirstByte), line); err != nil {
				return err
			}
			sample, err := sidefile.ReadSample(line)
			if err = cmp.Or(err, list.add(sample)); err != nil {
				return err
			}
		}
		_, err := io.WriteString(w, "]}")
		return err
	})
}

// A jsonList writes the items of an array, without its brackets.
type jsonList struct {
	w     io.Writer
	count int
}

func (l *jsonList) add(item any) error {
	if l.count++; l.count > 1 {
		_, _ = io.WriteString(l.w, ",")
	}
	return json.NewEncoder(l.w).Encode(item)
}
