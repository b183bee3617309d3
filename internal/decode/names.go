package decode

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/domain"
)

// The reserved names of a run folder. They are stored like artifacts, but no
// artifact can take their place.
const (
	RunFile       = "run.json"
	ImagesFile    = "images.json"
	StateFile     = "state.json"
	ConfigsFolder = "configs"
)

// Artifacts and files that the producer names.
const (
	// ReuseBundle holds one folder for each artifact of a reused sweep.
	ReuseBundle = "reused-ingest-artifacts"
	// Originals holds the first bytes of the files that an upgrade has turned into UTF-8. It is stored, and not read.
	Originals = "original-files"
	// EvalMetaFile marks a folder as a per-job eval.
	EvalMetaFile = "meta_env.json"

	reuseArtifact     = "reused-ingest-metadata"
	reuseFile         = "reuse_source_run.json"
	changelogArtifact = "changelog-metadata"
	statsArtifact     = "run-stats"
	rejectedPrefix    = "rejected_rows_"
)

// A Class says what to do with a folder or zip inside a run folder.
type Class int

// The classes.
const (
	Unknown Class = iota
	Results       // its JSON files are read
	JobEval       // lm-eval results among other files
	Side          // logs, traces and telemetry; some hold copies of rows, which must not count twice
)

var (
	sidePrefixes   = []string{"server_logs_", "multinode_server_logs_", "eval_server_logs_", "gpu_metrics_", "eval_gpu_metrics_", "power_audit_", "job_event_", "agentic_"}
	resultPrefixes = []string{"results_", "bmk_", "eval_results_", rejectedPrefix, ClientArtifact}
	jobNameOf2025  = regexp.MustCompile(`^[^_]+_(\d+k\d+k|test)_`)
)

// Classify tells an artifact's class from its name.
func Classify(name string) Class {
	begins := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch {
	case slices.ContainsFunc(sidePrefixes, begins):
		return Side
	case slices.ContainsFunc(resultPrefixes, begins), name == statsArtifact, name == changelogArtifact, name == reuseArtifact, name == Originals:
		return Results
	case begins("eval_"):
		return JobEval
	case jobNameOf2025.MatchString(name):
		return Results
	}
	return Unknown
}

// IsPerJob reports whether an artifact is one job's own, and so usually repeated in a merged file.
func IsPerJob(name string) bool {
	class := Classify(name)
	return class == JobEval || class == Results && (strings.HasPrefix(name, "bmk_") || !strings.HasPrefix(name, "results_") && jobNameOf2025.MatchString(name))
}

// IsChangelog reports whether an artifact holds the run's changelog.
func IsChangelog(name string) bool { return name == changelogArtifact }

// Wants reports whether a file in an artifact of this class may hold results.
func (c Class) Wants(file string) bool {
	if c == JobEval {
		return strings.EqualFold(path.Ext(file), ".json")
	}
	return c == Results && IsJSON(file)
}

// Keeps reports whether a wanted file is worth storing. Eval jobs also upload
// large reports and predictions as JSON.
func (c Class) Keeps(file string, data []byte) bool {
	base := path.Base(file)
	return c != JobEval || base == EvalMetaFile || strings.HasPrefix(base, "results") || IsHarnessResult(data)
}

// IsJSON reports whether a file name is that of JSON or JSON Lines.
func IsJSON(file string) bool {
	ext := strings.ToLower(path.Ext(file))
	return ext == ".json" || ext == ".jsonl" || ext == ".ndjson"
}

// StartsLikeJSON reports whether data opens an object or an array.
func StartsLikeJSON(data []byte) bool {
	rest := skipSeparators(asUTF8(data))
	return len(rest) > 0 && (rest[0] == '{' || rest[0] == '[')
}

// IsReserved reports whether a name in a run folder is not an artifact's to take.
func IsReserved(name string) bool {
	return name == RunFile || name == ImagesFile || name == StateFile || name == ConfigsFolder || name == incumbent.File
}

// homeArtifacts names the artifact of each file that has only one.
var homeArtifacts = map[string]string{
	"agg_bmk.json":            "results_bmk",
	"agg_eval_all.json":       "eval_results_all",
	"run_stats.json":          statsArtifact,
	"changelog_metadata.json": changelogArtifact,
	reuseFile:                 reuseArtifact,
}

// HomeArtifact returns the artifact that a loose file was taken from, if its name tells.
func HomeArtifact(file string) string { return homeArtifacts[file] }

// DescribesRun reports whether an artifact is about the run that uploaded it
// even when that run only carries another's results.
func DescribesRun(name string) bool {
	return name == RunFile || name == StateFile || name == changelogArtifact || name == reuseArtifact
}

var lengthsToken = regexp.MustCompile(`(?:^|[^a-z0-9])(\d{1,3})k(\d{1,3})k(?:$|[^a-z0-9])`)

// LengthsIn reads the first token such as "8k1k" in a name. It returns the zero Workload for none.
func LengthsIn(name string) domain.Workload {
	match := lengthsToken.FindStringSubmatch(strings.ToLower(name))
	if match == nil {
		return domain.Workload{}
	}
	isl, _ := strconv.Atoi(match[1])
	osl, _ := strconv.Atoi(match[2])
	return domain.Workload{ISL: isl * 1024, OSL: osl * 1024}
}
