// Package decode turns the producer's files into rows. It knows every
// generation of their formats, and nothing of the database or of other
// artifacts, so its output depends on the input alone.
package decode

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/decode/recipe"
	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/domain/redact"
)

// An Artifact is the stored input together with what it says.
type Artifact struct {
	domain.Artifact
	Rows     []*Row
	EvalJobs []EvalJob
	// HasResults is true for any results file, even an empty list.
	HasResults bool
	Jobs       []domain.JobCount // by runner label
	Changelog  *domain.Changelog
	Reuse      domain.Reuse
	Search     Search            // zero where the merge run names its source itself
	Digests    map[string]string // by canonical image reference
	Recipes    []recipe.Recipe
	Thresholds *domain.Thresholds // by the producer's model prefix
	Changes    []domain.Change
	State      *runstate.State
	Import     *incumbent.Attempt
	// TraceMetrics are set on CopiedTraceMetrics, by the places of their points.
	TraceMetrics map[domain.Source]domain.Metrics
	// Refused holds the producer's reasons for the rows that it rejected itself, by row digest.
	Refused map[string]string
	// Problems are about files that hold no rows.
	Problems []domain.Problem
	Warnings []string

	unlabelled []string // the flags that its load client files need, where none was given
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
	// Tried is a failed row as if it had not failed, where it says what it set out to measure.
	Tried  *Row
	IsEval bool
	// OfClient marks a load client's record.
	OfClient bool
	// Missing lists the flags for want of which a load client's record is rejected.
	Missing []string
	// Doubts are what is amiss in a usable row.
	Doubts []domain.Shortfall

	Prefix, Checkpoint string
	// PrefillHardware and DecodeHardware are labels, where the row names its pools' own.
	PrefillHardware, DecodeHardware string
	PerJob                          bool // uploaded by the job itself, not merged by the collector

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
	// LengthsUnknown marks an eval that has no lengths, and no sign of being agentic either.
	LengthsUnknown bool

	questions int // in an eval's task, where its file says

	raw   value            // nil if the row has no valid JSON
	given map[string]value // what an lm-eval result adds to raw, its job's metadata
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

// Digest identifies the row by its content, however it is laid out, and whether or not its file has kept its request records.
func (r *Row) Digest() string { return r.digestAs(r.raw.withoutRequestRecords()) }

// DigestWithRecords is how the withdrawals of schema 8 name a row.
func (r *Row) DigestWithRecords() string { return r.digestAs(r.raw) }

func (r *Row) digestAs(raw value) string {
	content := raw.native()
	if object, isObject := content.(map[string]any); isObject {
		for name, v := range r.given {
			object[name] = v.native()
		}
	}
	return digestOf(content)
}

func digestOf(content any) string {
	sum := sha256.Sum256(canonical(content))
	return hex.EncodeToString(sum[:16])
}

// canonical encodes what value.native gives, with sorted keys.
func canonical(content any) []byte {
	encoded, _ := json.Marshal(content) // Its numbers are finite.
	return encoded
}

func (r *Row) refuse(outcome domain.Outcome, reason string) {
	r.Outcome, r.Reason, r.Point, r.Eval = outcome, redact.Text(reason), nil, nil
}

func (r *Row) fail(reason string) {
	if r.Result() != nil {
		r.Tried = new(*r)
	}
	r.refuse(domain.Failed, reason)
}

func (r *Row) doubt(kind, detail string) {
	r.Doubts = append(r.Doubts, domain.Shortfall{Kind: kind, Detail: redact.Text(detail)})
}

// Place names the row for a reader.
func (r *Row) Place() string {
	if r.Index == 0 {
		return r.File
	}
	return domain.Source{File: r.File, Row: r.Index}.String()
}

// EvalFile returns the result file that an eval's row comes from or repeats, or "" if that is unknown.
func (r *Row) EvalFile() string {
	if r.IsEval && r.PerJob {
		return cmp.Or(r.JobFile, r.File)
	}
	return r.JobFile
}

// Origin is the same for a job's own row and for its copy in a merged file.
func (r *Row) Origin() string {
	switch {
	case r.EvalFile() != "":
		return r.EvalFile()
	case r.raw == nil: // as on an imported row that has failed
		return r.Place()
	}
	return r.Digest()
}

const unreadableSuffix = ".unreadable"

// Unreadable stands in for a file that a source could not read, or with an
// empty path for a whole artifact, so that the loss stays in the run's report.
func Unreadable(path string, cause error) domain.File {
	return domain.NewFile(path+unreadableSuffix, []byte("cannot be read: "+plainText(cause.Error())))
}

// IsLost reports whether nothing at all of an artifact could be read.
func IsLost(a domain.Artifact) bool {
	return !slices.ContainsFunc(a.Files, func(f domain.File) bool { return !strings.HasSuffix(f.Path, unreadableSuffix) })
}

// Read decodes an artifact. It never fails: what it cannot use is in the rows' outcomes and in Problems.
func Read(input domain.Artifact) *Artifact {
	a := &Artifact{Artifact: input}
	rows := &rowReader{Artifact: a}
	for _, file := range input.Files {
		name := path.Join(input.Name, file.Path)
		if a.full() {
			break
		}
		if place, unreadable := strings.CutSuffix(name, unreadableSuffix); unreadable {
			a.add(&Row{File: path.Clean(place), Outcome: domain.Rejected, Reason: plainText(fmt.Sprintf("%.300s", file.Data))})
		} else if err := a.readFile(name, asUTF8(file.Data), rows); err != nil {
			a.Problems = append(a.Problems, domain.Problem{File: name, Outcome: domain.Rejected, Reason: plainText(err.Error())})
		}
	}
	if a.full() {
		a.Rows[len(a.Rows)-1].refuse(domain.Rejected, "this row and any after it are "+limits.Rows.Err().Error())
	}
	rows.readEvalJobs()
	a.warnOfUnlistedNames()
	return a
}

// plainText makes a message that quotes a file fit to store.
func plainText(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "?"), "?")
}

// ReadAll decodes each of the artifacts.
func ReadAll(inputs []domain.Artifact) []*Artifact {
	all := make([]*Artifact, len(inputs))
	for i, input := range inputs {
		all[i] = Read(input)
	}
	return all
}

// ReadRun is ReadAll for a new attempt. It stops with a domain.ErrInvalid at too many rows.
func ReadRun(inputs []domain.Artifact) ([]*Artifact, error) {
	all, rows := make([]*Artifact, len(inputs)), 0
	for i, input := range inputs {
		all[i] = Read(input)
		rows += len(all[i].Rows)
		if err := limits.Rows.Check(rows); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (a *Artifact) readFile(name string, data []byte, rows *rowReader) error {
	switch {
	case a.Name == RunFile, path.Base(name) == EvalMetaFile:
		return nil // read with the record, and with the eval's results
	case a.Name == Originals, a.Name == incumbent.Mark:
		return nil
	case a.Name == ImagesFile:
		return a.readImages(data)
	case a.Name == StateFile:
		return a.readState(data)
	case a.Name == CopiedTraceMetrics:
		return a.readTraceMetrics(data)
	case a.Name == incumbent.File:
		return rows.readImport(data)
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
	rows.read(name, data)
	return nil
}

func (a *Artifact) add(row *Row) { a.Rows, a.HasResults = append(a.Rows, row), true }

// full reports whether the artifact has a row too many, and so must take no more.
func (a *Artifact) full() bool { return int64(len(a.Rows)) > limits.Rows.Max }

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
