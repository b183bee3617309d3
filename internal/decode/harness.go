package decode

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// IsHarnessResult reports whether a file is lm-eval's own output.
func IsHarnessResult(data []byte) bool {
	return bytes.Contains(asUTF8(data), []byte(`"lm_eval_version"`))
}

// readHarnessResult reads lm-eval's own output: one row for each task, made of
// the task's scores and the job's meta_env.json.
func (r *rowReader) readHarnessResult(file string, result *fields) {
	tasks := result.get("results").members()
	if len(tasks) == 0 {
		r.add(&Row{File: file, Outcome: domain.Failed, Reason: "the eval has no results"})
	}
	slices.SortStableFunc(tasks, func(a, b member) int { return cmp.Compare(a.name, b.name) })
	meta := r.metaFor(file)
	for i := 0; i < len(tasks) && !r.full(); i++ {
		row, task := &Row{File: file, Index: i + 1, PerJob: true}, tasks[i]
		r.add(row)
		scores := r.parser.fields(task.value)
		samples := result.get("n_samples", plainName(task.name), "effective")
		if err := cmp.Or(meta.err, scores.err, result.err); err != nil {
			row.refuse(domain.Rejected, err.Error())
			continue
		}
		f := &fields{own: meta.object, given: harnessScores(scores.own)}
		f.given["task"], f.given["n_eff"] = textValue(task.name), samples
		if outcome, reason := readBatchConc(f, file); outcome != "" {
			row.refuse(outcome, reason)
			continue
		}
		row.raw, row.given = meta.object.raw, f.given
		readEval(row, f, file)
	}
}

// An evalMeta is a job's meta_env.json, or the reason why it cannot be used.
type evalMeta struct {
	object *object
	err    error
}

// metaFor finds the meta_env.json beside a result file, or in a folder above it.
func (r *rowReader) metaFor(file string) evalMeta {
	if r.evalMeta == nil {
		r.evalMeta = map[string]evalMeta{}
		for _, candidate := range r.Files {
			if dir, name := path.Split(path.Join(r.Name, candidate.Path)); name == EvalMetaFile {
				r.evalMeta[path.Clean(dir)] = parseEvalMeta(asUTF8(candidate.Data))
			}
		}
	}
	for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if meta, found := r.evalMeta[dir]; found {
			return meta
		}
	}
	return evalMeta{err: errors.New("there is no " + EvalMetaFile + " beside this lm-eval result, so its hardware, framework and topology are unknown")}
}

func parseEvalMeta(data []byte) evalMeta {
	if err := limits.EvalMeta.Check(len(data)); err != nil {
		return evalMeta{err: err}
	}
	f, err := parseFields(data)
	if err != nil {
		return evalMeta{err: fmt.Errorf("%s: %w", EvalMetaFile, err)}
	}
	return evalMeta{object: f.own}
}

var concSuffix = regexp.MustCompile(`_conc(\d+)(_\d+)?\.json$`)

// readBatchConc sets the concurrency of a job that ran the eval at several.
func readBatchConc(f *fields, file string) (domain.Outcome, string) {
	planned := f.get("eval_concs").items()
	suffix := concSuffix.FindStringSubmatch(file)
	switch {
	case len(planned) == 0:
		return "", ""
	case suffix == nil && len(planned) == 1:
		f.given["conc"] = planned[0]
	case suffix == nil:
		return domain.Rejected, "the job ran several concurrencies, and the file name does not end in _conc<N>.json"
	default:
		f.given["conc"] = textValue(suffix[1])
	}
	conc := f.count("conc", 0)
	if !slices.ContainsFunc(f.get("completed_eval_concs").items(), func(v value) bool { n, _ := v.number(); return n == float64(conc) }) {
		return domain.Failed, "the job did not complete conc " + strconv.Itoa(conc)
	}
	return "", ""
}

// harnessScores renames lm-eval's "metric,filter" keys as the aggregate rows do.
func harnessScores(results *object) map[string]value {
	keys := map[string]string{}
	for _, key := range slices.Sorted(slices.Values(results.names)) {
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
	scores := map[string]value{}
	for name, key := range keys {
		metric, _, _ := strings.Cut(key, ",")
		scores[name], scores[name+"_se"] = results.written(key), results.written(metric+"_stderr"+key[len(metric):])
	}
	return scores
}
