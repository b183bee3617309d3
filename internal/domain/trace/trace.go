// Package trace holds what an agentic replay records beside its result: its
// requests, its server's metrics, and their summaries. The JSON names are the dashboard's.
package trace

// TimelineVersion is that of the timelines that ixw derives.
const TimelineVersion = 6

// A Request is one request of a timeline. Its times are nanoseconds after the timeline's start.
type Request struct {
	Conversation string `json:"cid"`
	// Replay tells two replays of one conversation apart.
	Replay *int   `json:"ri,omitzero"`
	Turn   int64  `json:"ti"`
	Worker string `json:"wid"`
	Depth  int64  `json:"ad"` // above 0 for a sub-agent
	Phase  string `json:"phase"`

	Credit int64  `json:"credit"` // when it was dispatched
	Start  int64  `json:"start"`
	Ack    *int64 `json:"ack"`
	End    int64  `json:"end"`

	TTFTMs    *float64 `json:"ttftMs"`
	TPOTMs    *float64 `json:"tpotMs"`
	ISL       *float64 `json:"isl"`
	OSL       *float64 `json:"osl"`
	Cancelled bool     `json:"cancelled"`

	// These give its place in the data set.
	SourceTrace string `json:"srcTrace,omitzero"`
	SourceOuter *int64 `json:"srcOuter,omitzero"`
	SourceInner *int64 `json:"srcInner,omitzero"`
	SourceKind  string `json:"srcKind,omitzero"`
}

// Unknown stands for a conversation, worker, phase or role that is not stated.
const Unknown = "unknown"

// Measured reports whether the request counts in summaries.
func (r *Request) Measured() bool {
	return !r.Cancelled && (r.Phase == "profiling" || r.Phase == Unknown)
}

// Failed reports whether it ended with no answer. Such a request has no metrics.
func (r *Request) Failed() bool { return r.OSL == nil && r.TTFTMs == nil }

// A Record is a line of a request file. Its times are still Unix nanoseconds.
type Record struct {
	Request
	// Timed says that it has a start and an end, and so a place on the timeline.
	Timed                 bool
	LatencyMs             *float64
	Session, Parent, Root string
}

// A Timeline says when a replay ran. Its requests are too many to hold, and are streamed.
type Timeline struct {
	Version   int     `json:"version"`
	StartNs   int64   `json:"startNs"`
	EndNs     int64   `json:"endNs"`
	DurationS float64 `json:"durationS"`
}

// A Distribution summarises values. Older imported ones lack P95.
type Distribution struct {
	Mean float64  `json:"mean"`
	P50  float64  `json:"p50"`
	P75  float64  `json:"p75"`
	P90  float64  `json:"p90"`
	P95  *float64 `json:"p95,omitempty"`
	P99  float64  `json:"p99"`
	N    int      `json:"n"`
}

// A Sketch is a histogram of lengths in logarithmic bins. Sketches merge by adding.
type Sketch struct {
	Version       int     `json:"version"`
	BinsPerOctave int     `json:"binsPerOctave"`
	N             int64   `json:"n"`
	ZeroCount     int64   `json:"zeroCount"`
	MinBin        int     `json:"minBin"`
	Counts        []int64 `json:"counts"`
}

// The one form of sketch that there is.
const (
	SketchVersion = 1
	BinsPerOctave = 256
)

// Lengths are the sketches of input and output lengths.
type Lengths struct {
	ISL *Sketch `json:"isl"`
	OSL *Sketch `json:"osl"`
}

// Outcomes count requests. They are zero where only the incumbent's derived values were imported.
type Outcomes struct {
	Total  int `json:"total"`
	Failed int `json:"failed"`
}

// A Summary is the few numbers that stand for a trace. What has no values is nil.
type Summary struct {
	// These are of the measured requests. SecondsPerToken is each one's latency over its output length.
	ISL             *Distribution `json:"isl"`
	OSL             *Distribution `json:"osl"`
	SecondsPerToken *Distribution `json:"e2elPerOsl"`
	Lengths         Lengths       `json:"sequenceLengths"`
	Outcomes        Outcomes      `json:"outcomes,omitzero"`
	// These are of the server's metrics after warm-up, as fractions.
	KVCacheUsage *Distribution `json:"kvCacheUtil"`
	CacheHitRate *Distribution `json:"prefixCacheHitRate"`
	// Waiting is the requests in the queues of all engines.
	Waiting *Distribution `json:"waiting,omitempty"`

	Timeline *Timeline `json:"timeline"`
}

// Interactivity returns the tokens per second that three quarters, and nine tenths, of
// the requests reached from end to end. They are nil without a request that has a latency.
func (s *Summary) Interactivity() (p75, p90 *float64) {
	if s.SecondsPerToken == nil || s.SecondsPerToken.P75 <= 0 || s.SecondsPerToken.P90 <= 0 {
		return nil, nil
	}
	return new(1 / s.SecondsPerToken.P75), new(1 / s.SecondsPerToken.P90)
}
