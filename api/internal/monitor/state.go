package monitor

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("ixw_"+name, help, labels, nil)
}

var (
	buildInfo = describe("build_info", "Always 1.", "version")

	cacheHits    = describe("cache_hits_total", "Requests answered from the reply cache.")
	cacheMisses  = describe("cache_misses_total", "Requests that waited for their reply to be built.")
	cacheBuilds  = describe("cache_builds_total", "Replies built, for readers or ahead of them after a write.")
	cacheEntries = describe("cache_entries", "Replies in the cache.")
	cacheBytes   = describe("cache_bytes", "Size of the replies in the cache.")

	laneWaiting = describe("admission_waiting", "Requests that wait for room in a lane.", "lane")
	laneRefused = describe("admission_refused_total", "Requests that were refused room in a lane.", "lane")

	quotaLimit     = describe("github_quota_limit", "Requests that the token may make in an hour.")
	quotaRemaining = describe("github_quota_remaining", "Requests left, as GitHub last told this process.")
	quotaReset     = describe("github_quota_reset_timestamp_seconds", "When the quota starts afresh.")

	databaseUp  = describe("database_up", "1 if the database answered this scrape.")
	queueDepth  = describe("queue_depth", "Runs that are waiting to be pulled, or being pulled.")
	failedPulls = describe("failed_pulls", "Runs whose last pull failed. One given up on counts for a week.")
	syncLag     = describe("sync_lag_seconds", "Time since the start of the last poll that saw every run.")
	pollFailing = describe("sync_poll_failing", "1 if the last poll failed.")
	heldRows    = describe("held_rows", "Rows kept from publication by an unknown model or hardware.")
	alerts      = describe("alerts", "Published regressions, failed evals and lost curves.", "state")
	rejected    = describe("rejected_rows", "Rows that could not be read or used.")

	followLag     = describe("follow_lag_seconds", "Time since the start of the last pass that left nothing to copy.", "source")
	followFailing = describe("follow_failing", "1 if the last pass failed, or could not copy a run.", "source")
)

// state is a collector of what is read at each scrape. A value that is not known is left out, never sent as 0.
type state struct{ Options }

// Describe sends nothing, which tells Prometheus that the metrics vary.
func (*state) Describe(chan<- *prometheus.Desc) {}

func (s *state) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	gauge(buildInfo, 1, s.Version)

	cache := s.Cache.Stats()
	metrics <- prometheus.MustNewConstMetric(cacheHits, prometheus.CounterValue, float64(cache.Hits))
	metrics <- prometheus.MustNewConstMetric(cacheMisses, prometheus.CounterValue, float64(cache.Misses))
	metrics <- prometheus.MustNewConstMetric(cacheBuilds, prometheus.CounterValue, float64(cache.Builds))
	gauge(cacheEntries, float64(cache.Entries))
	gauge(cacheBytes, float64(cache.Bytes))

	for _, lane := range s.Cache.Gate.Stats() {
		gauge(laneWaiting, float64(lane.Waiting), lane.Lane)
		metrics <- prometheus.MustNewConstMetric(laneRefused, prometheus.CounterValue, float64(lane.Refused), lane.Lane)
	}

	if s.GitHub != nil {
		if limit, remaining, reset := s.GitHub.Quota(); limit > 0 {
			gauge(quotaLimit, float64(limit))
			gauge(quotaRemaining, float64(remaining))
			gauge(quotaReset, float64(reset.Unix()))
		}
	}

	w, err := s.readWarehouse()
	if gauge(databaseUp, oneIf(err == nil)); err != nil {
		return
	}
	gauge(queueDepth, float64(w.sync.Waiting))
	gauge(failedPulls, float64(w.sync.Failed))
	gauge(pollFailing, oneIf(w.sync.PollError != nil))
	if w.sync.PolledAt != nil {
		gauge(syncLag, time.Since(*w.sync.PolledAt).Seconds())
	}
	for _, followed := range w.followed {
		gauge(followFailing, oneIf(followed.Error != nil), followed.Source)
		if followed.CaughtUpAt != nil {
			gauge(followLag, time.Since(*followed.CaughtUpAt).Seconds(), followed.Source)
		}
	}
	for _, state := range domain.AlertStates {
		gauge(alerts, float64(w.alerts[state]), state)
	}
	gauge(heldRows, float64(w.rows.Held))
	gauge(rejected, float64(w.rows.Rejected))
}

type warehouseState struct {
	sync     store.SyncStatus
	rows     domain.Counts
	alerts   map[string]int
	followed []store.FollowedSource
}

func (s *state) readWarehouse() (w warehouseState, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), databaseTimeout)
	defer cancel()
	err = s.Store.Read(ctx, func(snapshot *store.Snapshot) (err error) {
		if w.sync, err = snapshot.SyncStatus(ctx); err == nil {
			w.rows, err = snapshot.RowCounts(ctx)
		}
		if err == nil {
			w.alerts, err = snapshot.AlertCounts(ctx)
		}
		if err == nil {
			w.followed, err = snapshot.FollowedSources(ctx)
		}
		return err
	})
	return w, err
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
