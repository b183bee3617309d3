package v1

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/store"
)

const maxIDs = 500

// presence says which rows have a log. Traces are not stored, so none has one.
func presence(ctx context.Context, s *store.Snapshot, _ url.Values) (any, error) {
	ids, err := s.PointsWithLogs(ctx, nil)
	return map[string][]int64{"trace": {}, "log": gapList(ids)}, err
}

func logAvailability(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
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
	switch ids = slices.Compact(ids); {
	case len(ids) == 0:
		return nil, badRequest("no valid ids provided")
	case len(ids) > maxIDs:
		return nil, badRequest(fmt.Sprintf("too many ids (max %d)", maxIDs))
	}
	ids, err := s.PointsWithLogs(ctx, ids)
	available := map[int64]bool{}
	for _, id := range ids {
		available[id] = true
	}
	return available, err
}
