// Package decode turns the producer's files into rows. It knows every
// generation of their formats, and nothing of the database or of other
// artifacts, so its output depends on the input alone.
package decode

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/catalog"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/recipe"
)

// An Artifact is the stored input together with what it says.
type Artifact struct {
	domain.Artifact
	Rows []*Row
	// HasResults is true for any results file, even an empty list.
	HasResults bool
	Jobs       []domain.JobCount // by runner label
	Changelog  *domain.Changelog
	Reuse      domain.Reuse
	// NoSource is why the sweep that a merge run reuses could not be found.
	NoSource   string
	Digests    map[string]string // by canonical image reference
	Recipes    []recipe.Recipe
	Thresholds *domain.Thresholds // by the producer's model prefix
	Changes    []domain.Change
	// Refused holds the producer's reasons for the rows that it rejected itself, by row digest.
	Refused map[string]string
	// Problems are about files that hold no rows.
	Problems []domain.Problem
	Warnings []string
}

// A Row is one benchmark or eval row. Model and Hardware in its config are
// still empty: they depend on the catalog.
type Row struct {
	File  string
	Index int // from 1; 0 stands for a whole unreadable file
	// Outcome is Failed or Rejected, or else empty, with Point or Eval set.
	Outcome domain.Outcome
	Reason  string
	Point   *domain.Point
	Eval    *domain.Eval

	Prefix, Checkpoint string
	PerJob             bool // uploaded by the job itself, not merged by the collector

	// MeasuredAt is the time in an eval's file name. It has no zone, and sorts as text.
	MeasuredAt string
	// InfrastructureFailed marks an eval whose score, wherever else it appears, means nothing.
	InfrastructureFailed bool
	// JobFile is the per-job file that an aggregate eval row repeats.
	JobFile string
	// StatesPipeline is false for evals that do not give pipeline and context parallelism.
	StatesPipeline bool
	// Aggregated is the eval's other reading, where only its framework's name suggests disaggregation.
	Aggregated *domain.Topology

	raw []byte
}

// Result returns the row's point or eval, or nil if it has neither.
func (r *Row) Result() *domain.Result {
	switch {
	case r.Point != nil:
		return &r.Point.Result
	case r.Eval != nil:
		return &r.Eval.Result
	}
	return nil
}

// Digest identifies the row by its content, however it is laid out.
func (r *Row) Digest() string {
	var value any
	if parseJSON(r.raw, &value) != nil {
		value = r.raw
	}
	return digestOf(value)
}

func digestOf(value any) string {
	canonical, _ := json.Marshal(value) // sorts keys
	sum := sha256.Sum256(canonical)
	return hex.EncodeToString(sum[:16])
}

func (r *Row) refuse(outcome domain.Outcome, reason string) {
	r.Outcome, r.Reason, r.Point, r.Eval = outcome, reason, nil, nil
}

const unreadableSuffix = ".unreadable"

// Unreadable stands in for a file that a source could not read, or with an
// empty path for a whole artifact, so that the loss stays in the run's report.
func Unreadable(path string, cause error) domain.File {
	return domain.NewFile(path+unreadableSuffix, []byte("cannot be read: "+strings.ReplaceAll(cause.Error(), "\x00", "?")))
}

// IsLost reports whether nothing at all of an artifact could be read.
func IsLost(a domain.Artifact) bool {
	return !slices.ContainsFunc(a.Files, func(f domain.File) bool { return !strings.HasSuffix(f.Path, unreadableSuffix) })
}

// Read decodes an artifact. It never fails: what it cannot use is in the rows' outcomes and in Problems.
func Read(input domain.Artifact) *Artifact {
	a := &Artifact{Artifact: input}
	for _, file := range input.Files {
		name := path.Join(input.Name, file.Path)
		if place, unreadable := strings.CutSuffix(name, unreadableSuffix); unreadable {
			a.add(&Row{File: path.Clean(place), Outcome: domain.Rejected, Reason: strings.ToValidUTF8(fmt.Sprintf("%.300s", file.Data), "?")})
		} else if err := a.readFile(name, asUTF8(file.Data)); err != nil {
			a.Problems = append(a.Problems, domain.Problem{File: name, Outcome: domain.Rejected, Reason: err.Error()})
		}
	}
	a.warnOfUnlistedNames()
	return a
}

