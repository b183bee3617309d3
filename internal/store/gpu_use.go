package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

const upsertGPUUse = `
	INSERT INTO gpu_use (content_id, seen, busy, idle) VALUES ($1, $2, $3, $4)
	ON CONFLICT (content_id) DO UPDATE SET (seen, busy, idle) = ($2, $3, $4)`

// UnreadGPUFiles returns the files of readings that an earlier release stored without their use.
func (s *Store) UnreadGPUFiles(ctx context.Context) ([]Content, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id, sha256, bytes, chars FROM gpu_use JOIN contents ON id = content_id WHERE seen IS NULL AND kept ORDER BY id`)
	files, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Content])
	return files, wrap(err, "listing GPU readings")
}

// SaveGPUUse stores the use of such a file.
func (s *Store) SaveGPUUse(ctx context.Context, file Content, use domain.GPUUse) error {
	err := s.writeAttachments(ctx, func(tx pgx.Tx) (bool, error) {
		_, err := tx.Exec(ctx, upsertGPUUse, file.ID, use.Seen, use.Busy, use.Idle)
		if err != nil {
			return false, err
		}
		_, err = tx.Exec(ctx, `INSERT INTO outdated_gates (run_id) SELECT DISTINCT run_id FROM attachments WHERE content_id = $1`, file.ID)
		return true, err
	})
	return wrap(err, "storing the GPU use of file %d", file.ID)
}

// LoadGPUUse fills in the GPUUse of one run's points.
func (s *Snapshot) LoadGPUUse(ctx context.Context, runID int64, points []*domain.Point) error {
	type row struct {
		pointID int64
		use     domain.GPUUse
	}
	rows, err := collect(ctx, s, func(r *row) []any { return []any{&r.pointID, &r.use.Seen, &r.use.Busy, &r.use.Idle} }, `
		SELECT DISTINCT l.result_id, seen, busy, idle
		FROM attachments job_file JOIN gpu_use USING (content_id) JOIN `+linksOfPoints("$2")+` ON l.attachment_id = job_file.id
		WHERE job_file.run_id = $1 AND seen > 0
		  AND EXISTS (SELECT FROM attachments JOIN gpu_use USING (content_id) WHERE run_id = $1) -- Most runs stop here.
		ORDER BY busy DESC, idle, seen`,
		runID, mapped(points, func(p *domain.Point) int64 { return p.ID }))
	byPoint := map[int64][]domain.GPUUse{}
	for _, r := range rows {
		byPoint[r.pointID] = append(byPoint[r.pointID], r.use)
	}
	for _, p := range points {
		p.GPUUse = byPoint[p.ID]
	}
	return wrap(err, "reading the GPU use of run %d", runID)
}
