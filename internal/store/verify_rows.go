package store

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

// DryRun lets a writer's reading code use a snapshot, in which Postgres refuses to write.
func (s *Snapshot) DryRun() *Tx { return &Tx{Snapshot: *s} }

// MentionedRuns returns the ids of the runs that have input or derived rows, ascending.
func (s *Snapshot) MentionedRuns(ctx context.Context) (ids []int64, err error) {
	const orIn = ` UNION SELECT run_id FROM `
	err = s.tx.QueryRow(ctx, `SELECT array(SELECT run_id FROM attempts`+orIn+strings.Join(resultTables, orIn)+` ORDER BY 1)`).Scan(&ids)
	return ids, wrap(err, "listing runs")
}

// Differences says where a run's stored rows are not those that Replace would write.
// Blips are left out, since they come from other runs.
func (s *Snapshot) Differences(ctx context.Context, d domain.Derived) ([]string, error) {
	points, evals, err := queueResults(&pgx.Batch{}, newWrittenDimensions(), d)
	if err != nil {
		return nil, err
	}
	c := &rowCheck{snapshot: s, runID: d.Run.RunID}
	checkTable(ctx, c, "runs", runColumns, `run_id`, runFields, []domain.Run{*d.Run})
	checkTable(ctx, c, "attempts", attemptReportColumns, `attempt`, attemptReportFields, d.Attempts)
	checkTable(ctx, c, "points", pointColumns, `position`, (*pointRow).fields, points)
	checkTable(ctx, c, "evals", evalColumns, `position`, (*evalRow).fields, evals)
	checkPublication(ctx, c, d, points)
	return c.differences, c.err
}

var attemptReportColumns = columnsOf(`attempt, withdrawn, changelog, thresholds, counts, problems, unknown, warnings, rejections, shortfalls`)

func attemptReportFields(a *domain.Attempt) []any {
	return []any{&a.Attempt, &a.Withdrawn, &a.Changelog, &a.Thresholds, &a.Report.Counts, &a.Report.Problems, &a.Report.Unknown, &a.Report.Warnings, &a.Rejections, &a.Shortfalls}
}

// A rowCheck gathers the differences of one run's tables, or the first failure to read one.
type rowCheck struct {
	snapshot    *Snapshot
	runID       int64
	differences []string
	err         error
}

// checkTable gives a table one line at most. The first column names a row.
func checkTable[T any](ctx context.Context, c *rowCheck, table string, cols columns, order string, fields func(*T) []any, want []T) {
	if c.err != nil {
		return
	}
	stored, err := collect(ctx, c.snapshot, fields, `SELECT `+cols.String()+` FROM `+table+` WHERE run_id = $1 ORDER BY `+order, c.runID)
	if c.err = wrap(err, "reading %s", table); err != nil {
		return
	}
	if len(stored) != len(want) {
		c.differences = append(c.differences, fmt.Sprintf("%s: %d stored, and its input gives %d", table, len(stored), len(want)))
		return
	}
	var first string
	var count int
	for i := range want {
		got, wanted := fields(stored[i]), fields(&want[i])
		var differing []string
		for j, column := range cols {
			if !reflect.DeepEqual(got[j], wanted[j]) && asStored(column, got[j]) != asStored(column, wanted[j]) {
				differing = append(differing, column[strings.LastIndex(column, " ")+1:]) // An expression ends in its name.
			}
		}
		if differing != nil {
			if count++; count == 1 {
				first = fmt.Sprintf("%s: %s %s differs in %s", table, cols[0], asStored("", got[0]), strings.Join(differing, ", "))
			}
		}
	}
	if count > 1 {
		first += fmt.Sprintf("; %d rows differ in all", count)
	}
	if count > 0 {
		c.differences = append(c.differences, first)
	}
}

// asStored spells a field so that what a round trip through Postgres changes does not show.
func asStored(column string, field any) string {
	switch typed := field.(type) {
	case *zeroTime:
		field = time.Time(*typed).UnixMicro()
	case *[]byte:
		var flags []domain.Flag
		if field = nil; column == "flags" && (*typed == nil || json.Unmarshal(*typed, &flags) == nil) {
			field = append([]domain.Flag{}, slices.DeleteFunc(flags, func(f domain.Flag) bool { return f.Kind == domain.Blip })...)
		} else if json.Unmarshal(*typed, &field) != nil {
			field = *typed // Bytes that are not JSON have to be the same, and NULL stays null.
		}
	}
	encoded, err := json.Marshal(field)
	if err != nil {
		return err.Error() // a NaN, which no derived row has
	}
	return string(encoded)
}
