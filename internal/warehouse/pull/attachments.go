package pull

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/attach"
	"github.com/inferencex/ixw/internal/warehouse/folder"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
)

const (
	// downloadLease is how long the download of a killed process waits for another.
	downloadLease      = 15 * time.Minute
	maxDownloadBackoff = 6 * time.Hour
)

// A sideUpload is what a pull notes of an artifact that holds attachments.
type sideUpload struct {
	github.Artifact
	// Results is the job's own upload, where the pull skipped it. It tells which of the merged rows are the job's.
	Results *github.Artifact `json:"results,omitempty"`
}

// noteAttachments only lists what is to be downloaded, so that no result waits for it.
func (p *pull) noteAttachments(ctx context.Context) error {
	var downloads []store.AttachmentDownload
	for _, a := range p.listed { // oldest first
		kind, job := sidefile.KindOf(a.Name)
		if a.Name == decode.ReuseBundle {
			kind = domain.ServerLog
		}
		if kind == "" || a.Expired || strings.Contains(a.Name, "/") {
			continue
		}
		attempt := p.ownerOf(a)
		d := store.AttachmentDownload{ArtifactID: a.ID, RunID: cmp.Or(p.source.RunID, p.runID), Attempt: cmp.Or(p.source.Attempt, attempt.Attempt),
			Name: a.Name, Kind: kind, Wanted: p.options.AnonymousBytes == 0}
		noted := sideUpload{Artifact: a}
		for _, u := range attempt.uploads {
			d.Done = d.Done || u.ID == a.ID && u.hasOnlyResults
			if kind != domain.EvalSamples && !u.fetched && slices.Contains(sidefile.ResultsOfJob(job), u.Name) {
				noted.Results = &u.Artifact
			}
		}
		d.Upload, _ = json.Marshal(noted) // text, numbers and times that came from JSON
		downloads = slices.DeleteFunc(downloads, func(old store.AttachmentDownload) bool { return old.Name == d.Name && old.Attempt == d.Attempt })
		downloads = append(downloads, d)
	}
	slices.SortFunc(downloads, func(a, b store.AttachmentDownload) int { return cmp.Compare(a.ArtifactID, b.ArtifactID) })
	return p.store.NoteAttachmentDownloads(ctx, downloads)
}

// holdsAttachments spares a second download of results that came without any.
func holdsAttachments(name string, zip io.ReaderAt, size int64) (found bool) {
	if kind, _ := sidefile.KindOf(name); kind == "" && name != decode.ReuseBundle {
		return false
	}
	folder.EachSideArtifactIn(name, zip, size, func(artifact string, files fs.FS, err error) {
		found = found || err == nil && attach.HasAny(artifact, files)
	})
	return found
}

// ListAttachments notes, for an anonymous caller, the attachments on GitHub of a run that came from elsewhere.
func (g *Source) ListAttachments(ctx context.Context, runID int64) error {
	p := &pull{Source: g, api: g.client.With(hurried), runID: runID, options: domain.PullOptions{AnonymousBytes: 1}, outcome: &warehouse.Outcome{}}
	if err := p.list(ctx); err != nil {
		return err
	}
	return p.noteAttachments(ctx)
}

// FetchAttachments downloads the logs, samples and GPU metrics that pulls have
// noted and that are due, of some runs or with nil of all. report hears of each
// artifact. It leaves half of the rate limit to results, and stops there with a *domain.UpstreamError.
func (g *Source) FetchAttachments(ctx context.Context, runIDs []int64, report func(attach.Attached)) error {
	err := g.fetchDueAttachments(ctx, runIDs, report)
	if ctx.Err() != nil {
		return err
	}
	if adoptErr := warehouse.AdoptTraces(ctx, g.store); adoptErr != nil {
		return adoptErr
	}
	return err
}

