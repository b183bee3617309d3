package warehouse

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/store"
)

// readGPUFiles sums up the GPU readings that an earlier release stored. A damaged file is left for verify to name.
func readGPUFiles(ctx context.Context, s *store.Store) error {
	files, err := s.UnreadGPUFiles(ctx)
	if err != nil {
		return err
	}
	for _, file := range files {
		use, err := sidefile.ReadGPUUse(s.ReadContent(ctx, file).From(0))
		if ctx.Err() != nil || store.IsUnavailable(err) {
			return cmp.Or(err, ctx.Err())
		}
		if err != nil {
			slog.Warn("stored GPU readings cannot be read", "error", err)
			continue
		}
		if err := s.SaveGPUUse(ctx, file, use); err != nil {
			return err
		}
	}
	return nil
}
