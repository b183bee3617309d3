package resolve

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
)

func (run *Run) judged(ctx context.Context) (*domain.Gate, error) {
	return load(ctx, run, (*Run).number, func(r *request, ctx context.Context, ids []int64) (map[int64]*domain.Gate, error) {
		return r.snapshot.Gates(ctx, ids)
	})
}

// Gate is the stored gate.
func (run *Run) Gate(ctx context.Context) (*string, error) {
	gate, err := run.judged(ctx)
	if gate == nil {
		return nil, err
	}
	return &gate.Gate, nil
}

// GateCounts counts its causes.
func (run *Run) GateCounts(ctx context.Context) (*GateCounts, error) {
	gate, err := run.judged(ctx)
	if gate == nil {
		return nil, err
	}
	return &gate.Counts, nil
}

// GateReasons lists the worst of them.
func (run *Run) GateReasons(ctx context.Context) ([]GateReason, error) {
	gate, err := run.judged(ctx)
	return orZero(gate).Reasons, err
}
