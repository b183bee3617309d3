package v2

import (
	"context"

	"github.com/inferencex/ixw/internal/query/runners"
	"github.com/inferencex/ixw/internal/store"
)

type runnersInput struct{ Filtered }

func listRunners(ctx context.Context, s *store.Snapshot, in *runnersInput) (list[*runners.Runner], error) {
	found, err := runners.List(ctx, s, in.filter)
	return list[*runners.Runner]{Items: found}, err
}
