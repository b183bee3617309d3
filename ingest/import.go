package ingest

import (
	"context"

	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/importer"
)

// ImportOptions adjusts an import. The zero value is ready to use.
type ImportOptions struct {
	// Logs and Samples also copy server logs and eval samples, after all results.
	Logs, Samples bool
	// Progress, if set, hears of each step of each stage.
	Progress func(stage string, done, total int)
}

// Import copies the incumbent's database, one transaction for each attempt. What
// is there already is left alone, so a second import resumes or catches up.
// Bad rows show in the reconciliation: an error means that a database or ctx is gone.
func Import(ctx context.Context, s *store.Store, sourceURL string, options ImportOptions) (*incumbent.Reconciliation, error) {
	return importer.Import(ctx, s, sourceURL, importer.Options{Logs: options.Logs, Samples: options.Samples, Progress: options.Progress})
}
