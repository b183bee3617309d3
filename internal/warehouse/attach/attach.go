// Package attach stores server logs, eval samples, agentic traces and GPU metrics,
// as streams and apart from the results that they belong to.
package attach

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/launch"
	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/store"
)

// maxBytes bounds one file. The dashboard cannot address more of a log, and passes over larger GPU metrics.
var maxBytes = map[domain.AttachmentKind]limits.Limit{
	domain.ServerLog:   {Max: 2 << 30, Of: "a log", InBytes: true},
	domain.EvalSamples: {Max: 1 << 30, Of: "a file of samples", InBytes: true},
	domain.GPUMetrics:  {Max: 50 << 20, Of: "a file of GPU metrics", InBytes: true},

	domain.LaunchCommand:    {Max: 1 << 20, Of: "a launch command", InBytes: true},
	domain.PowerSamples:     {Max: 256 << 20, Of: "a file of power samples", InBytes: true},
	domain.GPUContext:       {Max: 4 << 20, Of: "a file that describes GPU metrics", InBytes: true},
	domain.TraceRequests:    limits.TraceUnpacked,
	domain.TraceMetrics:     limits.TraceUnpacked,
	domain.TraceMetricsCSV:  {Max: 256 << 20, Of: "the CSV of a server's metrics", InBytes: true},
	domain.ImportedTimeline: limits.TraceUnpacked,
	domain.ImportedCharts:   limits.DerivedTrace,
	domain.ImportedSummary:  limits.DerivedTrace,
}

// Saved is what became of a file that is stored.
type Saved struct {
	Changed bool
	// Flaw completes a sentence about a trace's file that is of no use, or not in all its lines.
	Flaw string
}

// Save stores a file, and what is derived from it. A domain.ErrInvalid is about
// the file itself: it cannot be read, is too large, or is not what its name says.
func Save(ctx context.Context, s *store.Store, a domain.Attachment, file io.Reader) (saved Saved, err error) {
	if err := limits.Path.Check(len(a.Artifact) + len(a.Path)); err != nil {
		return saved, err
	}
	packed, err := pack(a.Kind, &source{ctx: ctx, file: file, limit: maxBytes[a.Kind]})
	if err != nil {
		return saved, err
	}
	defer func() { err = errors.Join(err, packed.Close()) }()
	flaw, err := deriveOnce(ctx, s, a.Kind, packed)
	if err != nil {
		return saved, err
	}
	changed, err := s.SaveAttachment(ctx, a, packed)
	if err != nil {
		return saved, err
	}
	return Saved{Changed: changed, Flaw: flaw}, nil
}

// pack reads what a comparison needs of a file on its way to being compressed, since a source can be read only once.
func pack(kind domain.AttachmentKind, file io.Reader) (*store.PackedContent, error) {
	switch kind {
	case domain.EvalSamples: // They are stored as UTF-8, so that a line can be read by its place alone.
		packed, entries, err := packAndRead(decode.Text(file), sidefile.IndexSamples)
		if err == nil {
			packed.Samples = entries
		}
		return packed, err
	case domain.GPUMetrics, domain.PowerSamples:
		packed, summary, err := packAndRead(file, sidefile.GPUSummers[kind])
		if err == nil {
			packed.GPUUse, packed.Facts.GPULoad = summary.Use, summary.Load
		}
		return packed, err
	case domain.ServerLog, domain.LaunchCommand:
		return packWithArguments(kind, file)
	default:
		return store.PackContent(file)
	}
}

func packWithArguments(kind domain.AttachmentKind, file io.Reader) (*store.PackedContent, error) {
	var start bytes.Buffer
	arguments, err := launch.Read(kind, io.TeeReader(file, &start))
	if err != nil {
		return nil, err
	}
	packed, err := store.PackContent(io.MultiReader(&start, file))
	if err == nil {
		packed.Facts.Arguments = arguments
	}
	return packed, err
}

// packAndRead fails if read does, which must go on to the end of the file.
func packAndRead[T any](file io.Reader, read func(io.Reader) (T, error)) (packed *store.PackedContent, result T, err error) {
	copied, pipe := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		var err error
		result, err = read(io.TeeReader(file, pipe))
		pipe.CloseWithError(err)
	}()
	packed, err = store.PackContent(copied)
	copied.CloseWithError(err)
	<-done
	return packed, result, err
}

// A source bounds a file, and marks its failures as its own.
type source struct {
	ctx   context.Context
	file  io.Reader
	read  int64
	limit limits.Limit
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.file.Read(p)
	switch s.read += int64(n); {
	case s.ctx.Err() != nil:
		return 0, s.ctx.Err()
	case s.read > s.limit.Max:
		return 0, s.limit.Err()
	case err != nil && !errors.Is(err, io.EOF):
		return n, fmt.Errorf("%w: %w", domain.Invalidf("cannot be read"), err)
	}
	return n, err
}
