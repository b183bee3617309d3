package limits

// Traces. Their files are streamed, so these bound what is kept of them in memory.
var (
	TraceUnpacked = size(16*gib, "a trace file, unpacked")
	TraceValue    = size(16*mib, "one line or value of a trace file")
	Requests      = count(2_000_000, "requests in a trace")
	MetricSeries  = count(20_000, "series in a server metrics file")
	MetricSlices  = count(8_000_000, "slices of charted metrics in a server metrics file")
	DerivedTrace  = size(256*mib, "the imported charts or statistics of a trace")
)
