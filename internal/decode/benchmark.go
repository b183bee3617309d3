package decode

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// readBenchmark reads a benchmark row of any generation. Generations differ in
// which fields they have, never in what a field means, so each part of the
// point takes the first spelling that it finds.
func (r *rowReader) readBenchmark(row *Row, f *fields) {
	p := &domain.Point{
		OffloadMode: offloadMode(f),
		Fingerprint: f.text("recipe_fingerprint"),
		Image:       domain.ParseImage(f.text("image")),
		Dataset:     f.text("dataset", "hf_dataset_name"),
	}
	alwaysDisagg := readNames(row, &p.Result, f)
	checkCurveNames(f, p.OffloadMode)
	readBenchmarkTopology(&p.Config, f, alwaysDisagg)
	if p.Conc = f.count("conc", f.count("users", 0)); p.Conc == 0 {
		f.failf("the row has no conc above 0")
	}
	agentic := f.object("request_metrics") != nil || strings.HasPrefix(f.lower("scenario_type"), "agentic")
	if !agentic {
		if p.Workload = readLengths(f, row.File); p.Workload.Agentic() {
			f.failf("the row has no isl and osl, and its file name has no token such as 8k1k")
		}
	}
	described := f.err == nil
	r.metrics.readAll(f, p, agentic)
	if reason := benchmarkFailure(f); reason != "" {
		if described {
			p.Metrics, row.Point = r.metrics.result(), p
		}
		row.fail(plainText(reason))
		return
	}
	if throughput, _ := r.metrics.get(domain.Throughput); throughput <= 0 {
		f.failf("the row has no %s above 0", domain.Throughput)
	}
	r.metrics.readRequests(row, f)
	if f.err != nil {
		row.refuse(domain.Rejected, f.err.Error())
		return
	}
	if leftOut := r.metrics.leftOut; len(leftOut) > 0 {
		r.warnf("%s row %d: left out %.500s", row.File, row.Index, strings.Join(leftOut, "; "))
	}
	p.Metrics, p.Power = r.metrics.result(), readPowerDetail(f)
	row.Point = p
	r.findDoubts(row, f)
}

// findDoubts notes what a usable row says against itself, apart from its counts of requests.
func (r *rowReader) findDoubts(row *Row, f *fields) {
	if rated, gpus := ratedGPUs(f), row.Point.Config.GPUs; rated != 0 && rated != gpus {
		row.Doubts = append(row.Doubts, domain.Shortfall{Kind: domain.RatesContradict, Count: rated, Total: gpus})
	}
	if lost := r.metrics.lostLatencies; len(lost) > 0 {
		row.doubt(domain.ValueUnusable, strings.Join(lost, ", "))
	}
	if warnings := f.texts("warnings"); len(warnings) > 0 {
		row.doubt(domain.ProducerWarning, fmt.Sprintf("%.300s", strings.Join(warnings, "; ")))
	}
}

// llamaInName matches the names of 2025, whose rows have no prefix.
var llamaInName = regexp.MustCompile(`(^|[/_-])70b_(\d+k\d+k|test)`)

// readNames reads the names that benchmark and eval rows share. It reports
// whether the framework's spelling means disaggregated serving.
func readNames(row *Row, r *domain.Result, f *fields) (alwaysDisagg bool) {
	name := func(key string) string { // The eval collector writes "unknown" for a missing value.
		if text := f.text(key); !strings.EqualFold(text, "unknown") && !meansNone(strings.ToLower(text)) {
			return norm.NFKC.String(text)
		}
		return ""
	}
	row.Prefix, row.Checkpoint = cmp.Or(name("infmax_model_prefix"), name("model_prefix")), name("model")
	if row.Prefix == "" && llamaInName.MatchString(row.File) {
		row.Prefix = "70b"
	}
	r.Runner = strings.ToLower(name("hw"))
	row.PrefillHardware, row.DecodeHardware = name("prefill_hw"), name("decode_hw")
	c := &r.Config
	c.Framework, alwaysDisagg = catalog.Framework(name("framework"))
	c.Precision, _ = catalog.Precision(name("precision"))
	c.SpecMethod = strings.ToLower(name("spec_decoding"))
	if f.get("spec_decoding") == nil && flagWords[f.get("mtp").word()] {
		c.SpecMethod = "mtp"
	}
	c.SpecMethod = cmp.Or(c.SpecMethod, "none")

	checkCurveNames(f, cmp.Or(row.Prefix, row.Checkpoint), r.Runner, row.PrefillHardware+row.DecodeHardware, c.Framework, c.Precision, c.SpecMethod)

	var missing []string
	for _, required := range [][2]string{{"hw", r.Runner}, {"framework", c.Framework}, {"precision", c.Precision}, {"model", row.Prefix + row.Checkpoint}} {
		if required[1] == "" {
			missing = append(missing, required[0])
		}
	}
	if len(missing) > 0 {
		f.failf("the row does not say what it measured: it has no %s", strings.Join(missing, ", "))
	}
	return alwaysDisagg
}

func checkCurveNames(f *fields, names ...string) {
	for _, name := range names {
		if err := limits.CurveName.Check(len(name)); err != nil {
			f.failf("%.20q... is %w", name, err)
		}
	}
}

// readLengths returns the row's lengths or else those in a name. It returns the zero Workload for none.
func readLengths(f *fields, name string) domain.Workload {
	w := domain.Workload{ISL: f.count("isl", 0), OSL: f.count("osl", 0)}
	if w.ISL == 0 || w.OSL == 0 {
		named := LengthsIn(name)
		w = domain.Workload{ISL: cmp.Or(w.ISL, named.ISL), OSL: cmp.Or(w.OSL, named.OSL)}
	}
	if w.ISL == 0 || w.OSL == 0 {
		return domain.Workload{}
	}
	return w
}

func offloadMode(f *fields) string {
	mode := f.lower("offload_mode")
	word := cmp.Or(mode, offloadValue(f))
	switch on, isFlag := flagWords[word]; {
	case word == "", meansNone(word), isFlag && !on:
		return "off"
	case mode == "", on:
		return "on"
	}
	return mode
}

func offloadValue(f *fields) string { return cmp.Or(f.lower("kv_offloading"), f.lower("offloading")) }
