package v2

import (
	"context"

	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

func listRuns(ctx context.Context, s *store.Snapshot, in *listInput) (list[view.GatedRun], error) {
	sel, err := in.filter.Runs()
	if err != nil {
		return list[view.GatedRun]{}, err
	}
	runs, next, err := s.Runs(ctx, sel, in.page())
	if err != nil {
		return list[view.GatedRun]{}, err
	}
	gated, err := view.LoadGatedRuns(ctx, s, runs)
	return list[view.GatedRun]{Items: gated, NextCursor: view.Optional(next)}, err
}

func getRun(ctx context.Context, s *store.Snapshot, in *RunPath) (*view.RunDetail, error) {
	id, err := parseRunID("id", in.ID)
	if err != nil {
		return nil, err
	}
	return view.LoadRunDetail(ctx, s, id)
}
