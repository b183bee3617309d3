package v2

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

type runsInput struct {
	Status    string `query:"status" enum:"official,unofficial,withdrawn"`
	PR        int    `query:"pr" minimum:"1" maximum:"2147483647" doc:"Pull request number"`
	HeadSHA   string `query:"head_sha" doc:"A commit, or its first digits"`
	Branch    string `query:"branch"`
	ConfigKey string `query:"config_key" doc:"Runs with a point or eval of this key"`
	Period
	Paging
}

func listRuns(ctx context.Context, s *store.Snapshot, in *runsInput) (list[view.Run], error) {
	from, to, err := in.days()
	if err != nil {
		return list[view.Run]{}, err
	}
	runs, next, err := s.Runs(ctx, store.RunFilter{Status: domain.Status(in.Status), PR: in.PR, HeadSHA: in.HeadSHA, Branch: in.Branch,
		ConfigKey: in.ConfigKey, From: from, To: to, Page: in.page()})
	return listOf(runs, next, view.RunOf), err
}

func getRun(ctx context.Context, s *store.Snapshot, in *RunPath) (*view.RunDetail, error) {
	id, err := parseRunID("id", in.ID)
	if err != nil {
		return nil, err
	}
	return view.LoadRunDetail(ctx, s, id)
}
