package tracefile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/transform"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/domain/trace"
)

// A requestLine takes any type in any field, so that one odd value does not cost its request.
type requestLine struct {
	Metadata *struct {
		Conversation jsontext.Value `json:"conversation_id"`
		Turn         jsontext.Value `json:"turn_index"`
		Worker       jsontext.Value `json:"worker_id"`
		Depth        jsontext.Value `json:"agent_depth"`
		Phase        jsontext.Value `json:"benchmark_phase"`
		Credit       jsontext.Value `json:"credit_issued_ns"`
		Start        jsontext.Value `json:"request_start_ns"`
		Ack          jsontext.Value `json:"request_ack_ns"`
		End          jsontext.Value `json:"request_end_ns"`
		Cancelled    jsontext.Value `json:"was_cancelled"`
		SourceTrace  jsontext.Value `json:"source_trace_id"`
		SourceOuter  jsontext.Value `json:"source_outer_idx"`
		SourceInner  jsontext.Value `json:"source_inner_idx"`
		SourceKind   jsontext.Value `json:"source_kind"`
		Session      jsontext.Value `json:"x_correlation_id"`
		Parent       jsontext.Value `json:"parent_correlation_id"`
		Root         jsontext.Value `json:"root_correlation_id"`
	} `json:"metadata"`
	Metrics *struct {
		TTFT    metric `json:"time_to_first_token"`
		TPOT    metric `json:"time_per_output_token"`
		ITL     metric `json:"inter_token_latency"`
		ISL     metric `json:"input_sequence_length"`
		OSL     metric `json:"output_sequence_length"`
		Latency metric `json:"request_latency"`
	} `json:"metrics"`
}

// A metric is a bare number, or an object that has it as its value.
type metric struct{ value *float64 }

func (m *metric) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	read := func(name string) error {
		value, err := d.ReadValue()
		if name == "value" {
			m.value = number(value)
		}
		return err
	}
	if d.PeekKind() == '{' {
		return eachMember(d, read)
	}
	return read("value")
}

// Skipped counts the lines of a request file that could not be read.
type Skipped struct{ Lines, First int }

func (s Skipped) String() string {
	return fmt.Sprintf("%s could not be read, from line %d on", domain.Count(s.Lines, "line"), s.First)
}

// EachRequest reads a request file, in the order of its lines. A domain.ErrInvalid is about the file as a whole.
func EachRequest(file io.Reader, use func(*trace.Record) error) (Skipped, error) {
	var skipped Skipped
	plain, err := open(file)
	if err != nil {
		return skipped, invalid(err)
	}
	lines := bufio.NewReaderSize(plain, readBytes)
	var line []byte
	requests := 0
	for position := 1; ; position++ {
		line, err = readLine(lines, line[:0])
		if err != nil && !errors.Is(err, io.EOF) {
			return skipped, invalid(err)
		}
		if record := readRecord(line); record != nil {
			requests++
			if err := limits.Requests.Check(requests); err != nil {
				return skipped, err
			}
			if err := use(record); err != nil {
				return skipped, err
			}
		} else if len(bytes.TrimSpace(line)) > 0 {
			skipped.Lines++
			skipped.First = cmp.Or(skipped.First, position)
		}
		if err != nil {
			break
		}
	}
	if requests == 0 && skipped.Lines > 0 {
		return skipped, domain.Invalidf("none of its lines is a request")
	}
	return skipped, nil
}

// readLine keeps only the start of a line that is past the limit, which is then unreadable.
func readLine(lines *bufio.Reader, line []byte) ([]byte, error) {
	for {
		part, err := lines.ReadSlice('\n')
		if int64(len(line)) < limits.TraceValue.Max {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// readRecord returns nil for a line that is no request.
func readRecord(raw []byte) *trace.Record {
	if len(bytes.TrimSpace(raw)) == 0 {
		return nil
	}
	var line requestLine
	err := json.Unmarshal(raw, &line, lenient)
	if err != nil {
		line = requestLine{}
		mended, _, _ := transform.Bytes(&nonFiniteAsNull{}, raw) // It has no error of its own.
		err = json.Unmarshal(mended, &line, lenient)
	}
	if err != nil || line.Metadata == nil && line.Metrics == nil {
		return nil
	}
	record := &trace.Record{}
	record.Phase = trace.Unknown
	line.readMetadata(record)
	if m := line.Metrics; m != nil {
		record.TTFTMs = m.TTFT.value
		record.TPOTMs = cmp.Or(m.TPOT.value, m.ITL.value)
		record.ISL, record.OSL = m.ISL.value, m.OSL.value
		record.LatencyMs = m.Latency.value
	}
	return record
}

func (line *requestLine) readMetadata(r *trace.Record) {
	m := line.Metadata
	if m == nil {
		return
	}
	r.Conversation = cmp.Or(name(m.Conversation), trace.Unknown)
	r.Worker = cmp.Or(name(m.Worker), trace.Unknown)
	r.Phase = cmp.Or(name(m.Phase), trace.Unknown)
	r.Turn, r.Depth = wholeOrZero(m.Turn), wholeOrZero(m.Depth)
	r.Cancelled = m.Cancelled.Kind() == 't'
	r.SourceTrace, r.SourceKind = name(m.SourceTrace), name(m.SourceKind)
	r.SourceOuter, r.SourceInner = whole(m.SourceOuter), whole(m.SourceInner)
	r.Session, r.Parent, r.Root = name(m.Session), name(m.Parent), name(m.Root)

	credit, start, end := whole(m.Credit), whole(m.Start), whole(m.End)
	r.Timed = end != nil && (credit != nil || start != nil)
	if r.Timed {
		r.Credit, r.Start = *cmp.Or(credit, start), *cmp.Or(start, credit)
		r.Ack, r.End = whole(m.Ack), *end
	}
}

// name is text, but missing if it is too long to be a name.
func name(value jsontext.Value) string {
	if limits.Text.Check(len(value)) != nil {
		return ""
	}
	return text(value)
}

func wholeOrZero(value jsontext.Value) int64 {
	if n := whole(value); n != nil {
		return *n
	}
	return 0
}
