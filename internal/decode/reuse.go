package decode

import (
	"encoding/json"
	"path"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// A Search is how a pull looked for the source of a merge run that does not name one itself.
type Search struct {
	// NoSource is why none was found.
	NoSource string
	// Provisional marks an answer that follows from the pull request's comments, which the producer's report can overrule.
	Provisional bool
	// At is when the answer was found. The first release did not note it.
	At time.Time
	// Doubt says why the producer may have chosen otherwise.
	Doubt string
}

func (a *Artifact) readReuse(name string, data []byte) error {
	if path.Base(name) != reuseFile {
		return nil
	}
	f, err := parseFields(data)
	if err != nil {
		return err
	}
	a.Search = Search{NoSource: f.text("no_source"), At: f.moment("found_at"), Doubt: f.text("doubt")}
	a.Search.Provisional, _ = f.flag("provisional")
	if a.Search.NoSource != "" {
		return nil
	}
	reuse := domain.Reuse{RunID: f.runID("source_run_id"), Attempt: f.attempt("source_run_attempt"),
		PR: f.count("source_pr_number", 0), HeadSHA: f.text("source_head_sha"), URL: f.text("source_run_url")}
	if f.err != nil {
		return f.err
	}
	a.Reuse = reuse
	// The first release noted nothing of its search, but no one else writes the file just as it did.
	if a.SameFiles(ReuseArtifact(reuse, Search{})) {
		a.Search.Provisional = true
	}
	return nil
}

// ReuseArtifact records what a search for a merge run's source found, in the producer's own format.
func ReuseArtifact(source domain.Reuse, search Search) domain.Artifact {
	content := map[string]any{"no_source": search.NoSource}
	if search.NoSource == "" {
		content = map[string]any{"source_run_id": source.RunID, "source_run_attempt": source.Attempt,
			"source_pr_number": source.PR, "source_head_sha": source.HeadSHA, "source_run_url": source.URL}
	}
	if !search.At.IsZero() {
		content["found_at"], content["provisional"], content["doubt"] = search.At.UTC().Format(time.RFC3339), search.Provisional, search.Doubt
	}
	data, _ := json.Marshal(content) // text and integers
	return domain.Artifact{Name: reuseArtifact, Files: []domain.File{domain.NewFile(reuseFile, data)}}
}

// IsReuse reports whether an artifact is the one that names a merge run's source.
func IsReuse(name string) bool { return name == reuseArtifact }
