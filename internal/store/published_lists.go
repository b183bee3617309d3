package store

import (
	"context"
	"time"
)

// DaysWithRuns returns, ascending, the days from first to last for which RunsOfDay has any.
func (s *Snapshot) DaysWithRuns(ctx context.Context, first, last time.Time) (days []time.Time, err error) {
	err = s.tx.QueryRow(ctx, `SELECT array(
		SELECT DISTINCT (dated_at AT TIME ZONE 'UTC')::date FROM runs
		WHERE dated_at >= $1 AND dated_at < $2 AND status = 'official' AND reuses_run_id IS NULL ORDER BY 1)`, first, last.AddDate(0, 0, 1)).Scan(&days)
	return days, wrap(err, "listing the days with runs")
}

// PublishedImages returns the images of official runs, the one used last first.
func (s *Snapshot) PublishedImages(ctx context.Context) (images []string, err error) {
	err = s.tx.QueryRow(ctx, `SELECT array(
		SELECT image FROM published_lines WHERE image IS NOT NULL GROUP BY image ORDER BY max(day) DESC, image COLLATE "C")`).Scan(&images)
	return images, wrap(err, "listing published images")
}
