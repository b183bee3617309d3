package v1

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// The most ids that a route takes.
const (
	maxIDs        = 500
	maxSummaryIDs = 200
)

// presence says which published rows have a trace, and which a log.
func presence(ctx context.Context, s *store.Snapshot, _ url.Values) (any, error) {
	traced, err := s.PointsWithFiles(ctx, nil, domain.RequestKinds...)
	if err != nil {
		return nil, err
	}
	logged, err := s.PointsWithFiles(ctx, nil, domain.ServerLog)
	return map[string][]int64{"trace": gapList(traced), "log": gapList(logged)}, err
}

// having returns the route that says which of some points have a file of any of these kinds.
func having(kinds ...domain.AttachmentKind) route {
	return func(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
		ids, err := pointIDs(query, maxIDs)
		if err != nil {
			return nil, err
		}
		ids, err = s.PointsWithFiles(ctx, ids, kinds...)
		available := map[int64]bool{}
		for _, id := range ids {
			available[id] = true
		}
		return available, err
	}
}

// pointIDs reads the parameter ids, ascending, without repeats and without what is no id.
func pointIDs(query url.Values, most int) ([]int64, error) {
	if query.Get("ids") == "" {
		return nil, badRequest("ids query param is required")
	}
	var ids []int64
	for text := range strings.SplitSeq(query.Get("ids"), ",") {
		if id, _ := parseWhole(text); id > 0 {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	switch {
	case len(ids) == 0:
		return nil, badRequest("no valid ids provided")
	case len(ids) > most:
		return nil, badRequest(fmt.Sprintf("too many ids (max %d)", most))
	}
	return ids, nil
}
