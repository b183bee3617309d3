package store

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/trace"
)

// A Detail names a JSON document that is derived from a file of a trace.
type Detail string

// The details. Their layouts are stored data.
const (
	TimelineDetail Detail = "timeline" // a trace.Timeline with its requests, masked
	LengthsDetail  Detail = "lengths"  // the timeline's lengths, as the arrays isl and osl
	SeriesDetail   Detail = "series"   // trace.ServerMetrics
	ChartsDetail   Detail = "charts"   // trace.Charts, as imported
)

const detailKind domain.AttachmentKind = "trace_detail"

// A PackedTrace is what was derived from a file, waiting to be stored with it.
type PackedTrace struct {
	Summary *trace.Summary // nil if the file is of no use
	Flaw    string
	Details map[Detail]*PackedContent
}

// Close frees the disk space of the details.
func (t *PackedTrace) Close() (err error) {
	for _, detail := range t.Details {
		err = errors.Join(err, detail.Close())
	}
	return err
}

func (t *PackedTrace) save(ctx context.Context, tx pgx.Tx, contentID int64) error {
	saved, err := tx.Exec(ctx, `INSERT INTO traces (content_id, summary, flaw) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		contentID, t.Summary, nullText(&t.Flaw))
	if err != nil || saved.RowsAffected() == 0 {
		return err
	}
	// Two files can have the same details, so all savers lock them in one order.
	for _, name := range []Detail{TimelineDetail, LengthsDetail, SeriesDetail, ChartsDetail} {
		detail := t.Details[name]
		if detail == nil {
			continue
		}
		if _, err := detail.save(ctx, tx, detailKind); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `INSERT INTO trace_details (content_id, name, detail_id) VALUES ($1, $2, $3)`, contentID, name, detail.ID)
		if err != nil {
			return err
		}
	}
	return nil
}

// TraceFlaw reports whether a file has been derived before, and what was wrong with it.
func (s *Store) TraceFlaw(ctx context.Context, kind domain.AttachmentKind, file Content) (flaw string, derived bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT flaw FROM traces JOIN contents c ON c.id = content_id WHERE c.sha256 = $1 AND c.kind = $2`,
		file.SHA256, kind).Scan(nullText(&flaw))
	if errors.Is(err, pgx.ErrNoRows) {
		return "", false, nil
	}
	return flaw, err == nil, wrap(err, "looking for a trace's summary")
}

// A DerivedTrace is what is stored of one file of a trace, beside the file.
type DerivedTrace struct {
	Kind    domain.AttachmentKind
	Summary trace.Summary
	Details map[Detail]Content
}

// TraceFiles returns, by point id and in the order of domain.TraceKinds, what was derived from the files that make up
// the traces of points of any run. It reads no file.
func (s *Snapshot) TraceFiles(ctx context.Context, pointIDs []int64) (map[int64][]*DerivedTrace, error) {
	files, err := s.PointFiles(ctx, pointIDs, domain.TraceKinds...)
	if err != nil {
		return nil, err
	}
	byPoint := map[int64][]*PointFile{}
	for _, file := range files {
		byPoint[file.PointID] = append(byPoint[file.PointID], file)
	}
	derived, err := s.derivedTraces(ctx, mapped(files, func(file *PointFile) int64 { return file.Content.ID }))
	if err != nil {
		return nil, err
	}
	found := map[int64][]*DerivedTrace{}
	for id, candidates := range byPoint {
		for _, file := range chooseTraceFiles(candidates) {
			chosen := cmp.Or(derived[file.Content.ID], &DerivedTrace{}) // Nothing is derived from the CSV.
			chosen.Kind = file.Kind
			found[id] = append(found[id], chosen)
		}
	}
	return found, nil
}

// derivedTraces returns, by content id, what was derived from those of the files that are of use.
func (s *Snapshot) derivedTraces(ctx context.Context, contentIDs []int64) (map[int64]*DerivedTrace, error) {
	type row struct {
		contentID int64
		DerivedTrace
	}
	rows, err := collect(ctx, s, func(r *row) []any { return []any{&r.contentID, &r.Summary, &r.Details} }, `
		SELECT content_id, summary, (
			SELECT jsonb_object_agg(name, jsonb_build_object('ID', c.id, 'SHA256', encode(c.sha256, 'base64'), 'Bytes', c.bytes, 'Chars', c.chars))
			FROM trace_details d JOIN contents c ON c.id = d.detail_id WHERE d.content_id = traces.content_id)
		FROM traces WHERE content_id = ANY($1) AND summary IS NOT NULL`, contentIDs)
	derived := map[int64]*DerivedTrace{}
	for _, r := range rows {
		derived[r.contentID] = &r.DerivedTrace
	}
	return derived, wrap(err, "reading the summaries of traces")
}
