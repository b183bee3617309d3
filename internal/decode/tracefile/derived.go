package tracefile

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/domain/trace"
)

// rounded takes whole numbers in any spelling, since the incumbent computes them as doubles.
var rounded = json.WithUnmarshalers(json.UnmarshalFromFunc(func(d *jsontext.Decoder, n *int64) error {
	value, err := d.ReadValue()
	*n = wholeOrZero(value)
	return err
}))

// ReadTimeline reads a timeline in the dashboard's form, and passes on its requests.
// An error of use is returned as it is, and any other is a domain.ErrInvalid.
func ReadTimeline(file io.Reader, use func(*trace.Request) error) (trace.Timeline, error) {
	var timeline trace.Timeline
	var useErr error
	fields := map[string]any{"version": &timeline.Version, "startNs": &timeline.StartNs, "endNs": &timeline.EndNs, "durationS": &timeline.DurationS}
	requests := 0
	err := readJSON(file, limits.TraceUnpacked, func(d *jsontext.Decoder) error {
		readRequest := func() error {
			request := &trace.Request{Conversation: trace.Unknown, Worker: trace.Unknown, Phase: trace.Unknown}
			if err := json.UnmarshalDecode(d, request, rounded); err != nil {
				return err
			}
			requests++
			if useErr = use(request); useErr != nil {
				return useErr
			}
			return limits.Requests.Check(requests)
		}
		return eachMember(d, func(member string) error {
			switch {
			case member == "requests":
				return eachElement(d, readRequest)
			case fields[member] != nil:
				return json.UnmarshalDecode(d, fields[member], rounded)
			}
			return d.SkipValue()
		})
	})
	if useErr != nil {
		return timeline, useErr
	}
	return timeline, err
}

// ReadCharts reads the incumbent's chart_series. Any failure is a domain.ErrInvalid.
func ReadCharts(file io.Reader) (*trace.Charts, error) { return readWhole[trace.Charts](file) }

// ReadSummary reads the incumbent's aggregate_stats. Any failure is a domain.ErrInvalid.
func ReadSummary(file io.Reader) (*trace.Summary, error) {
	summary, err := readWhole[trace.Summary](file)
	if err != nil {
		return nil, err
	}
	summary.Timeline = nil
	// The bins of any length that number takes lie below this.
	const mostBins = 128 * trace.BinsPerOctave
	for _, s := range []*trace.Sketch{summary.Lengths.ISL, summary.Lengths.OSL} {
		if s == nil {
			continue
		}
		if s.Version != trace.SketchVersion || s.BinsPerOctave != trace.BinsPerOctave || s.MinBin < 0 || s.MinBin > mostBins-len(s.Counts) {
			return nil, domain.Invalidf("its sequenceLengths are no sketches of version %d", trace.SketchVersion)
		}
	}
	return summary, nil
}

func readWhole[T any](file io.Reader) (*T, error) {
	value := new(T)
	err := readJSON(file, limits.DerivedTrace, func(d *jsontext.Decoder) error { return json.UnmarshalDecode(d, value, rounded) })
	return value, err
}
