package attach

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/inferencex/ixw/internal/analysis/tracestats"
	"github.com/inferencex/ixw/internal/decode/tracefile"
	"github.com/inferencex/ixw/internal/domain/redact"
	"github.com/inferencex/ixw/internal/domain/trace"
	"github.com/inferencex/ixw/internal/spool"
	"github.com/inferencex/ixw/internal/store"
)

// A requestSpool keeps requests on disk until all are read, since their order and origin are not known before.
type requestSpool struct {
	file   *os.File
	out    *bufio.Writer
	size   int64
	places []spooledRequest
}

type spooledRequest struct {
	start, offset int64
	bytes         int32
	session       tracestats.Session
}

func (s *requestSpool) add(request *trace.Request, session tracestats.Session) error {
	encoded, err := json.Marshal(request, storedJSON)
	if err != nil {
		return err
	}
	s.places = append(s.places, spooledRequest{start: request.Start, offset: s.size, bytes: int32(len(encoded)), session: session})
	s.size += int64(len(encoded))
	_, err = s.out.Write(encoded)
	return err
}

// eachInOrder passes on the requests by their start, with their replays' numbers and their times counted from startNs.
func (s *requestSpool) eachInOrder(startNs int64, replays []int, use func(*trace.Request) error) error {
	if err := s.out.Flush(); err != nil {
		return err
	}
	slices.SortFunc(s.places, func(a, b spooledRequest) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.offset, b.offset))
	})
	var encoded []byte
	for _, place := range s.places {
		encoded = slices.Grow(encoded[:0], int(place.bytes))[:place.bytes]
		if _, err := s.file.ReadAt(encoded, place.offset); err != nil {
			return err
		}
		var r trace.Request
		if err := json.Unmarshal(encoded, &r); err != nil {
			return err
		}
		r.Credit, r.Start, r.End = r.Credit-startNs, r.Start-startNs, r.End-startNs
		if r.Ack != nil {
			*r.Ack -= startNs
		}
		if replays[place.session] >= 0 {
			r.Replay = &replays[place.session]
		}
		if err := use(&r); err != nil {
			return err
		}
	}
	return nil
}

func (d *derivation) fromRequests(file io.Reader) (err error) {
	onDisk, err := spool.New()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, onDisk.Close()) }()
	requests := &requestSpool{file: onDisk, out: bufio.NewWriter(onDisk)}
	var tally tracestats.Tally
	var replays tracestats.Replays
	skipped, err := tracefile.EachRequest(file, func(record *trace.Record) error {
		tally.Add(record)
		session := replays.Add(record)
		if !record.Timed {
			return nil
		}
		return requests.add(&record.Request, session)
	})
	if err != nil {
		return err
	}
	if skipped.Lines > 0 {
		d.Flaw = fmt.Sprintf("is incomplete: %s", skipped)
	}
	d.Summary = tally.Summary()
	timeline := d.Summary.Timeline
	if timeline == nil {
		return nil
	}
	numbers := replays.Numbers()
	return d.timelineDetails(func(use func(*trace.Request) error) (trace.Timeline, error) {
		return *timeline, requests.eachInOrder(timeline.StartNs, numbers, use)
	})
}

// fromTimeline summarises lengths too, for an import whose own summary is missing or has no sketches.
func (d *derivation) fromTimeline(file io.Reader) error {
	var tally tracestats.Tally
	var timeline trace.Timeline
	requests := 0
	err := d.timelineDetails(func(use func(*trace.Request) error) (_ trace.Timeline, err error) {
		timeline, err = tracefile.ReadTimeline(file, func(r *trace.Request) error {
			requests++
			tally.Add(&trace.Record{Request: *r})
			return use(r)
		})
		return timeline, err
	})
	d.Summary = tally.Summary()
	if requests > 0 {
		d.Summary.Timeline = &timeline
	}
	return err
}

// timelineDetails packs the timeline that each goes through, and its lengths.
func (d *derivation) timelineDetails(each func(use func(*trace.Request) error) (trace.Timeline, error)) error {
	var lengths struct {
		ISL []float64 `json:"isl"`
		OSL []float64 `json:"osl"`
	}
	err := d.detail(store.TimelineDetail, func(w io.Writer) error {
		_, _ = io.WriteString(w, `{"requests":[`) // A failed write fails the next too.
		separator := ""
		timeline, err := each(func(r *trace.Request) error {
			if r.ISL != nil {
				lengths.ISL = append(lengths.ISL, *r.ISL)
			}
			if r.OSL != nil {
				lengths.OSL = append(lengths.OSL, *r.OSL)
			}
			encoded, err := json.Marshal(r, storedJSON)
			if err != nil {
				return err
			}
			_, _ = io.WriteString(w, separator)
			separator = ","
			_, err = w.Write(redact.Bytes(encoded))
			return err
		})
		if err != nil {
			return err
		}
		rest, err := json.Marshal(timeline)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(w, "],%s", rest[len("{"):])
		return err
	})
	if err != nil {
		return err
	}
	return d.valueDetail(store.LengthsDetail, lengths)
}
