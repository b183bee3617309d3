package decode

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/recipe"
)

// readStats keeps the entries that it can read, and reports the others.
func (a *Artifact) readStats(data []byte) error {
	stats, err := parseFields(data)
	if err != nil {
		return err
	}
	for _, label := range slices.Sorted(maps.Keys(stats.values)) {
		if label == "result_schema_version" {
			continue
		}
		f := &fields{values: stats.object(label)}
		count := domain.JobCount{Hardware: strings.TrimSpace(label), Succeeded: f.count("n_success", 0), Total: f.count("total", 0)}
		if !f.has("n_success") || !f.has("total") || len(label) > maxText {
			f.failf("expected n_success and total")
		}
		if f.err != nil {
			stats.failf("%.60q: %w", label, f.err)
			continue
		}
		a.Jobs = append(a.Jobs, count)
	}
	return stats.err
}

var oldPRLine = regexp.MustCompile(`\bPR:\s*(https?://\S+)`)

func (a *Artifact) readChangelog(data []byte) error {
	f, err := parseFields(data)
	if err != nil {
		return err
	}
	entries, isList := f.get("entries").([]any)
	if !isList {
		return errors.New("expected a list of entries")
	}
	changelog := &domain.Changelog{BaseRef: f.text("base_ref"), HeadRef: f.text("head_ref"), Entries: []domain.ChangelogEntry{}}
	for i, value := range entries {
		object, isObject := value.(map[string]any)
		e := &fields{values: object}
		if !isObject {
			e.failf("expected an object, found %s", show(value))
		}
		entry := domain.ChangelogEntry{ConfigKeys: e.texts("config-keys"), Description: strings.Join(e.texts("description"), "\n"), PRLink: e.text("pr-link")}
		entry.EvalsOnly, _ = e.flag("evals-only")
		entry.AppendOnly, _ = e.flag("append-only")
		if old := oldPRLine.FindStringSubmatch(entry.Description); old != nil {
			entry.PRLink = cmp.Or(entry.PRLink, old[1])
		}
		if slices.ContainsFunc(entry.ConfigKeys, func(key string) bool { return len(key) > maxText }) {
			entry.ConfigKeys = []string{}
			e.failf("a config key is longer than %d bytes", maxText)
		}
		if e.err != nil {
			f.failf("entry %d: %w", i+1, e.err)
		}
		if isObject { // Even a damaged entry may say append-only, without which the run would erase its curves.
			changelog.Entries = append(changelog.Entries, entry)
		}
	}
	a.Changelog = changelog
	return f.err
}

// texts reads a list of strings, or one string as a list.
func (f *fields) texts(key string) []string {
	values, isList := f.get(key).([]any)
	if !isList && f.has(key) {
		values = []any{f.get(key)}
	}
	texts := make([]string, 0, len(values))
	for _, value := range values {
		text, isText := value.(string)
		if !isText { // YAML makes an object of a line with a colon.
			encoded, _ := json.Marshal(value)
			text = string(encoded)
		}
		texts = append(texts, text)
	}
	return texts
}

func (a *Artifact) readReuse(name string, data []byte) error {
	if path.Base(name) != reuseFile {
		return nil
	}
	f, err := parseFields(data)
	if err != nil {
		return err
	}
	if a.NoSource = f.text("no_source"); a.NoSource != "" {
		return nil
	}
	reuse := domain.Reuse{RunID: f.runID("source_run_id"), Attempt: f.attempt("source_run_attempt"),
		PR: f.count("source_pr_number", 0), HeadSHA: f.text("source_head_sha"), URL: f.text("source_run_url")}
	if f.err == nil {
		a.Reuse = reuse
	}
	return f.err
}

// ReuseArtifact records what a search for a merge run's source found, in the
// producer's own format: the source, or else why there is none.
func ReuseArtifact(source domain.Reuse, whyNone string) domain.Artifact {
	content := map[string]any{"no_source": whyNone}
	if whyNone == "" {
		content = map[string]any{"source_run_id": source.RunID, "source_run_attempt": source.Attempt,
			"source_pr_number": source.PR, "source_head_sha": source.HeadSHA, "source_run_url": source.URL}
	}
	data, _ := json.Marshal(content) // text and integers
	return domain.Artifact{Name: reuseArtifact, Files: []domain.File{domain.NewFile(reuseFile, data)}}
}

// readImages keeps the digests that it can read, and reports the others.
func (a *Artifact) readImages(data []byte) error {
	f, err := parseFields(data)
	if err != nil {
		return err
	}
	a.Digests = map[string]string{}
	for _, ref := range slices.Sorted(maps.Keys(f.values)) {
		if !f.has(ref) {
			continue
		}
		digest, err := domain.ParseDigest(f.text(ref))
		if err != nil {
			f.failf("%.100q: %w", ref, err)
			continue
		}
		a.Digests[domain.ParseImage(ref).Canonical] = digest
	}
	return f.err
}

// IsConfigFile reports whether a file in a run folder's configs is a master file or holds thresholds.
func IsConfigFile(name string) bool {
	stem, ext := strings.TrimSuffix(name, path.Ext(name)), path.Ext(name)
	isYAML := ext == ".yaml" || ext == ".yml"
	return isYAML && stem != "runners" && stem != "perf-changelog" || name == "thresholds.json"
}

func (a *Artifact) readConfig(name string, data []byte) error {
	if !strings.HasPrefix(path.Base(name), "thresholds.") {
		recipes, err := parseMaster(data)
		if slices.ContainsFunc(recipes, func(r recipe.Recipe) bool { return !storable(r.Key) }) {
			return fmt.Errorf("a config key is not plain text of at most %d bytes", maxText)
		}
		a.Recipes = append(a.Recipes, recipes...)
		return err
	}
	var t domain.Thresholds
	if err := recipe.UnmarshalYAML(data, &t); err != nil { // JSON is YAML too
		return err
	}
	scopes := map[string]map[string]float64{"default": t.Default}
	maps.Copy(scopes, t.Models)
	for _, scope := range slices.Sorted(maps.Keys(scopes)) {
		for _, task := range slices.Sorted(maps.Keys(scopes[scope])) {
			if value := scopes[scope][task]; !finite(value) || value < 0 || value > 1 || !storable(scope+task) {
				return fmt.Errorf("the threshold of %.60q for %.60q is %v, expected 0 to 1", scope, task, value)
			}
		}
	}
	a.Thresholds = a.Thresholds.Updated(&t)
	return nil
}

// masters spares parsing the same large files for each run and each time that it is derived.
var masters, _ = lru.New[[sha256.Size]byte, []recipe.Recipe](8) // Only a size below 1 is an error.

func parseMaster(data []byte) ([]recipe.Recipe, error) {
	hash := sha256.Sum256(data)
	if recipes, found := masters.Get(hash); found {
		return recipes, nil
	}
	recipes, err := recipe.ParseMaster(data)
	if err == nil {
		masters.Add(hash, recipes)
	}
	return recipes, err
}

func storable(text string) bool {
	return len(text) <= maxText && !strings.ContainsRune(text, 0) && strings.ToValidUTF8(text, "") == text
}

// readRefused reads the list of rows that failed the producer's own schema.
func (a *Artifact) readRefused(data []byte) error {
	var entries []struct{ Errors, Row any }
	if err := parseJSON(data, &entries); err != nil {
		return err
	}
	if a.Refused == nil {
		a.Refused = map[string]string{}
	}
	for _, e := range entries {
		a.Refused[digestOf(e.Row)] = "the producer rejected this row: " + show(e.Errors)
	}
	return nil
}
