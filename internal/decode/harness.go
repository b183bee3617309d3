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

// The producer's own evals write lm-eval's format, under a name in result_format.
const (
	evalFormats = "inferencex-eval-"
	evalFormat  = evalFormats + "v1"
)

// IsHarnessResult reports whether a file is lm-eval's own output, or written like it.
func IsHarnessResult(data []byte) bool {
	text := asUTF8(data)
	return bytes.Contains(text, []byte(`"lm_eval_version"`)) || bytes.Contains(text, []byte(`"`+evalFormats))
}

func isHarnessResult(f *fields) bool {
	return f.has("lm_eval_version") || strings.HasPrefix(f.get("result_format").word(), evalFormats) && !f.has("task")
}

// readHarnessResult reads lm-eval's own output: one row for each task, made of
// the task's scores and the job's meta_env.json.
func (r *rowReader) readHarnessResult(file string, result *fields) {
	if format := result.lower("result_format"); format != evalFormat && !result.has("lm_eval_version") {
		r.add(&Row{File: file, Outcome: domain.Rejected, Reason: fmt.Sprintf("result_format is %q, expected %s", format, evalFormat)})
		return
	}
	meta, failure := r.metaFor(file), evalFailure(result)
	tasks := result.get("results").members()
	if len(tasks) == 0 {
		row := &Row{File: file, PerJob: true, IsEval: true, InfrastructureFailed: failure != ""}
		if meta.err == nil {
			f := &fields{own: meta.object, given: map[string]value{}}
			readBatchConc(f, file)
			describeEval(row, f, file)
		}
		row.fail(cmp.Or(failure, "the eval has no results"))
		r.add(row)
	}
	slices.SortStableFunc(tasks, func(a, b member) int { return cmp.Compare(a.name, b.name) })
	for i := 0; i < len(tasks) && !r.full(); i++ {
		row, task := &Row{File: file, Index: i + 1, PerJob: true}, tasks[i]
		r.add(row)
		scores := r.parser.fields(task.value)
		samples := result.get("n_samples", plainName(task.name), "effective")
		questions, _ := result.get("n_samples", plainName(task.name), "original").whole(limits.MaxCount)
		if err := cmp.Or(meta.err, scores.err, result.err); err != nil {
			row.refuse(domain.Rejected, err.Error())
			continue
		}
		f := &fields{own: meta.object, given: harnessScores(scores.own)}
		f.given["task"], f.given["n_eff"] = textValue(task.name), samples
		row.questions = int(questions)
		outcome, reason := readBatchConc(f, file)
		if outcome == domain.Rejected {
			row.refuse(outcome, reason)
			continue
		}
		row.raw, row.given = meta.object.raw, f.given
		readEval(row, f, file)
		if reason = cmp.Or(failure, evalFailure(scores), reason); reason != "" {
			row.InfrastructureFailed = true
			row.fail(reason)
		}
	}
}

// An evalMeta is a job's meta_env.json, or the reason why it cannot be used.
type evalMeta struct {
	object *object
	err    error
}

// evalMetas returns the artifact's meta_env.json files, by folder.
func (r *rowReader) evalMetas() map[string]evalMeta {
	if r.evalMeta == nil {
		r.evalMeta = map[string]evalMeta{}
		for _, candidate := range r.Files {
			if dir, name := path.Split(path.Join(r.Name, candidate.Path)); name == EvalMetaFile {
				r.evalMeta[path.Clean(dir)] = parseEvalMeta(asUTF8(candidate.Data))
			}
		}
	}
	return r.evalMeta
}

// metaFor finds the meta_env.json beside a result file, or in a folder above it.
func (r *rowReader) metaFor(file string) evalMeta {
	for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if meta, found := r.evalMetas()[dir]; found {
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
	lists := func(key string) bool {
		return slices.ContainsFunc(f.get(key).items(), func(v value) bool { n, _ := v.number(); return n == float64(conc) })
	}
	if !lists("completed_eval_concs") || lists("failed_eval_concs") {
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
