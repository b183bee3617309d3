package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/warehouse/folder"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
)

// An upload is an artifact on GitHub and, once fetched, what it holds.
type upload struct {
	github.Artifact
	// file is the name of its content, if that turns out to be no zip.
	file     string
	fetched  bool
	contents []*decode.Artifact
	// hasOnlyResults is set when this pull has seen that it holds no attachment.
	hasOnlyResults bool
}

// mayHoldResults also keeps an artifact from taking a reserved name, all of which are of no known class.
func mayHoldResults(name string) bool {
	class := decode.Classify(name)
	return (class == decode.Results || class == decode.JobEval || name == decode.ReuseBundle) && !strings.Contains(name, "/")
}

// fetchResults fetches the merged files first, and then whatever they are not proven to contain.
func (p *pull) fetchResults(ctx context.Context) error {
	for _, attempt := range p.attempts {
		if err := p.fetchAll(ctx, attempt.uploads, func(u *upload) bool { return !decode.IsPerJob(u.Name) }); err != nil {
			return err
		}
	}
	if p.latest().Attempt == 1 {
		return p.fetchUncovered(ctx, p.latest())
	}
	// Which job's upload replaces which is beyond what merged files can show.
	for _, attempt := range p.attempts {
		if err := p.fetchAll(ctx, attempt.uploads, func(*upload) bool { return true }); err != nil {
			return err
		}
	}
	return p.standInForSkipped(ctx, p.attempts[0])
}

func (p *pull) fetchAll(ctx context.Context, uploads []*upload, wanted func(*upload) bool) error {
	for _, u := range uploads {
		if wanted(u) {
			if err := p.fetch(ctx, u); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pull) skippedKey() string { return fmt.Sprint("skipped/", p.runID) }

// fetchUncovered also fetches what an earlier pull stored a version of, since that would outrank the merged file.
func (p *pull) fetchUncovered(ctx context.Context, attempt *pulledAttempt) error {
	needed := uncovered(attempt.uploads)
	err := p.fetchAll(ctx, attempt.uploads, func(u *upload) bool {
		return slices.Contains(needed, u) || slices.Contains(attempt.storedNames, u.Name)
	})
	if err != nil || !slices.ContainsFunc(attempt.uploads, func(u *upload) bool { return !u.fetched }) {
		return err
	}
	var copies []domain.Artifact
	for _, u := range attempt.uploads {
		for _, a := range u.contents {
			if len(a.Rows) > 0 && !decode.IsPerJob(u.Name) && !decode.IsLost(a.Artifact) {
				copies = append(copies, domain.Artifact{Name: a.Name + "-of-attempt-1", Files: a.Files})
			}
		}
	}
	return p.store.SaveDownload(ctx, p.runID, p.skippedKey(), copies)
}

// standInForSkipped makes up for skipped uploads that "re-run all jobs" has
// since removed. Under another name, the merged files that held their rows are inherited as they would have been.
func (p *pull) standInForSkipped(ctx context.Context, first *pulledAttempt) error {
	if first.Attempt != 1 || slices.ContainsFunc(first.uploads, func(u *upload) bool { return decode.IsPerJob(u.Name) }) {
		return nil
	}
	copies, _, err := p.store.Download(ctx, p.skippedKey())
	first.extra = append(first.extra, copies...)
	return err
}

func (p *pull) fetch(ctx context.Context, u *upload) error {
	if u.fetched {
		return nil
	}
	artifacts, err := p.once(ctx, fmt.Sprint("artifact/", u.ID), func() (artifacts []domain.Artifact, err error) {
		if u.Expired {
			return nil, &domain.UpstreamError{Status: http.StatusGone}
		}
		if p.downloadedBytes += u.Size; p.isAnonymous() && p.downloadedBytes > limits.AnonymousDownloads.Max {
			return nil, limits.AnonymousDownloads.Err()
		}
		var tooLarge error
		err = p.api.Download(ctx, u.Artifact, p.zipLimit(), func(zip io.ReaderAt, size int64) {
			u.hasOnlyResults = !holdsAttachments(u.Name, zip, size)
			var contents *folder.Contents
			contents, tooLarge = p.read(u, zip, size)
			artifacts, p.outcome.Warnings = contents.Artifacts, append(p.outcome.Warnings, contents.Warnings...)
		})
		if err = cmp.Or(err, tooLarge); errors.Is(err, domain.ErrInvalid) {
			err = fmt.Errorf("%s: %w", u.Name, err)
		}
		return artifacts, err
	})
	if github.IsGone(err) { // The loss goes on the run's report, where it keeps the gate from passing.
		artifacts, err = []domain.Artifact{{Name: u.Name, Files: []domain.File{decode.Unreadable("", errors.New(domain.ExpiredReason))}}}, nil
	}
	if err != nil {
		return err
	}
	for i := range artifacts {
		artifacts[i].UploadedAt = u.CreatedAt.UTC()
	}
	u.contents, err = decode.ReadRun(artifacts)
	for _, a := range u.contents {
		p.rows += len(a.Rows)
	}
	u.fetched = true
	return cmp.Or(err, limits.Rows.Check(p.rows))
}

func (p *pull) isAnonymous() bool { return p.options.AnonymousBytes > 0 }

func (p *pull) allowance() folder.Allowance {
	if p.isAnonymous() {
		return folder.Anonymous
	}
	return folder.Usual
}

func (p *pull) zipLimit() limits.Limit {
	if p.isAnonymous() {
		return limits.AnonymousDownload
	}
	return limits.Download
}

// once returns what download gave the first time that anything asked for key.
func (p *pull) once(ctx context.Context, key string, download func() ([]domain.Artifact, error)) ([]domain.Artifact, error) {
	artifacts, found, err := p.store.Download(ctx, key)
	if err == nil && !found {
		artifacts, err = download()
	}
	if err != nil {
		return nil, err
	}
	size := int64(domain.SizeOf(artifacts))
	if p.keptBytes += size; p.keptBytes > p.allowance().Results.Max {
		return nil, p.allowance().Results.Err()
	}
	if found {
		return artifacts, nil
	}
	if err := p.charge(ctx, size); err != nil {
		return nil, err
	}
	return artifacts, p.store.SaveDownload(ctx, p.runID, key, artifacts)
}

// charge counts bytes about to be stored for an anonymous caller.
func (p *pull) charge(ctx context.Context, bytes int64) error {
	if !p.isAnonymous() || bytes == 0 {
		return nil
	}
	fits, err := p.store.ChargeOnDemand(ctx, p.runID, bytes, p.options.AnonymousBytes)
	if err == nil && !fits {
		return domain.ErrOnDemandFull
	}
	return err
}
