package decode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain"
)

// ClientArtifact begins the name of an artifact that holds a folder of load clients' files.
const ClientArtifact = "load_client_"

// readClientOutput reports whether an object is a load client's, and reads it if so.
func (r *rowReader) readClientOutput(row *Row, f *fields) bool {
	if f.has(damagedField) {
		row.refuse(domain.Rejected, f.text(damagedField))
		r.add(row)
		return true
	}
	if f.has(domain.Throughput) || !slices.ContainsFunc(loadclient.Marks, f.has) {
		return false
	}
	record, err := clientRecord(row.raw)
	if err != nil || !record.Recognised() {
		return false
	}
	summary, err := record.Read()
	switch {
	case len(record.Labels()) == 0: // A job may upload it beside the row that was made from it.
		r.unlabelled = union(r.unlabelled, summary.Missing)
		r.warnOnce(fmt.Sprintf("%s is the load client's raw output, not a result row: to read it, give %s", row.File, strings.Join(summary.Missing, ", ")))
		return true
	case err != nil:
		row.refuse(domain.Rejected, plainText(err.Error()))
	case len(summary.Missing) > 0:
		row.Missing = summary.Missing
		row.refuse(domain.Rejected, "it does not say what was measured: give "+strings.Join(summary.Missing, ", "))
	default:
		r.readSummary(row, summary)
	}
	row.OfClient = true
	row.PerJob = false // All of a run's records rank alike, and so count as repeats.
	r.add(row)
	return true
}

// readSummary reads the row twice, since its rates per GPU follow from its topology.
func (r *rowReader) readSummary(row *Row, summary *loadclient.Summary) {
	var described domain.Result
	f := r.parser.fields(canonical(summary.Fields))
	if f.err == nil {
		readBenchmarkTopology(&described.Config, f, readNames(row, &described, f))
	}
	if c := described.Config; !c.Disagg && c.Prefill.EP > c.GPUs {
		f.failf("ep %d needs more GPUs than the %d that the rest implies: give %s", c.Prefill.EP, c.GPUs, loadclient.FlagOf("num_gpus"))
	}
	if f.err != nil {
		row.refuse(domain.Rejected, f.err.Error())
		return
	}
	summary.AddRates(described.Config)
	r.readBenchmark(row, r.parser.fields(canonical(summary.Fields)))
	if row.Outcome == domain.Failed {
		row.Reason = summary.Failure
	}
	if row.Point != nil {
		r.checkLengths(row.Point)
	}
}

// checkLengths tells of work that differs from what its lengths stand for in published results.
func (r *rowReader) checkLengths(p *domain.Point) {
	const least, most = 0.75, 1.25
	in, stated := p.Metrics.Get(domain.MeanInput)
	out, _ := p.Metrics.Get(domain.MeanOutput)
	if !stated || p.Workload.Agentic() {
		return
	}
	inShare, outShare := in/float64(p.Workload.ISL), out/float64(p.Workload.OSL)
	if (min(inShare, outShare) < least || max(inShare, outShare) > most) && !r.warnedOfLengths {
		r.warnedOfLengths = true
		r.warnf("%s: the requests at conc %d averaged %.0f input and %.0f output tokens, so they are not the work of other results at %d and %d",
			r.Name, p.Conc, in, out, p.Workload.ISL, p.Workload.OSL)
	}
}

func (r *rowReader) warnOnce(warning string) {
	if len(r.Warnings) == 0 || r.Warnings[len(r.Warnings)-1] != warning {
		r.Warnings = append(r.Warnings, warning)
	}
}

// CheckLabels refuses artifacts in which no row can be used for want of flags, and lists those.
func CheckLabels(artifacts []*Artifact) error {
	var missing []string
	for _, a := range artifacts {
		missing = union(missing, a.unlabelled)
		for _, row := range a.Rows {
			if row.Outcome != domain.Rejected {
				return nil
			}
			missing = union(missing, row.Missing)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return domain.Invalidf("the load client's output does not say what was measured: give %s", strings.Join(missing, ", "))
}

func union(flags, more []string) []string {
	for _, flag := range more {
		if !slices.Contains(flags, flag) {
			flags = append(flags, flag)
		}
	}
	return flags
}