// ReadAll decodes each of the artifacts.
func ReadAll(inputs []domain.Artifact) []*Artifact {
	all := make([]*Artifact, len(inputs))
	for i, input := range inputs {
		all[i] = Read(input)
	}
	return all
}

func (a *Artifact) readFile(name string, data []byte) error {
	switch {
	case a.Name == RunFile, path.Base(name) == EvalMetaFile:
		return nil // read with the record, and with the eval's results
	case a.Name == ImagesFile:
		return a.readImages(data)
	case a.Name == StateFile:
		return a.readState(data)
	case a.Name == ConfigsFolder:
		return a.readConfig(name, data)
	case a.Name == reuseArtifact:
		return a.readReuse(name, data)
	case a.Name == changelogArtifact, strings.HasSuffix(name, "changelog_metadata.json"):
		return a.readChangelog(data)
	case a.Name == statsArtifact, strings.HasSuffix(name, "run_stats.json"):
		return a.readStats(data)
	case strings.HasPrefix(a.Name, rejectedPrefix):
		return a.readRefused(data)
	}
	a.readRows(name, data)
	return nil
}

func (a *Artifact) readRows(file string, data []byte) {
	raws, isList, err := splitRows(data)
	perJob := !strings.HasPrefix(a.Name, "results_") && !strings.HasPrefix(a.Name, "eval_results_") && (!isList || a.Name != file)
	a.HasResults = a.HasResults || isList
	for i, raw := range raws {
		row := &Row{File: file, Index: i + 1, PerJob: perJob, raw: raw}
		f, err := parseFields(raw)
		switch {
		case err != nil:
			row.refuse(domain.Rejected, err.Error())
		case f.has("lm_eval_version"):
			a.readHarnessResult(file, f)
			continue
		case !isList && isClientOutput(f):
			a.warnf("%s is the load client's raw output, not a result row", file)
			continue
		case !isList && (a.Name == file || Classify(a.Name) != Results) && !slices.ContainsFunc(rowMarkers, f.has):
			a.warnf("%s is not a result row", file)
			continue
		case f.has("task"):
			readAggregateEval(row, f)
		default:
			a.readBenchmark(row, f)
		}
		a.add(row)
	}
	if err != nil {
		broken := &Row{File: file, raw: data}
		if isList || len(raws) > 0 {
			broken.Index = len(raws) + 1
		}
		broken.refuse(domain.Rejected, err.Error())
		a.add(broken)
	}
}

// rowMarkers tell a damaged row from some other JSON file that lies in a run folder.
var rowMarkers = []string{"hw", "conc", "users", "task", "framework", domain.Throughput, "scenario_type"}

func isClientOutput(f *fields) bool {
	return !f.has("hw") && f.has("max_concurrency") && f.has("total_token_throughput")
}

func (a *Artifact) add(row *Row) {
	// Neighbours nearly always have the same metric names, so they can share one list.
	if n := len(a.Rows); n > 0 && row.Point != nil {
		if last := a.Rows[n-1].Point; last != nil && slices.Equal(last.Metrics.Names, row.Point.Metrics.Names) {
			row.Point.Metrics.Names = last.Metrics.Names
		}
	}
	a.Rows, a.HasResults = append(a.Rows, row), true
}

// warnOfUnlistedNames catches a misspelt framework or precision, which would start a curve of its own.
func (a *Artifact) warnOfUnlistedNames() {
	seen := map[string]bool{}
	warn := func(listed bool, kind, name string) {
		if !listed && !seen[kind+name] {
			seen[kind+name] = true
			a.warnf("%s: %s %q is not a listed one, and is stored as it is", a.Name, kind, name)
		}
	}
	for _, row := range a.Rows {
		if r := row.Result(); r != nil {
			_, listed := catalog.Precision(r.Config.Precision)
			warn(listed, "precision", r.Config.Precision)
			warn(catalog.ListsFramework(r.Config.Framework), "framework", r.Config.Framework)
		}
	}
}

func (a *Artifact) warnf(format string, args ...any) {
	a.Warnings = append(a.Warnings, fmt.Sprintf(format, args...))
}
