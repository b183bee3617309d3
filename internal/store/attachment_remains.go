package store

import (
	"context"

	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
)

// ExpiredAttachments is Attachments for those that retention has removed.
func (s *Snapshot) ExpiredAttachments(ctx context.Context, runID int64) ([]*StoredAttachment, error) {
	found, err := collect(ctx, s, (*StoredAttachment).fields, `
		SELECT `+attachmentColumns+` FROM attachments a JOIN contents c ON c.id = a.content_id
		WHERE a.run_id = $1 AND NOT c.kept
		ORDER BY a.attempt, a.artifact COLLATE "C", a.path COLLATE "C"`, runID)
	return found, wrap(err, "reading expired attachments")
}

// Remains returns what was derived from a file, and the documents that its Details name.
func (s *Snapshot) Remains(ctx context.Context, file Content) (*runstate.Remains, map[Detail]Content, error) {
	r := &runstate.Remains{SHA256: file.SHA256, Bytes: file.Bytes, Chars: file.Chars, Details: map[string][]byte{}}
	err := s.tx.QueryRow(ctx, `
		SELECT coalesce(seen, 0), coalesce(busy, 0), coalesce(idle, 0), flaw, coalesce(arguments, ''), coalesce(exhaustive, false), gpu_load
		FROM (SELECT $1::bigint AS content_id) file LEFT JOIN gpu_use USING (content_id) LEFT JOIN traces USING (content_id)
		LEFT JOIN file_facts USING (content_id)`,
		file.ID).Scan(&r.GPUUse.Seen, &r.GPUUse.Busy, &r.GPUUse.Idle, nullText(&r.Flaw), &r.Arguments, &r.AllArguments, &r.GPULoad)
	if err != nil {
		return nil, nil, wrap(err, "reading what remains of file %d", file.ID)
	}
	samples, err := s.SampleEntries(ctx, file)
	if err != nil {
		return nil, nil, err
	}
	r.Samples = values(samples)
	traces, err := s.derivedTraces(ctx, []int64{file.ID})
	derived := traces[file.ID]
	if derived == nil {
		return r, nil, err
	}
	r.Summary = &derived.Summary
	for name, detail := range derived.Details {
		r.Details[string(name)] = detail.SHA256
	}
	return r, derived.Details, err
}

// SaveRemains is SaveAttachment for a file that had expired when it was exported.
func (s *Store) SaveRemains(ctx context.Context, a domain.Attachment, r *runstate.Remains, details map[Detail]*PackedContent) (changed bool, err error) {
	file := &PackedContent{Content: Content{SHA256: r.SHA256, Bytes: r.Bytes, Chars: r.Chars}, Samples: r.Samples, GPUUse: r.GPUUse, expired: true}
	file.Facts = domain.FileFacts{Arguments: domain.Arguments{Options: r.Arguments, Exhaustive: r.AllArguments}, GPULoad: r.GPULoad}
	_, derived, err := s.TraceFlaw(ctx, a.Kind, file.Content)
	if err != nil {
		return false, err
	}
	if r.Summary != nil && !derived {
		file.Trace = &PackedTrace{Summary: r.Summary, Flaw: r.Flaw, Details: details}
	}
	return s.SaveAttachment(ctx, a, file)
}
