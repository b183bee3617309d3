// Package sidefile understands what jobs upload beside their results: which files
// are logs, samples, traces and GPU metrics, and how to read samples and GPU metrics.
package sidefile

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
)

const (
	// TracesPrefix begins the name of an agentic job's traces. Early jobs put their server log among them.
	TracesPrefix = "agentic_"
	// PowerAuditPrefix begins the name of a job's power readings and their validation.
	PowerAuditPrefix = "power_audit_"
)

// KindOf tells from an artifact's name the main kind of attachment that it holds, if any, and the name of its job.
func KindOf(artifact string) (kind domain.AttachmentKind, job string) {
	for _, prefix := range []string{"server_logs_", "multinode_server_logs_", TracesPrefix} {
		if job, found := strings.CutPrefix(artifact, prefix); found {
			return domain.ServerLog, job
		}
	}
	switch {
	case strings.HasPrefix(artifact, "gpu_metrics"):
		return domain.GPUMetrics, strings.TrimPrefix(artifact, "gpu_metrics_")
	case strings.HasPrefix(artifact, PowerAuditPrefix):
		return domain.GPUMetrics, strings.TrimPrefix(artifact, PowerAuditPrefix)
	case decode.Classify(artifact) == decode.JobEval:
		return domain.EvalSamples, artifact
	}
	return "", ""
}

// ResultsOfJob returns the names that a benchmark job's own results can have.
func ResultsOfJob(job string) []string { return []string{"bmk_" + job, "bmk_agentic_" + job, job} }

var samplesName = regexp.MustCompile(`^samples_(.+?)(_\d{4}-\d\d-\d\d(?:T[\d.:-]+)?)?(_conc\d+(?:_\d+)?)?\.jsonl$`)

// KindOfFile returns the kind of a file in an artifact whose main kind is given, or "" if it is not one to keep.
func KindOfFile(main domain.AttachmentKind, artifact, file string) domain.AttachmentKind {
	base := strings.ToLower(path.Base(file))
	switch main {
	case domain.EvalSamples:
		if samplesName.MatchString(path.Base(file)) {
			return domain.EvalSamples
		}
	case domain.GPUMetrics:
		return kindOfTelemetry(artifact, base)
	case domain.ServerLog:
		return kindAmongLogs(artifact, base)
	}
	return ""
}

var traceFiles = map[string]domain.AttachmentKind{
	"profile_export.jsonl":       domain.TraceRequests,
	"server_metrics_export.json": domain.TraceMetrics,
	"server_metrics_export.csv":  domain.TraceMetricsCSV,
}

func kindAmongLogs(artifact, base string) domain.AttachmentKind {
	if kind, isTrace := traceFiles[strings.TrimSuffix(base, ".gz")]; isTrace {
		return kind
	}
	amongTraces := strings.HasPrefix(artifact, TracesPrefix)
	switch {
	case amongTraces && strings.HasSuffix(base, "_command.txt"):
		return domain.LaunchCommand
	case base == "server.log", !amongTraces && slices.Contains([]string{".log", ".out", ".err", ".txt"}, path.Ext(base)):
		return domain.ServerLog
	}
	return ""
}

// ValidationPrefix begins the name of the file that says when a point's power was measured.
const ValidationPrefix = "power_validation_"

func kindOfTelemetry(artifact, base string) domain.AttachmentKind {
	isAudit := strings.HasPrefix(artifact, PowerAuditPrefix)
	isOfTool := strings.HasPrefix(base, "gpu_metrics")
	switch extension := path.Ext(base); {
	case strings.HasPrefix(base, "gpu_metrics_energy_"):
		return ""
	case isAudit && base == "samples.csv":
		return domain.PowerSamples
	case extension == ".csv" && (isOfTool || !isAudit):
		return domain.GPUMetrics
	case extension == ".json" && (isOfTool || base == "manifest.json" || strings.HasPrefix(base, ValidationPrefix)):
		return domain.GPUContext
	}
	return ""
}

// FolderOfArchive returns the folder under which the files of a tar are listed, or "".
func FolderOfArchive(archive string) string {
	const singleNode = "srt-single-node-logs"
	if path.Base(archive) == singleNode+".tar.gz" {
		return singleNode
	}
	return ""
}

// EvalOfSamples returns the task of a file of samples, and the result file that
// it was written with, given all files of its artifact. lm-eval gives both one
// time. Where the names differ, samples go only to results that have no others.
func EvalOfSamples(file string, files []string) (task, resultFile string) {
	parts := samplesName.FindStringSubmatch(path.Base(file))
	task, conc := parts[1], parts[3]
	resultFile = path.Join(path.Dir(file), "results"+parts[2]+conc+".json")
	var results, rivals []string
	for _, other := range files {
		base := path.Base(other)
		if strings.HasPrefix(base, "results") && strings.HasSuffix(base, conc+".json") {
			results = append(results, other)
		}
		if p := samplesName.FindStringSubmatch(base); p != nil && p[1] == task && p[3] == conc {
			rivals = append(rivals, other)
		}
	}
	if sameTime := slices.DeleteFunc(slices.Clone(results), func(r string) bool { return !strings.Contains(r, parts[2]) }); len(sameTime) == 1 && parts[2] != "" {
		resultFile = sameTime[0]
	} else if len(results) == 1 && len(rivals) == 1 {
		resultFile = results[0]
	}
	return strings.ToLower(task), resultFile
}

// ConcOfSamples returns the concurrency in the name of a batched job's samples, or "".
func ConcOfSamples(file string) string {
	parts := samplesName.FindStringSubmatch(path.Base(file))
	if parts == nil {
		return ""
	}
	conc, _, _ := strings.Cut(strings.TrimPrefix(parts[3], "_conc"), "_")
	return conc
}