func (g *Source) fetchDueAttachments(ctx context.Context, runIDs []int64, report func(attach.Attached)) error {
	for {
		d, err := g.store.ClaimAttachmentDownload(ctx, runIDs, downloadLease)
		if err != nil || d == nil {
			return err
		}
		attached, err := g.FetchAttachment(ctx, d, 0)
		if ctx.Err() != nil || !retryTime(err).IsZero() {
			return cmp.Or(ctx.Err(), err)
		}
		if err != nil {
			attached.Warnings = append(attached.Warnings, fmt.Sprintf("%q will be tried again: %v", d.Name, err))
		}
		report(attached)
	}
}

// retryTime is zero unless err is a rate limit.
func retryTime(err error) time.Time {
	if limit, found := errors.AsType[*domain.UpstreamError](err); found {
		return limit.RetryAt
	}
	return time.Time{}
}

// FetchAttachment tries one download, and records how that went. An error is one that may pass.
// anonymousBytes is as in PullOptions.
func (g *Source) FetchAttachment(ctx context.Context, d *store.AttachmentDownload, anonymousBytes int64) (attach.Attached, error) {
	p := &pull{Source: g, api: g.client.With(hurried), runID: d.RunID, options: domain.PullOptions{AnonymousBytes: anonymousBytes}}
	a := attach.NewAttacher(g.store, d.RunID, d.Attempt)
	err := p.downloadAttachments(ctx, d, a)
	switch {
	case errors.Is(err, domain.ErrOnDemandFull), anonymousBytes > 0 && errors.Is(err, domain.ErrInvalid):
		return a.Attached, err // The limits of anonymous callers are no reason to give it up.
	case err == nil, domain.IsFinal(err):
		if err != nil {
			a.Warn(d.Name, err)
		}
		d.Done, d.LastError, err = true, strings.Join(a.Warnings, "\n"), nil
	case ctx.Err() != nil, !retryTime(err).IsZero():
		d.NextTryAt = retryTime(err)
	default:
		d.Tries, d.LastError = d.Tries+1, err.Error()
		d.NextTryAt = time.Now().Add(min(5*time.Second<<min(2*(d.Tries-1), 16), maxDownloadBackoff))
	}
	return a.Attached, errors.Join(err, g.store.FinishAttachmentDownload(context.WithoutCancel(ctx), d))
}

func (p *pull) downloadAttachments(ctx context.Context, d *store.AttachmentDownload, a *attach.Attacher) (err error) {
	var u sideUpload
	if err := json.Unmarshal(d.Upload, &u); err != nil {
		return err
	}
	if u.Results != nil {
		if a.PointIDs, err = p.pointsOfJob(ctx, d, *u.Results); err != nil {
			return err
		}
	}
	var saveErr error
	err = p.api.Download(ctx, u.Artifact, p.zipLimit(), func(zip io.ReaderAt, size int64) {
		if saveErr = p.charge(ctx, size); saveErr == nil {
			saveErr = a.Visit(ctx, func(visit folder.SideVisitor) { folder.EachSideArtifactIn(u.Name, zip, size, visit) })
		}
	})
	return cmp.Or(err, saveErr)
}

// pointsOfJob returns the stored points that a job's skipped upload holds.
// Only the first of the job's other artifacts has to download it.
func (p *pull) pointsOfJob(ctx context.Context, d *store.AttachmentDownload, results github.Artifact) ([]int64, error) {
	_, name := sidefile.KindOf(d.Name)
	linked, err := p.store.PointsLinkedToJob(ctx, d.RunID, d.Attempt, name)
	if err != nil || len(linked) > 0 {
		return linked, err
	}
	var job []*decode.Artifact
	err = p.api.Download(ctx, results, p.zipLimit(), func(zip io.ReaderAt, size int64) {
		job = decode.ReadAll(folder.ReadArtifact(results.Name, zip, size).Artifacts)
	})
	if domain.IsFinal(err) {
		return nil, nil // The log is still worth keeping: a folder may bring the job's results.
	}
	if err != nil {
		return nil, err
	}
	return attach.PointsOfJob(ctx, p.store, p.runID, job)
}
