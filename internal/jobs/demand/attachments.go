package demand

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// A Choice picks the artifacts that a reader needs from those that GitHub has.
type Choice func([]*store.AttachmentDownload) []*store.AttachmentDownload

// EnsureAttachments downloads the chosen artifacts of a stored run, unless that has been done.
// It returns the names of those that could not be had. A failure of the fetch as a whole is a *RunError.
func (f *Fetcher) EnsureAttachments(ctx context.Context, runID int64, kind domain.AttachmentKind, choose Choice) (missing []string, err error) {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	listed, isKnown, err := f.downloads(ctx, runID, kind)
	if err == nil && !isKnown { // The run may have come from a folder or an import.
		if err = f.share(waiting, runID, "list", func(ctx context.Context) error { return f.listOnce(ctx, runID) }); err == nil {
			listed, _, err = f.downloads(ctx, runID, kind)
		}
	}
	due := slices.DeleteFunc(choose(slices.Clone(listed)), func(d *store.AttachmentDownload) bool { return d.Done || d.Tries > 0 && time.Now().Before(d.NextTryAt) })
	if err == nil && len(due) > 0 {
		// Named by the last, which stays due until the others are done.
		if err = f.share(waiting, runID, fmt.Sprint(due[len(due)-1].ArtifactID), func(ctx context.Context) error { return f.download(ctx, due) }); err == nil {
			listed, _, err = f.downloads(ctx, runID, kind)
		}
	}
	for _, d := range choose(listed) {
		if !d.Done || d.LastError != "" {
			missing = append(missing, d.Name)
		}
	}
	return missing, err
}

// downloads returns what GitHub is known to have of a kind, marking as done what came by another way.
func (f *Fetcher) downloads(ctx context.Context, runID int64, kind domain.AttachmentKind) (listed []*store.AttachmentDownload, isKnown bool, err error) {
	err = f.store.Read(ctx, func(s *store.Snapshot) error {
		stored, err := s.Attachments(ctx, runID)
		if err != nil {
			return err
		}
		listed, err = s.AttachmentDownloads(ctx, runID)
		isKnown = len(listed) > 0 || slices.ContainsFunc(stored, func(a *store.StoredAttachment) bool { return isOfArtifact(a, kind) })
		listed = slices.DeleteFunc(listed, func(d *store.AttachmentDownload) bool { return d.Kind != kind })
		for _, d := range listed {
			d.Done = d.Done || slices.ContainsFunc(stored, func(a *store.StoredAttachment) bool { return a.Artifact == d.Name && a.Attempt == d.Attempt })
		}
		return err
	})
	return listed, isKnown, err
}

// listOnce remembers its answer under the run's negated id.
func (f *Fetcher) listOnce(ctx context.Context, runID int64) error {
	if remembered, _ := f.answers.Get(-runID); time.Now().Before(remembered.until) {
		return remembered.err
	}
	if err := f.spend(ctx); err != nil {
		return err
	}
	err, memory := f.github.ListAttachments(ctx, runID), f.limits.Memory
	if domain.IsFinal(err) { // GitHub does not have the run.
		err = nil
	} else if err != nil {
		memory = min(memory, outageMemory)
	}
	f.answers.Add(-runID, answer{err, time.Now().Add(memory)})
	return err
}

// download goes on past an artifact that fails by itself.
func (f *Fetcher) download(ctx context.Context, due []*store.AttachmentDownload) error {
	if err := f.spend(ctx); err != nil {
		return err
	}
	for _, d := range due {
		attached, err := f.github.FetchAttachment(ctx, new(*d), f.limits.Bytes)
		attached.Log()
		upstream, isUpstream := errors.AsType[*domain.UpstreamError](err)
		failedByItself := isUpstream && upstream.RetryAt.IsZero() || errors.Is(err, domain.ErrInvalid) && !errors.Is(err, domain.ErrOnDemandFull)
		if err != nil && !failedByItself {
			return err
		}
	}
	return nil
}

// isOfArtifact reports whether a file is of a kind, or came in an artifact that is mainly of it.
func isOfArtifact(a *store.StoredAttachment, kind domain.AttachmentKind) bool {
	main, _ := sidefile.KindOf(a.Artifact)
	return a.Kind == kind || main == kind
}
