package decode

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/inferencex/ixw/internal/domain/limits"
)

// evalFailure returns why the scores of an aggregate row, a result file or its job mean nothing, or "".
func evalFailure(f *fields) string {
	cause := f.get("integration_error")
	on, isFlag := flagWords[cause.word()]
	isEmpty := cause == nil || meansNone(cause.word()) || isFlag && !on || cause.isObject() && len(cause.members()) == 0
	if !isEmpty {
		if message := f.get("integration_error", "message"); message != nil {
			cause = message
		}
		return plainText(fmt.Sprintf("the eval has an integration error: %.200s", cause.unquoted()))
	}
	if succeeded, stated := f.flag("infrastructure_success"); stated && !succeeded {
		return "the producer marks the eval's infrastructure as failed"
	}
	return ""
}

// An EvalJob is what a job's meta_env.json set out to measure, whether or not it has results.
type EvalJob struct {
	Row   *Row // has an eval without task and scores
	Concs []int
}

// readEvalJobs lists the jobs that may lack results: those of several concurrencies, and those with no row at all.
func (r *rowReader) readEvalJobs() {
	metas := r.evalMetas()
	for _, dir := range slices.Sorted(maps.Keys(metas)) {
		if metas[dir].err != nil {
			continue
		}
		f := &fields{own: metas[dir].object}
		job := EvalJob{Row: &Row{File: path.Join(dir, EvalMetaFile)}}
		for _, planned := range slices.Concat(f.get("eval_concs").items(), f.get("failed_eval_concs").items()) {
			if conc, isWhole := planned.whole(limits.MaxCount); isWhole {
				job.Concs = append(job.Concs, int(conc))
			}
		}
		if len(job.Concs) == 0 && len(r.Rows) > 0 {
			continue
		}
		describeEval(job.Row, f, job.Row.File)
		if job.Row.Eval == nil {
			continue
		}
		if len(job.Concs) == 0 {
			job.Concs = []int{job.Row.Eval.Conc}
		}
		slices.Sort(job.Concs)
		job.Concs = slices.Compact(job.Concs)
		r.EvalJobs = append(r.EvalJobs, job)
	}
}
