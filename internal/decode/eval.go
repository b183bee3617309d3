package decode

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

var (
	scoreNames   = []string{"em_strict", "em_flexible", "score"}
	resultTime   = regexp.MustCompile(`\d{4}-\d\d-\d\d(T\d\d[-:]\d\d[-:]\d\d(\.\d+)?)?`)
	recipeInName = regexp.MustCompile(`_recipe-([0-9a-f]{16})`)
	// An agentic job's name has its offload, as in kimik2.7_tp4_conc16_kvdram, where another's has its lengths.
	agenticInName = regexp.MustCompile(`agentic|_conc\d+_(kv|offload)`)
)

// readAggregateEval reads a row of agg_eval_all.json.
func readAggregateEval(row *Row, f *fields) {
	source := strings.ReplaceAll(strings.TrimSpace(f.get("source").text()), `\`, "/")
	row.JobFile = strings.TrimPrefix(source, "eval_results/")
	readEval(row, f, source)
}

// readEval reads an eval from the fields of an aggregate row. The lengths of
// early evals, and the time of all, are only in the name of their result file.
func readEval(row *Row, f *fields, resultFile string) {
	describeEval(row, f, resultFile)
	if reason := evalFailure(f); reason != "" {
		row.InfrastructureFailed = true
		row.fail(reason)
		return
	}
	metrics := readScores(f)
	if f.err == nil && len(metrics) == 0 {
		row.fail("the eval has no score")
		return
	}
	if scored := f.count("n_eff", -1); scored >= 0 {
		metrics["n_eff"] = float64(scored)
		if all := cmp.Or(row.questions, catalog.Questions(f.lower("task"))); scored < all {
			metrics[domain.TaskQuestions] = float64(all)
		}
	}
	if dp, stated := f.amount("dp"); stated { // The dashboard labels an eval with its data parallelism.
		metrics["dp"] = dp
	} else if dp, _ := f.amount(noRole.dp); dp > 1 {
		metrics["dp"] = dp
	}
	if f.err != nil {
		row.refuse(domain.Rejected, f.err.Error())
		return
	}
	row.Eval.Metrics = domain.NewMetrics(metrics, nil)
}

// describeEval gives the row an eval without scores, unless the fields fail to say what was measured.
func describeEval(row *Row, f *fields, resultFile string) {
	e := &domain.Eval{Task: f.lower("task")}
	row.IsEval = true
	row.Aggregated = readEvalTopology(&e.Config, f, readNames(row, &e.Result, f))
	e.Conc = f.count("conc", 0)
	e.Fingerprint = fmt.Sprintf("%.16s", f.text("recipe_fingerprint"))
	if named := recipeInName.FindStringSubmatch(resultFile); named != nil {
		e.Fingerprint = cmp.Or(e.Fingerprint, named[1])
	}
	// Lengths of 0 say only that the job was given none, which does not make it agentic.
	if !strings.HasPrefix(f.lower("scenario_type"), "agentic") {
		e.Workload = readLengths(f, resultFile)
		row.LengthsUnknown = e.Workload.Agentic() && !agenticInName.MatchString(resultFile)
	}
	if f.err == nil {
		row.Eval, row.StatesPipeline = e, f.has("pp") || f.has("prefill_pp")
		row.MeasuredAt = strings.ReplaceAll(resultTime.FindString(path.Base(resultFile)), ":", "-")
	}
}

func readScores(f *fields) map[string]float64 {
	scores := map[string]float64{}
	for _, name := range scoreNames {
		v := f.get(name)
		score, isNumber := v.number()
		if v == nil || meansNone(v.word()) || isNumber && !finite(score) {
			continue
		}
		if !isNumber || score < 0 || score > 1 {
			f.failf("%s is %s, expected a score from 0 to 1", name, v)
		}
		scores[name] = score
		v = f.get(name + "_se")
		switch se, isNumber := v.number(); {
		case isNumber && se >= 0 && se <= 1:
			scores[name+"_se"] = se
		case v != nil && !meansNone(v.word()) && finite(se):
			f.failf("%s_se is %s, expected a standard error from 0 to 1", name, v)
		}
	}
	return scores
}
