package warehouse

import (
	"context"
	"io"
	"log/slog"

	"github.com/inferencex/ixw/internal/decode/launch"
	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// readFileFacts reads what comparisons need of the files that an earlier release stored. A damaged file is left for verify to name.
func readFileFacts(ctx context.Context, s *store.Store) error {
	files, err := s.UnreadFiles(ctx)
	if len(files) == 0 {
		return err
	}
	slog.Info("reading the launch arguments and GPU readings of an earlier release's files", "files", len(files))
	for _, file := range files {
		facts, err := factsOf(file.Kind, s.ReadContent(ctx, file.Content).From(0))
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case store.IsUnavailable(err):
			return err
		case err != nil:
			slog.Warn("a stored file cannot be read", "error", err)
			continue
		}
		if err := s.SaveFacts(ctx, file, facts); err != nil {
			return err
		}
	}
	return nil
}

func factsOf(kind domain.AttachmentKind, file io.Reader) (domain.FileFacts, error) {
	if kind == domain.GPUMetrics {
		summary, err := sidefile.SumUpGPUs(file)
		return domain.FileFacts{GPULoad: summary.Load}, err
	}
	arguments, err := launch.Read(kind, file)
	return domain.FileFacts{Arguments: arguments}, err
}
