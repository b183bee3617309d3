package incumbent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

const (
	// firstHandLoadedRun lies far above GitHub's ids and below those of local runs.
	firstHandLoadedRun = 7_000_000_000_000_000
	// unknownRef marks the entry that the incumbent makes up for a run without a changelog.
	unknownRef = "unknown"
)

// A run is a row of workflow_runs.
type run struct {
	ID         int64     `json:"id"`
	GitHubID   int64     `json:"github_run_id"`
	Attempt    uint16    `json:"run_attempt"`
	Name       string    `json:"name"`
	Status     string    `json:"status"`
	Conclusion string    `json:"conclusion"`
	HeadSHA    string    `json:"head_sha"`
	Branch     string    `json:"head_branch"`
	URL        string    `json:"html_url"`
	CreatedAt  time.Time `json:"created_at"`
	StartedAt  time.Time `json:"run_started_at"`
	Date       string    `json:"date"`
	AppendOnly *bool     `json:"append_only"`
}

func (a *Attempt) readRun(line []byte) error {
	var r run
	if err := json.Unmarshal(line, &r); err != nil {
		return err
	}
	day, err := domain.ParseMoment(r.Date)
	if err != nil {
		return fmt.Errorf("date: %w", err)
	}
	if r.GitHubID < 0 || r.GitHubID > domain.MaxID {
		return fmt.Errorf("github_run_id is %d, expected 0 to %d", r.GitHubID, domain.MaxID)
	}
	// Results loaded by hand share run 0 and keep their own days. Here a run has one day, so each day gets a run.
	handLoaded := firstHandLoadedRun + int64(day.Year()*10000+int(day.Month())*100+day.Day())
	timeOfDay := r.CreatedAt.Sub(r.CreatedAt.Truncate(24 * time.Hour)).Truncate(time.Second)
	record := domain.Record{RunID: cmp.Or(r.GitHubID, handLoaded), Attempt: max(int(r.Attempt), 1), Name: r.Name,
		Progress: "completed", Conclusion: r.Conclusion, Branch: r.Branch, HeadSHA: r.HeadSHA,
		CreatedAt: day.Add(timeOfDay), StartedAt: r.StartedAt.UTC().Truncate(time.Second), StandIn: true}
	record.URL, _, _ = strings.Cut(r.URL, "/attempts/")
	if r.Conclusion == "" {
		record.Progress = cmp.Or(r.Status, record.Progress)
	}
	a.run, a.Record = r, record
	return nil
}

func (a *Attempt) readChangelogEntry(line []byte) error {
	var row struct {
		BaseRef     string   `json:"base_ref"`
		HeadRef     string   `json:"head_ref"`
		ConfigKeys  []string `json:"config_keys"`
		Description string   `json:"description"`
		PRLink      string   `json:"pr_link"`
		AppendOnly  bool     `json:"append_only"`
	}
	if err := json.Unmarshal(line, &row); err != nil || row.BaseRef == unknownRef && len(row.ConfigKeys) == 0 {
		return err
	}
	entry := domain.ChangelogEntry{ConfigKeys: []string{}, Description: row.Description, PRLink: row.PRLink, AppendOnly: row.AppendOnly}
	for _, key := range row.ConfigKeys {
		entry.ConfigKeys = append(entry.ConfigKeys, inProducersSpelling(key))
	}
	a.Changelog = cmp.Or(a.Changelog, &domain.Changelog{})
	a.Changelog.BaseRef, a.Changelog.HeadRef, a.Changelog.Entries = row.BaseRef, row.HeadRef, append(a.Changelog.Entries, entry)
	return nil
}

// inProducersSpelling undoes the incumbent's renaming of two-word frameworks inside a config key.
func inProducersSpelling(key string) string {
	words := strings.Split(key, "-")
	for i := 1; i < len(words); i++ {
		framework := words[i-1] + "-" + words[i]
		key = strings.Replace(key, framework, catalog.FrameworkInKeys(framework), 1)
	}
	return key
}

// applyAppendOnly trusts the run's own flag, without which it would erase the curves that it extends.
func (a *Attempt) applyAppendOnly() {
	if a.run.AppendOnly == nil || a.Changelog == nil && !*a.run.AppendOnly {
		return
	}
	a.Changelog = cmp.Or(a.Changelog, &domain.Changelog{BaseRef: unknownRef, HeadRef: a.run.Branch,
		Entries: []domain.ChangelogEntry{{ConfigKeys: []string{}, Description: a.run.Name}}})
	for i := range a.Changelog.Entries {
		a.Changelog.Entries[i].AppendOnly = *a.run.AppendOnly
	}
}
