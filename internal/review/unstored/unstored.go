// Package unstored compares results that are not in the warehouse, and leaves them out of it.
package unstored

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/words"
	"github.com/inferencex/ixw/internal/store"
)

// The codes of the notes that Compare adds.
const (
	NotStored   = "not_stored"
	RowRejected = "row_rejected"
)

// namedRows is how many rejected rows a reply names.
const namedRows = 20

// Results are one attempt's files, already read.
type Results interface {
	Derive(*catalog.Catalog) (domain.Derived, error)
	Warnings() []string
}

// Compare judges results. Without a run.json to say when they were made, their baseline is the current one.
func Compare(ctx context.Context, s *store.Snapshot, results Results, request review.Request) (*review.Comparison, error) {
	derived, err := deriveAt(ctx, s, results)
	if err != nil {
		return nil, err
	}
	if derived.Run.StandIn && request.Baseline == (review.Choice{}) {
		request.Baseline.Current = true
	}
	c, err := review.CompareUnstored(ctx, s, derived, request)
	if err != nil {
		return nil, err
	}
	c.Notes = append(c.Notes, notStoredNote())
	c.Notes = append(c.Notes, ingestNotes(derived.Attempts[0].Report, results.Warnings())...)
	return c, nil
}

// deriveAt uses the warehouse's catalog, and announces the size of the work.
func deriveAt(ctx context.Context, s *store.Snapshot, results Results) (domain.Derived, error) {
	names, err := s.Catalog(ctx)
	if err != nil {
		return domain.Derived{}, err
	}
	derived, err := derive(results, names)
	if err != nil {
		return derived, err
	}
	return derived, s.Announce(len(derived.Points) + len(derived.Evals))
}

// derive refuses results of which none can be used, and says why.
func derive(results Results, names *catalog.Catalog) (domain.Derived, error) {
	derived, err := results.Derive(names)
	if err != nil || len(derived.Points)+len(derived.Evals) > 0 {
		return derived, err
	}
	report := derived.Attempts[0].Report
	causes := slices.Concat(describe(report.Problems, domain.Rejected), describe(report.Problems, domain.Failed), report.Warnings, results.Warnings())
	return derived, domain.Invalidf("%s", strings.Join(append([]string{"there is no usable result to compare"}, causes[:min(len(causes), 3)]...), "; "))
}

func notStoredNote() review.Note {
	return review.About{}.Note(NotStored, "These results were compared as given, and are not stored.", "这些结果仅用于比较，未被保存。")
}

// ingestNotes tells all that an ingest would, since no report is kept.
func ingestNotes(report domain.Report, passedOver []string) (notes []review.Note) {
	var run review.About
	for _, text := range describe(report.Problems, domain.Rejected) {
		notes = append(notes, run.Note(RowRejected, "Rejected: %s.", "有结果被拒绝：%s。", words.Quote(text)))
	}
	for _, text := range describe(report.Problems, domain.Failed) {
		notes = append(notes, run.Note("row_failed", "Failed: %s.", "有结果被标记为失败：%s。", words.Quote(text)))
	}
	for _, text := range describe(report.Problems, domain.Superseded) {
		notes = append(notes, run.Note("row_superseded", "Superseded: %s.", "有结果被取代：%s。", words.Quote(text)))
	}
	var unknown []string
	for _, name := range report.Unknown {
		unknown = append(unknown, fmt.Sprintf("the catalog lacks the %s %q", name.Kind, name.Value))
	}
	for _, text := range slices.Concat(firstOf(unknown), firstOf(report.Warnings), firstOf(passedOver)) {
		notes = append(notes, run.Note("ingest_warning", "An ingest would warn: %s.", "导入时会警告：%s。", words.Quote(strings.TrimSuffix(text, "."))))
	}
	return notes
}

// Is reports whether a comparison is of results that are not stored.
func Is(c *review.Comparison) bool {
	return slices.ContainsFunc(c.Notes, func(n review.Note) bool { return n.Code == NotStored })
}

// describe leaves out mere repeats, as an ingest does.
func describe(problems []domain.Problem, outcome domain.Outcome) (texts []string) {
	for _, p := range problems {
		if p.Outcome != outcome || p.IsRepeat() || p.IsAmongRepeats() {
			continue
		}
		place := p.File
		if p.Row > 0 {
			place += fmt.Sprint(" row ", p.Row)
		}
		texts = append(texts, place+": "+p.Reason)
	}
	return firstOf(texts)
}

func firstOf(texts []string) []string {
	if len(texts) <= namedRows {
		return texts
	}
	return append(slices.Clone(texts[:namedRows]), fmt.Sprintf("%d more", len(texts)-namedRows))
}
