package decode

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/domain/redact"
)

// parseTable reads a file whose names are data, such as runner labels, and so stay as they are written.
func parseTable(data []byte) ([]member, error) {
	v, err := parseValue(data)
	if err == nil && !v.isObject() {
		err = fmt.Errorf("expected a JSON object, found %s", v)
	}
	return v.members(), err
}

// readStats keeps the entries that it can read, and reports the first of the others.
func (a *Artifact) readStats(data []byte) error {
	entries, err := parseTable(data)
	counts, p := map[string]domain.JobCount{}, &parser{}
	for _, entry := range entries {
		label := strings.ToLower(strings.TrimSpace(entry.name))
		if label == "result_schema_version" {
			continue
		}
		f := p.fields(entry.value)
		count := domain.JobCount{Hardware: label, Succeeded: f.count("n_success", 0), Total: f.count("total", 0)}
		if !f.has("n_success") || !f.has("total") {
			f.failf("expected n_success and total")
		}
		if earlier, repeated := counts[label]; repeated && earlier != count {
			f.failf("it is given twice, with different counts")
		}
		if f.fail(limits.Text.Check(len(label))); f.err == nil {
			counts[label] = count
		} else if err == nil {
			err = fmt.Errorf("%.60q: %w", entry.name, f.err)
		}
	}
	for _, label := range slices.Sorted(maps.Keys(counts)) {
		a.Jobs = append(a.Jobs, counts[label])
	}
	return err
}

var oldPRLine = regexp.MustCompile(`\bPR:\s*(https?://\S+)`)

// readChangelog keeps all that it can: without its append-only, a run would erase its curves.
func (a *Artifact) readChangelog(data []byte) error {
	f, err := parseFields(mendText(data))
	if err != nil {
		return err
	}
	if !f.get("entries").isList() {
		return errors.New("expected a list of entries")
	}
	changelog := &domain.Changelog{BaseRef: f.text("base_ref"), HeadRef: f.text("head_ref"), Entries: []domain.ChangelogEntry{}}
	keys := 0
	for i, v := range f.get("entries").items() {
		e := f.own.parser.fields(v)
		entry := readChangelogEntry(e)
		if keys += len(entry.ConfigKeys); limits.ConfigKeys.Check(keys) != nil {
			entry.ConfigKeys = []string{}
			e.fail(limits.ConfigKeys.Err())
		}
		if e.err != nil {
			f.failf("entry %d: %w", i+1, e.err)
		}
		if e.own != nil {
			changelog.Entries = append(changelog.Entries, entry)
		}
	}
	a.Changelog = changelog
	return f.err
}

func readChangelogEntry(e *fields) domain.ChangelogEntry {
	entry := domain.ChangelogEntry{ConfigKeys: []string{}, Description: strings.Join(e.texts("description"), "\n"), PRLink: e.text("pr_link")}
	entry.EvalsOnly, _ = e.flag("evals_only")
	entry.AppendOnly, _ = e.flag("append_only")
	entry.AllEvals, _ = e.flag("all_evals")
	entry.EvalMinPrefillEP = e.count("eval_min_prefill_ep", 0)
	if e.has("scenario_type") {
		entry.ScenarioTypes = e.texts("scenario_type")
	}
	if old := oldPRLine.FindStringSubmatch(entry.Description); old != nil {
		entry.PRLink = cmp.Or(entry.PRLink, old[1])
	}
	for _, key := range e.texts("config_keys") {
		if err := limits.Text.Check(len(key)); err != nil {
			e.failf("a config key is %w", err)
			continue
		}
		entry.ConfigKeys = append(entry.ConfigKeys, strings.TrimSpace(key))
	}
	return entry
}

// readImages keeps the digests that it can read, and reports the first of the others.
func (a *Artifact) readImages(data []byte) error {
	entries, err := parseTable(data)
	a.Digests = map[string]string{}
	disputed := map[string]bool{}
	for _, entry := range entries {
		if entry.value.isBlank() {
			continue
		}
		image := domain.ParseImage(entry.name).Canonical
		digest, wrong := domain.ParseDigest(string(entry.value.unquoted()))
		if earlier := a.Digests[image]; wrong == nil && (disputed[image] || earlier != "" && earlier != digest) {
			wrong, disputed[image] = errors.New("the image is given twice, with different digests"), true
			delete(a.Digests, image)
		}
		if wrong == nil {
			a.Digests[image] = digest
		} else if err == nil {
			err = fmt.Errorf("%.100q: %w", entry.name, wrong)
		}
	}
	return err
}

// readRefused reads the list of rows that failed the producer's own schema.
func (a *Artifact) readRefused(data []byte) error {
	if a.Refused == nil {
		a.Refused = map[string]string{}
	}
	var first error
	entries := newSplitter(&parser{}, data)
	for n := 1; entries.more(); n++ {
		if err := limits.Rows.Check(max(n, len(a.Refused))); err != nil {
			return err
		}
		if entry, err := entries.next(); err == nil {
			a.Refused[digestOf(entry.written("row").withoutRequestRecords().native())] = fmt.Sprintf("the producer rejected this row: %.200s", redact.Bytes(canonical(entry.written("errors").native())))
		} else if first == nil {
			first = fmt.Errorf("entry %d: %w", n, err)
		}
	}
	return first
}
