package view

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// GatedRun is a run with its stored gate.
type GatedRun struct {
	Run
	Gate        *string             `json:"gate" doc:"pass, warn, pending or fail. A merge run has its sweep's. Null while that is missing, and for the moment between a write and its judging"`
	GateCounts  *domain.GateCounts  `json:"gate_counts,omitempty" doc:"The causes of the gate, counted by the gate that each would give alone"`
	GateReasons []domain.GateReason `json:"gate_reasons" doc:"The worst few causes. The comparison has all"`
	// Judged is nil like Gate.
	Judged *domain.Gate `json:"-"`
}

// LoadGatedRuns reads the gates of runs, and presents them in order.
func LoadGatedRuns(ctx context.Context, s *store.Snapshot, runs []*domain.Run) ([]GatedRun, error) {
	ids := make([]int64, len(runs))
	for i, run := range runs {
		ids[i] = run.RunID
	}
	gates, err := s.Gates(ctx, ids)
	if err != nil {
		return nil, err
	}
	views := make([]GatedRun, len(runs))
	for i, run := range runs {
		v := GatedRun{Run: RunOf(run), GateReasons: []domain.GateReason{}, Judged: gates[run.RunID]}
		if gate := v.Judged; gate != nil {
			v.Gate, v.GateCounts, v.GateReasons = &gate.Gate, &gate.Counts, List(gate.Reasons)
		}
		views[i] = v
	}
	return views, nil
}
