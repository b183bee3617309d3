package intake

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/folder"
)

// prepared is an attempt on its way to the writer. submission is nil when there is nothing to store.
type prepared struct {
	warehouse.Outcome
	submission *warehouse.Submission
}

// groupSources returns the sources of each attempt.
func groupSources(sources []folder.Source, options Options) [][]folder.Source {
	var groups [][]folder.Source
	var shared []folder.Source
	for _, s := range sources {
		if s.IsLabelledFile() || options.RunID != 0 && !s.Recorded && !s.Unreadable() {
			shared = append(shared, s)
		} else {
			groups = append(groups, []folder.Source{s})
		}
	}
	if len(shared) > 0 {
		groups = append(groups, shared)
	}
	return groups
}

func prepare(group []folder.Source, options Options, home domain.Home) prepared {
	p := prepared{Outcome: warehouse.Outcome{Path: group[0].Label()}}
	if len(group) > 1 {
		p.Path += fmt.Sprintf(" and %d more", len(group)-1)
	}
	contents, err := readAll(group)
	if err != nil {
		p.Err = err
		return p
	}
	p.Warnings = contents.Warnings
	artifacts, err := decode.ReadRun(contents.Artifacts)
	if err != nil {
		p.Err = err
		return p
	}

	if contents.Record != nil {
		record, err := decode.RecordAt(contents.Record, home)
		if err != nil {
			p.Err = fmt.Errorf("%s: %w", decode.RunFile, err)
			return p
		}
		if options.RunID != 0 || options.Attempt != 0 || !options.Date.IsZero() {
			p.Warnings = append(p.Warnings, "it has a run.json, so the given run id, attempt and date do not apply")
		}
		atHome := record
		atHome.Fork = false
		exported := slices.ContainsFunc(artifacts, func(a *decode.Artifact) bool { return a.State != nil }) // It brings its own status.
		if record.Fork && atHome.OfficialByItself() && options.Publish == nil && !exported {
			p.Warnings = append(p.Warnings, fmt.Sprintf("it is not a run of %s (IXW_REPO), so it does not publish by itself", home.Name))
		}
		p.submission = warehouse.Prepare(record, artifacts)
		return p
	}

	if p.Err = decode.CheckLabels(artifacts); p.Err != nil {
		return p
	}
	record := warehouse.StandIn(cmp.Or(options.RunID, contents.LocalID()), max(options.Attempt, 1),
		strings.ToValidUTF8(filepath.Base(group[0].Label()), "?"), options.Date)
	// Digests or configs alone can add to a known run, but do not make a new one.
	if slices.ContainsFunc(artifacts, func(a *decode.Artifact) bool {
		return a.HasResults || options.RunID != 0 && len(a.Warnings) == 0 || a.Reuse.RunID != 0 || a.Changelog != nil || len(a.Jobs)+len(a.Problems) > 0
	}) {
		p.submission = warehouse.Prepare(record, artifacts)
		return p
	}
	for _, a := range artifacts {
		p.Warnings = append(p.Warnings, a.Warnings...)
	}
	if group[0].Named {
		p.Err = folder.ErrNoResults
	}
	return p
}

func readAll(group []folder.Source) (*folder.Contents, error) {
	if len(group) == 1 {
		return group[0].Read()
	}
	all, origins, size := &folder.Contents{}, map[string]string{}, 0
	for _, source := range group {
		contents, err := source.Read()
		if errors.Is(err, folder.ErrNoResults) {
			all.Warnings = append(all.Warnings, "ignored "+source.Label()+": it is not a results file")
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.Label(), err)
		}
		for _, a := range contents.Artifacts {
			if other, taken := origins[a.Name]; taken {
				return nil, fmt.Errorf("%s and %s both hold %s, and one attempt can have only one: ingest them as two runs or two attempts",
					other, source.Label(), a.Name)
			}
			origins[a.Name] = source.Label()
		}
		if size += domain.SizeOf(contents.Artifacts); limits.Run.Check(size) != nil {
			return nil, limits.Run.Err()
		}
		all.Artifacts, all.Warnings = append(all.Artifacts, contents.Artifacts...), append(all.Warnings, contents.Warnings...)
	}
	return all, nil
}
