package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
)

// Status shows what the warehouse holds, then what needs an operator.
func Status(database string, s *store.Status) *Text {
	t := &Text{}
	rows := [][]string{
		{"Database", database},
		{"Postgres", fmt.Sprintf("%s, schema version %d, %.1f MB", s.Postgres, s.SchemaVersion, float64(s.Bytes)/1e6)},
		{"Runs", fmt.Sprintf("%d official, %d unofficial, %d withdrawn, in %s", s.OfficialRuns, s.UnofficialRuns, s.WithdrawnRuns, domain.Count(s.Attempts, "attempt"))},
		{"Results", domain.Count(s.Points, "point") + ", " + domain.Count(s.Evals, "eval")},
		{"Published", domain.Count(s.Curves, "curve") + ", newest results of " + cmp.Or(s.NewestDay, "no day yet")},
		{"Rows", Counts(s.Rows)},
		{"GitHub", syncLag(s.Sync)},
	}
	for _, followed := range s.Followed {
		rows = append(rows, []string{"Follows", followLag(followed)})
	}
	t.Table("", rows)
	if ids := s.OtherRepositoryRuns; len(ids) > 0 {
		t.Blank()
		t.Linef("Official though of another repository, as an earlier release published them: %s", someRuns(ids))
		t.Linef("  To take one back: ixw runs withdraw %s --reason TEXT", ids[0])
	}
	if attention := needsAttention(s).String(); attention != "" {
		t.Blank()
		t.Linef("Needs attention")
		t.out.WriteString(attention)
	}
	return t
}

func needsAttention(s *store.Status) *Text {
	t := &Text{}
	if s.Sync.PollError != nil {
		t.Linef("  failed: the last poll: %s", *s.Sync.PollError)
	}
	for _, followed := range s.Followed {
		if followed.Error != nil {
			t.Linef("  failed: following %s: %s", followed.Source, *followed.Error)
		}
	}
	if s.Sync.Failed > 0 {
		t.Linef("  failed: the last pull of %s. See: ixw runs jobs", domain.Count(s.Sync.Failed, "run"))
	}
	t.Unknown("  ", s.Unknown)
	if ids := s.RejectingRuns; len(ids) > 0 {
		t.Linef("  rejected: rows or files of %s. See: ixw runs show %s", someRuns(ids), ids[0])
	}
	if ids := s.SourcelessMerges; len(ids) > 0 {
		t.Linef("  no source: no sweep is known for the merge of %s. To mend: ixw runs publish SWEEP --merge-run %s", someRuns(ids), ids[0])
	}
	for _, m := range s.DoubtfulMerges {
		t.sourceDoubt("  ", m.RunID, m.Reason)
	}
	if len(s.LeftOut) > 0 {
		var ids []string
		for _, a := range s.LeftOut {
			ids = append(ids, a.RunID)
		}
		t.Linef("  left out: the incumbent lacks %s of %s, and may have purged them. See: ixw runs show %s",
			domain.Count(len(s.LeftOut), "attempt"), someRuns(slices.Compact(ids)), ids[0])
	}
	if ids := s.EmptySources; len(ids) > 0 {
		t.Linef("  empty: a merge run publishes %s with no results. Ingest a copy of the artifacts, if there is one", someRuns(ids))
	}
	for _, m := range s.WaitingMerges {
		t.Linef("  waiting: merge run %s publishes attempt %d of run %s, which has not been ingested", m.RunID, m.SourceAttempt, m.SourceRunID)
	}
	return t
}

// someRuns counts runs, and names the first few.
func someRuns(ids []string) string {
	const shown = 5
	list := strings.Join(ids[:min(len(ids), shown)], ", ")
	if len(ids) > shown {
		list += ", ..."
	}
	return domain.Count(len(ids), "run") + " (" + list + ")"
}

// Catalog lists the known names and the eval thresholds.
func Catalog(names *catalog.Catalog, thresholds *domain.Thresholds) *Text {
	t := &Text{}
	models := [][]string{{"MODEL", "NAME", "ALIASES"}}
	for _, e := range names.Models {
		models = append(models, []string{e.Key, e.Name, strings.Join(e.Aliases, ", ")})
	}
	t.Table("", models)
	t.Blank()
	hardware := [][]string{{"HARDWARE", "NAME", "VENDOR", "HYPERSCALER $/H", "RETAIL $/H", "ALL-IN KW", "ALIASES"}}
	for _, e := range names.Hardware {
		hardware = append(hardware, []string{e.Key, e.Name, e.Vendor,
			ifKnown(e.HyperscalerPrice), ifKnown(e.RetailPrice), ifKnown(e.AllInKilowatts), strings.Join(e.Aliases, ", ")})
	}
	t.Table("", hardware)
	t.Blank()
	rows := [][]string{{"TASK", "MODEL", "THRESHOLD"}}
	add := func(model string, tasks map[string]float64) {
		for _, task := range slices.Sorted(maps.Keys(tasks)) {
			rows = append(rows, []string{task, model, fmt.Sprint(tasks[task])})
		}
	}
	add("(default)", thresholds.Default)
	for _, model := range slices.Sorted(maps.Keys(thresholds.Models)) {
		add(model, thresholds.Models[model])
	}
	t.Table("", rows)
	return t
}

func ifKnown(figure float64) string {
	if figure == 0 {
		return ""
	}
	return fmt.Sprint(figure)
}
