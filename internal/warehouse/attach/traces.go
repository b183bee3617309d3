package attach

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/inferencex/ixw/internal/analysis/tracestats"
	"github.com/inferencex/ixw/internal/decode/tracefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/trace"
	"github.com/inferencex/ixw/internal/store"
)

// storedJSON gives equal bytes for equal values, and takes any text.
var storedJSON = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// A derivation reads one file of a trace.
type derivation struct{ store.PackedTrace }

var derivations = map[domain.AttachmentKind]func(*derivation, io.Reader) error{
	domain.TraceRequests:    (*derivation).fromRequests,
	domain.TraceMetrics:     (*derivation).fromMetrics,
	domain.ImportedTimeline: (*derivation).fromTimeline,
	domain.ImportedCharts:   (*derivation).fromCharts,
	domain.ImportedSummary:  (*derivation).fromSummary,
}

// deriveOnce adds to a file of a trace what is derived from it, unless that is stored already.
// A file that is of no use is no error: it is kept for whoever wants to know why.
func deriveOnce(ctx context.Context, s *store.Store, kind domain.AttachmentKind, file *store.PackedContent) (flaw string, err error) {
	if derivations[kind] == nil {
		return "", nil
	}
	flaw, derived, err := s.TraceFlaw(ctx, kind, file.Content)
	if err != nil || derived {
		return flaw, err
	}
	file.Trace, err = derive(ctx, kind, file)
	if err != nil {
		return "", err
	}
	return file.Trace.Flaw, nil
}

func derive(ctx context.Context, kind domain.AttachmentKind, file io.WriterTo) (*store.PackedTrace, error) {
	d := &derivation{}
	d.Details = map[store.Detail]*store.PackedContent{}
	write := func(w io.Writer) error {
		_, err := file.WriteTo(w)
		return err
	}
	err := piped(write, func(r io.Reader) error {
		return derivations[kind](d, &source{ctx: ctx, file: r, limit: maxBytes[kind]})
	})
	if err == nil {
		return &d.PackedTrace, nil
	}
	closeErr := d.Close()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if errors.Is(err, domain.ErrInvalid) {
		return &store.PackedTrace{Flaw: "is stored, but gives no trace: " + domain.Plain(err.Error())}, closeErr
	}
	return nil, errors.Join(err, closeErr)
}

// piped has read take what write gives. A failure of write outranks whatever read makes of it.
func piped(write func(io.Writer) error, read func(io.Reader) error) error {
	reader, writer := io.Pipe()
	written := make(chan error, 1)
	go func() {
		buffered := bufio.NewWriterSize(writer, 64<<10)
		err := write(buffered)
		if err == nil {
			err = buffered.Flush()
		}
		writer.CloseWithError(err)
		written <- err
	}()
	err := read(reader)
	_ = reader.Close() // It cannot fail.
	if writeErr := <-written; writeErr != nil && !errors.Is(writeErr, io.ErrClosedPipe) {
		return writeErr
	}
	return err
}

// detail packs a document while it is being written.
func (d *derivation) detail(name store.Detail, write func(io.Writer) error) error {
	return piped(write, func(document io.Reader) error {
		packed, err := store.PackContent(document)
		if err == nil {
			d.Details[name] = packed
		}
		return err
	})
}

func (d *derivation) valueDetail(name store.Detail, value any) error {
	return d.detail(name, func(w io.Writer) error { return json.MarshalWrite(w, value, storedJSON) })
}

// fromMetrics keeps series and not charts, since those depend on the point's framework, and the point may come later.
func (d *derivation) fromMetrics(file io.Reader) error {
	metrics, err := tracefile.ReadServerMetrics(file)
	if err != nil {
		return err
	}
	d.Summary = tracestats.SummariseServer(metrics)
	return d.valueDetail(store.SeriesDetail, metrics)
}

func (d *derivation) fromCharts(file io.Reader) error {
	charts, err := tracefile.ReadCharts(file)
	if err != nil {
		return err
	}
	d.Summary = &trace.Summary{}
	return d.valueDetail(store.ChartsDetail, charts)
}

func (d *derivation) fromSummary(file io.Reader) (err error) {
	d.Summary, err = tracefile.ReadSummary(file)
	return err
}
