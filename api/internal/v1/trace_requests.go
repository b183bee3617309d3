package v1

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain/trace"
	"github.com/inferencex/ixw/internal/query/traces"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

const chartDataVersion = 602

// timelineOf returns the trace of the point that the request names, if it has a timeline.
func (f files) timelineOf(c echo.Context) (t *traces.Trace, err error) {
	ctx := c.Request().Context()
	id, err := pointID(c.QueryParams())
	if err != nil {
		return nil, err
	}
	err = f.Cache.Read(ctx, func(s *store.Snapshot) (err error) {
		t, err = traces.Of(ctx, s, id)
		return err
	})
	if err == nil && t.Timeline == nil {
		err = notFound("Not found")
	}
	return t, orNotFound(err)
}

func (f files) requestTimeline(c echo.Context) error {
	t, err := f.timelineOf(c)
	if err != nil {
		return err
	}
	return replies.Stream(c, jsonHeader, string(t.TimelineJSON().SHA256), func(w io.Writer) error {
		_, err := io.Copy(w, f.Store.ReadContent(c.Request().Context(), t.TimelineJSON()).From(0))
		return err
	})
}

// requestChartData packs the timeline. Its tables follow the requests, which fill them.
func (f files) requestChartData(c echo.Context) error {
	t, err := f.timelineOf(c)
	if err != nil {
		return err
	}
	return replies.Stream(c, jsonHeader, "packed "+string(t.TimelineJSON().SHA256), func(w io.Writer) error {
		var conversations, phases table[string]
		requests := jsonList{w: w}
		_, _ = io.WriteString(w, `{"requests":[`)
		err := t.EachRequest(c.Request().Context(), f.Store, func(r *trace.Request) error {
			cancelled := 0
			if r.Cancelled {
				cancelled = 1
			}
			return requests.add([]any{conversations.index(r.Conversation), phases.index(r.Phase), microseconds(r.Start), microseconds(r.End),
				threeDecimals(r.TTFTMs), threeDecimals(r.TPOTMs), r.ISL, r.OSL, cancelled})
		})
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(w, `],%s}`, members(map[string]any{
			"version": chartDataVersion, "timelineVersion": trace.TimelineVersion,
			"startNs": t.Timeline.StartNs, "endNs": t.Timeline.EndNs, "durationS": t.Timeline.DurationS,
			"cids": &conversations, "phases": &phases,
		}))
		return err
	})
}

func microseconds(nanoseconds int64) int64 { return int64(math.Round(float64(nanoseconds) / 1000)) }

func threeDecimals(value *float64) *float64 {
	if value == nil {
		return nil
	}
	return new(math.Round(*value*1000) / 1000)
}

func (f files) traceHistograms(c echo.Context) error {
	ctx := c.Request().Context()
	ids, err := pointIDs(c.QueryParams(), maxSummaryIDs)
	if err != nil {
		return err
	}
	var found map[int64]*traces.Trace
	err = f.Cache.Read(ctx, func(s *store.Snapshot) (err error) {
		found, err = traces.Find(ctx, s, ids)
		return err
	})
	if err != nil {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id int64) bool { return found[id] == nil || found[id].Timeline == nil })
	var version []byte
	for _, id := range ids {
		version = fmt.Appendf(version, "%d %x ", id, found[id].LengthsJSON().SHA256)
	}
	return replies.Stream(c, jsonHeader, string(version), func(w io.Writer) error {
		_, _ = io.WriteString(w, "{")
		for i, id := range ids {
			if i > 0 {
				_, _ = io.WriteString(w, ",")
			}
			// The id becomes the first member of the stored object.
			_, _ = fmt.Fprintf(w, `"%d":{"id":%d,`, id, id)
			if _, err := io.Copy(w, f.Store.ReadContent(ctx, found[id].LengthsJSON()).From(int64(len("{")))); err != nil {
				return err
			}
		}
		_, err := io.WriteString(w, "}")
		return err
	})
}
