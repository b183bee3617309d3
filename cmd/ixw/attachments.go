package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/pull"
)

const (
	retentionSetting = "IXW_ATTACHMENT_DAYS"
	keepForGood      = -1
	maxRetentionDays = 36_500

	downloadEvery = 2 * time.Second
	expireEvery   = time.Minute
)

// retentionDays returns for how long logs, samples, traces and GPU metrics are kept. With 0 none are stored.
func (a *app) retentionDays() (int, error) {
	text := a.getenv(retentionSetting)
	if text == "" {
		return keepForGood, nil
	}
	days, err := strconv.Atoi(text)
	if err != nil || days < 0 || days > maxRetentionDays {
		return 0, fmt.Errorf("%s is %q, expected a number of days from 0 to %d", retentionSetting, text, maxRetentionDays)
	}
	return days, nil
}

func expireAttachments(ctx context.Context, s *store.Store, days int) (removed int, err error) {
	if days == keepForGood {
		return 0, nil
	}
	return s.ExpireAttachments(ctx, time.Now().AddDate(0, 0, -days))
}

// attached prints what went wrong with attachments, and counts the rest for the summary.
func (l *ingestLog) attached(a ingest.Attached) {
	l.attachments += a.Stored
	for _, warning := range a.Warnings {
		l.logf("warning: run %d: %s", a.RunID, warning)
	}
}

// fetchAttachments follows the pulls of a command. What fails stays noted for the next, and is no failure of this one.
func (l *ingestLog) fetchAttachments(ctx context.Context, s *store.Store, github *pull.Source, runIDs []int64) error {
	if l.retentionDays == 0 {
		return nil
	}
	waiting, err := s.HurryAttachmentDownloads(ctx, runIDs)
	if err != nil || waiting == 0 {
		return err
	}
	l.logf("The results are stored. Downloading %s of logs, samples, traces and GPU metrics.", domain.Count(waiting, "artifact"))
	err = github.FetchAttachments(ctx, runIDs, l.attached)
	if _, limited := errors.AsType[*domain.UpstreamError](err); limited {
		l.logf("warning: some are left for the next sync: %v", err)
		return nil
	}
	return err
}

// tidy applies the retention setting at the end of a command, since there may be no server to do so.
func (l *ingestLog) tidy(ctx context.Context, s *store.Store) error {
	if l.attachments > 0 {
		l.logf("Stored %s of logs, samples, traces and GPU metrics.", domain.Count(l.attachments, "file"))
	}
	if l.retentionDays == 0 { // One command that skips attachments does not mean to remove all others.
		return nil
	}
	removed, err := expireAttachments(ctx, s, l.retentionDays)
	if removed > 0 {
		l.logf("Removed %s older than %s.", domain.Count(removed, "file"), retentionSetting)
	}
	return err
}

// keepAttachments downloads what pulls have noted, if there is a GitHub, and applies the retention setting, until ctx ends.
func (a *app) keepAttachments(ctx context.Context, s *store.Store, github *pull.Source) error {
	days, err := a.retentionDays()
	if err != nil || days == 0 {
		return err
	}
	var nextExpiry time.Time
	for failing := false; ; {
		wait, err := downloadEvery, error(nil)
		if time.Now().After(nextExpiry) {
			nextExpiry = time.Now().Add(expireEvery)
			_, err = expireAttachments(ctx, s, days)
		}
		if github != nil && err == nil {
			err = github.FetchAttachments(ctx, nil, ingest.Attached.Log)
		}
		if limit, found := errors.AsType[*domain.UpstreamError](err); found {
			wait = max(wait, time.Until(limit.RetryAt))
		}
		if err != nil && !failing && ctx.Err() == nil {
			slog.Warn("logs, samples, traces and GPU metrics have to wait", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
	}
}
