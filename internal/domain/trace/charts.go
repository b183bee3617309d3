package trace

// A Line is values over time, by ascending time.
type Line []Sample

// A Sample is a value at T seconds after the start of the server's metrics, which is not that of the timeline.
type Sample struct {
	T     float64 `json:"t"`
	Value float64 `json:"value"`
}

// A Queue is the requests in the server at one time.
type Queue struct {
	T       float64 `json:"t"`
	Running float64 `json:"running"`
	Waiting float64 `json:"waiting"`
	Total   float64 `json:"total"`
}

// An EngineLine is the use of one engine's KV cache.
type EngineLine struct {
	Label  string `json:"engineLabel"`
	Points Line   `json:"points"`
}

// CacheCharts are the charts that the whole server and each of its sources have under the same names.
type CacheCharts struct {
	KVCacheUsage         Line            `json:"kvCacheUsage"`
	KVCacheUsageByEngine []EngineLine    `json:"kvCacheUsageByEngine"`
	HostKVCacheUsage     Line            `json:"hostKvCacheUsage"`
	PrefixCacheHitRate   Line            `json:"prefixCacheHitRate"`
	PrefixCacheHitsTPS   Line            `json:"prefixCacheHitsTps"`
	PromptTokensBySource map[string]Line `json:"promptTokensBySource"`
	QueueDepth           []Queue         `json:"queueDepth"`
}

// Charts is a server's metrics over time, warm-up included.
type Charts struct {
	StartNs   int64   `json:"startNs"`
	EndNs     int64   `json:"endNs"`
	DurationS float64 `json:"durationS"`
	Slices    int     `json:"timeslicesCount"`
	CacheCharts
	PrefillTPS Line `json:"prefillTps"`
	DecodeTPS  Line `json:"decodeTps"`
	// Sources is empty unless the point is disaggregated.
	Sources []SourceCharts `json:"metricSources"`
}

// SourceCharts is the metrics of one worker or router.
type SourceCharts struct {
	Source Source `json:"source"`
	CacheCharts
	PromptTPS     Line `json:"promptTps"`
	GenerationTPS Line `json:"generationTps"`
}

// A Source is a worker or router of a disaggregated server. Only imported ones have DPRank and Engine.
type Source struct {
	ID         string  `json:"id"`
	Adapter    string  `json:"adapter"`
	Role       string  `json:"role"`
	Endpoint   *string `json:"endpointUrl"`
	NativeRole *string `json:"nativeRole"`
	WorkerID   *string `json:"workerId"`
	DPRank     *string `json:"dpRank"`
	Engine     *string `json:"engine"`
}
