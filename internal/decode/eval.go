package decode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
)

var (
	scoreNames   = []string{"em_strict", "em_flexible", "score"}
	resultTime   = regexp.MustCompile(`\d{4}-\d\d-\d\d(T\d\d[-:]\d\d[-:]\d\d(\.\d+)?)?`)
	recipeInName = regexp.MustCompile(`_recipe-([0-9a-f]{16})`)
	concSuffix   = regexp.MustCompile(`_conc(\d+)(_\d+)?\.json$`)
)

// readAggregateEval reads a row of agg_eval_all.json.
func readAggregateEval(row *Row, f *fields) {
	source, _ := f.get("source").(string)
	row.JobFile = strings.TrimPrefix(source, "eval_results/")
	readEval(row, f, source)
}

// readEval reads an eval from the fields of an aggregate row. The lengths of
// early evals, and the time of all, are only in the name of their result file.
func readEval(row *Row, f *fields, resultFile string) {
	if succeeded, stated := f.flag("infrastructure_success"); stated && !succeeded {
		row.InfrastructureFailed = true
		row.refuse(domain.Failed, "the producer marks the eval's infrastructure as failed")
		return
	}
	e := &domain.Eval{Task: f.lower("task")}
	row.Aggregated = readEvalTopology(&e.Config, f, readNames(row, &e.Result, f))
	scores := readScores(f)
	if f.err == nil && len(scores) == 0 {
		row.refuse(domain.Failed, "the eval has no score")
		return
	}
	if n := f.count("n_eff", 0); n > 0 {
		scores["n_eff"] = float64(n)
	}
	e.Conc, e.Metrics = f.count("conc", 0), domain.NewMetrics(scores, nil)
	e.Fingerprint = fmt.Sprintf("%.16s", f.text("recipe_fingerprint"))
	if named := recipeInName.FindStringSubmatch(resultFile); named != nil {
		e.Fingerprint = cmp.Or(e.Fingerprint, named[1])
	}
	if f.has("isl") { // 0 means that the job had no fixed lengths
		e.Workload = readLengths(f, "")
	} else {
		e.Workload = readLengths(f, resultFile)
	}
	if f.err != nil {
		row.refuse(domain.Rejected, f.err.Error())
		return
	}
	row.Eval, row.StatesPipeline = e, f.has("pp") || f.has("prefill_pp")
	row.MeasuredAt = strings.ReplaceAll(resultTime.FindString(path.Base(resultFile)), ":", "-")
}

func readScores(f *fields) map[string]float64 {
	scores := map[string]float64{}
	for _, name := range scoreNames {
		value := f.get(name)
		score, isNumber := asNumber(value)
		if value == nil || strings.EqualFold(fmt.Sprint(value), "N/A") || isNumber && !finite(score) {
			continue
		}
		if !isNumber || score < 0 || score > 1 {
			f.failf("%s is %s, expected a score from 0 to 1", name, show(value))
		}
		scores[name] = score
		if se, isNumber := asNumber(f.get(name + "_se")); isNumber && se >= 0 && se <= 1 {
			scores[name+"_se"] = se
		}
	}
	return scores
}

// IsHarnessResult reports whether a file is lm-eval's own output.
func IsHarnessResult(data []byte) bool {
	return bytes.Contains(asUTF8(data), []byte(`"lm_eval_version"`))
}

// readHarnessResult reads lm-eval's own output: one row for each task, made of
// the task's scores and the job's meta_env.json.
func (a *Artifact) readHarnessResult(file string, result *fields) {
	tasks := slices.Sorted(maps.Keys(result.object("results")))
	if len(tasks) == 0 {
		a.add(&Row{File: file, Outcome: domain.Failed, Reason: "the eval has no results"})
	}
	meta, err := a.evalMeta(file)
	for i, task := range tasks {
		row := &Row{File: file, Index: i + 1, PerJob: true}
		a.add(row)
		if err != nil {
			row.refuse(domain.Rejected, err.Error())
			continue
		}
		f := &fields{values: maps.Clone(meta.values)}
		maps.Copy(f.values, harnessScores(result.object("results", task)))
		f.values["task"], f.values["n_eff"] = task, result.get("n-samples", task, "effective")
		if outcome, reason := readBatchConc(f, file); outcome != "" {
			row.refuse(outcome, reason)
			continue
		}
		row.raw, _ = json.Marshal(f.values)
		readEval(row, f, file)
	}
}

// evalMeta finds the meta_env.json beside a result file, or in a folder above it.
func (a *Artifact) evalMeta(file string) (*fields, error) {
	for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
		for _, candidate := range a.Files {
			if path.Join(a.Name, candidate.Path) == path.Join(dir, EvalMetaFile) {
				meta, err := parseFields(asUTF8(candidate.Data))
				if err != nil {
					return nil, fmt.Errorf("%s: %w", EvalMetaFile, err)
				}
				return meta, nil
			}
		}
	}
	return nil, errors.New("there is no " + EvalMetaFile + " beside this lm-eval result, so its hardware, framework and topology are unknown")
}

// readBatchConc sets the concurrency of a job that ran the eval at several.
func readBatchConc(f *fields, file string) (domain.Outcome, string) {
	planned, _ := f.get("eval_concs").([]any)
	suffix := concSuffix.FindStringSubmatch(file)
	switch {
	case len(planned) == 0:
		return "", ""
	case suffix == nil && len(planned) == 1:
		f.values["conc"] = planned[0]
	case suffix == nil:
		return domain.Rejected, "the job ran several concurrencies, and the file name does not end in _conc<N>.json"
	default:
		f.values["conc"] = suffix[1]
	}
	conc := f.count("conc", 0)
	completed, _ := f.get("completed_eval_concs").([]any)
	if !slices.ContainsFunc(completed, func(value any) bool { n, _ := asNumber(value); return n == float64(conc) }) {
		return domain.Failed, "the job did not complete conc " + strconv.Itoa(conc)
	}
	return "", ""
}

// harnessScores renames lm-eval's "metric,filter" keys as the aggregate rows do.
func harnessScores(results map[string]any) map[string]any {
	scores := map[string]any{}
	take := func(name, key string) {
		metric, _, _ := strings.Cut(key, ",")
		scores[name], scores[name+"_se"] = results[key], results[metric+"_stderr"+key[len(metric):]]
	}
	keys := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(results)) {
		metric, filter, _ := strings.Cut(key, ",")
		var name string
		switch {
		case strings.HasSuffix(metric, "_stderr"):
			continue
		case strings.Contains(filter, "strict"), strings.Contains(filter, "resolved"):
			name = "em_strict"
		case strings.Contains(filter, "flex"), strings.Contains(filter, "extract"):
			name = "em_flexible"
		case metric == "acc", metric == "exact_match":
			name = "score"
		default:
			continue
		}
		if keys[name] == "" || metric == "exact_match" && name != "score" {
			keys[name] = key
		}
	}
	keys["score"] = cmp.Or(keys["em_strict"], keys["score"], keys["em_flexible"])
	for name, key := range keys {
		take(name, key)
	}
	return scores
}
