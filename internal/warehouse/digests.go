package warehouse

import (
	"context"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// SetDigest records what an image stood for in one run, and returns how many points ran it.
func SetDigest(ctx context.Context, s *store.Store, runID int64, image domain.Image, digest, by, reason string) (points int, err error) {
	if pinned := image.Digest.Value; pinned != "" {
		return 0, domain.Invalidf("%s names its digest already", image.Ref)
	}
	err = write(ctx, s, func(w *writer) error {
		if _, err := w.tx.Run(ctx, runID); err != nil {
			return err
		}
		all, _, err := w.tx.AllResults(ctx, runID)
		if err != nil {
			return err
		}
		var others []string
		for _, p := range all {
			if p.Image.Canonical == image.Canonical && p.Image.Ref != "" {
				points++
			} else if p.Image.Ref != "" && !slices.Contains(others, p.Image.Ref) {
				others = append(others, p.Image.Ref)
			}
		}
		if points == 0 {
			return domain.NotFoundf("no point of run %d ran %s; its images are [%s]", runID, image.Ref, strings.Join(others, ", "))
		}
		recorded := domain.Digest{Value: digest, Source: domain.DigestFromOperator, At: now()}
		if err := w.tx.AddDigest(ctx, runID, image.Canonical, recorded, by, reason); err != nil {
			return err
		}
		return w.settle(ctx, runID)
	})
	return points, err
}

// AddRegistryDigests records what registries say now, by canonical image reference. An earlier answer is never overwritten.
func AddRegistryDigests(ctx context.Context, s *store.Store, runID int64, digests map[string]string) error {
	return write(ctx, s, func(w *writer) error {
		known, err := w.tx.Digests(ctx, runID)
		for image, digest := range digests {
			if _, found := known[image]; !found && err == nil {
				err = w.tx.AddDigest(ctx, runID, image, domain.Digest{Value: digest, Source: domain.DigestFromRegistry, At: now()}, "ixw", "")
			}
		}
		if err != nil {
			return err
		}
		return w.settle(ctx, runID)
	})
}
