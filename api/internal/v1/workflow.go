package v1

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

type workflowReply struct {
	Runs       []runRow       `json:"runs"`
	Changelogs []changelogRow `json:"changelogs"`
	Configs    []offerRow     `json:"configs"`
	RunConfigs []runConfigRow `json:"runConfigs"`
}

type runRow struct {
	GitHubRunID string  `json:"github_run_id"`
	Name        string  `json:"name"`
	Conclusion  string  `json:"conclusion"`
	RunAttempt  int     `json:"run_attempt"`
	HTMLURL     *string `json:"html_url"`
	CreatedAt   string  `json:"created_at"`
	Date        string  `json:"date"`
}

type changelogRow struct {
	WorkflowRunID string   `json:"workflow_run_id"` // here GitHub's id
	Date          string   `json:"date"`
	BaseRef       string   `json:"base_ref"`
	HeadRef       string   `json:"head_ref"`
	ConfigKeys    []string `json:"config_keys"`
	Description   string   `json:"description"`
	PRLink        *string  `json:"pr_link"`
	AppendOnly    bool     `json:"append_only"`
}

type runConfigRow struct {
	GitHubRunID  string  `json:"github_run_id"`
	RunStartedAt string  `json:"run_started_at"`
	HTMLURL      *string `json:"html_url"`
	HeadSHA      *string `json:"head_sha"`
	deployment
}

func workflowInfo(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
	day, err := parseDay(query.Get("date"))
	if err != nil {
		return nil, err
	}
	return workflowOfDay(ctx, s, day, query)
}

func workflowOfDay(ctx context.Context, s *store.Snapshot, day time.Time, query url.Values) (workflowReply, error) {
	runs, err := s.RunsOfDay(ctx, day)
	if err != nil {
		return workflowReply{}, err
	}
	outlines, err := s.Outlines(ctx, store.Span{First: day, Last: day})
	if err != nil {
		return workflowReply{}, err
	}
	offers, byRun := map[offer]bool{}, map[int64][]offer{}
	for _, o := range outlines {
		offers[offer{deploymentOf(o.Config), o.Workload}] = true
		if o.Workload.Agentic() || query.Get("benchmarkType") != domain.AgenticTraces {
			byRun[o.RunID] = append(byRun[o.RunID], offer{deployment: deploymentOf(o.Config)})
		}
	}

	reply := workflowReply{[]runRow{}, []changelogRow{}, []offerRow{}, []runConfigRow{}}
	for _, o := range slices.SortedFunc(maps.Keys(offers), offer.compare) {
		reply.Configs = append(reply.Configs, o.row())
	}
	for _, run := range runs {
		id, link := view.ID(run.RunID), view.Optional(run.URL)
		if run.Conclusion != "" {
			reply.Runs = append(reply.Runs, runRow{id, run.Name, run.Conclusion, run.Attempt, link, isoTime(run.DatedAt), run.Day()})
		}
		reply.Changelogs = append(reply.Changelogs, changelogRows(run)...)
		slices.SortFunc(byRun[run.RunID], offer.compare)
		for _, o := range slices.Compact(byRun[run.RunID]) {
			reply.RunConfigs = append(reply.RunConfigs,
				runConfigRow{id, isoTime(cmp.Or(run.RankedAt, run.DatedAt)), link, view.Optional(run.HeadSHA), o.deployment})
		}
	}
	return reply, nil
}

// changelogRows gives a run without a changelog one entry, since the dashboard lists runs by their entries.
func changelogRows(run *domain.Run) []changelogRow {
	changelog := run.Changelog
	if changelog == nil || len(changelog.Entries) == 0 {
		changelog = &domain.Changelog{BaseRef: "unknown", HeadRef: run.Branch, Entries: []domain.ChangelogEntry{{Description: run.Name}}}
	}
	var rows []changelogRow
	for _, entry := range changelog.Entries {
		keys := make([]string, len(entry.ConfigKeys))
		for i, key := range entry.ConfigKeys {
			keys[i] = catalog.ReplaceFrameworkAliases(key)
		}
		rows = append(rows, changelogRow{view.ID(run.RunID), run.Day(), changelog.BaseRef, changelog.HeadRef, keys,
			entry.Description, view.Optional(pullLink(entry, run)), entry.AppendOnly})
	}
	return rows
}

// pullLink replaces a placeholder such as XXX by the run's own pull request, where that is known.
func pullLink(entry domain.ChangelogEntry, run *domain.Run) string {
	if entry.PR() != 0 || entry.PRLink == "" {
		return entry.PRLink
	}
	return cmp.Or(run.PullURL(), entry.PRLink)
}
