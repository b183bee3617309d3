// Package sidefile understands what jobs upload beside their results: which
// files are logs, samples and GPU metrics, and how to read the last two.
package sidefile

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
)

// TracesPrefix begins the name of an agentic job's traces. Early jobs put their server log among them.
const TracesPrefix = "agentic_"

// KindOf tells from an artifact's name what kind of attachment it holds, if any, and the name of its job.
func KindOf(artifact string) (kind domain.AttachmentKind, job string) {
	for _, prefix := range []string{"server_logs_", "multinode_server_logs_", TracesPrefix} {
		if job, found := strings.CutPrefix(artifact, prefix); found {
			return domain.ServerLog, job
		}
	}
	switch {
	case strings.HasPrefix(artifact, "gpu_metrics"):
		return domain.GPUMetrics, strings.TrimPrefix(artifact, "gpu_metrics_")
	case decode.Classify(artifact) == decode.JobEval:
		return domain.EvalSamples, artifact
	}
	return "", ""
}

// ResultsOfJob returns the names that a benchmark job's own results can have.
func ResultsOfJob(job string) []string { return []string{"bmk_" + job, "bmk_agentic_" + job, job} }

var samplesName = regexp.MustCompile(`^samples_(.+?)(_\d{4}-\d\d-\d\d(?:T[\d.:-]+)?)?(_conc\d+(?:_\d+)?)?\.jsonl$`)

// Wanted reports whether a file of an artifact is one to keep.
func Wanted(kind domain.AttachmentKind, artifact, file string) bool {
	base := strings.ToLower(path.Base(file))
	switch {
	case kind == domain.EvalSamples:
		return samplesName.MatchString(path.Base(file))
	case kind == domain.GPUMetrics:
		return path.Ext(base) == ".csv" && !strings.HasPrefix(base, "gpu_metrics_energy_")
	case strings.HasPrefix(artifact, TracesPrefix):
		return base == "server.log"
	}
	return slices.Contains([]string{".log", ".out", ".err", ".txt"}, path.Ext(base))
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
