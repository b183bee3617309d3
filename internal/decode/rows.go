package decode

import (
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
)

// A rowReader reads the result files of one artifact, and holds what their rows can share.
type rowReader struct {
	*Artifact
	parser   parser
	metrics  metricSet
	evalMeta map[string]evalMeta // by folder

	warnedOfLengths bool
}

func (r *rowReader) read(file string, data []byte) {
	if len(skipSeparators(data)) == 0 {
		r.add(&Row{File: file, Outcome: domain.Rejected, Reason: errEmptyFile.Error()})
		return
	}
	merged := strings.HasPrefix(r.Name, "results_") || strings.HasPrefix(r.Name, "eval_results_")
	rows := newSplitter(&r.parser, data)
	for index := 1; !r.full() && rows.more(); index++ {
		o, err := rows.next()
		row := &Row{File: file, Index: index, PerJob: !merged && (!rows.isList || r.Name != file)}
		if err == nil {
			row.raw = o.raw
			r.readRow(row, &fields{own: o}, rows.isList)
			continue
		}
		if index == 1 && !rows.isList {
			row.Index = 0
		}
		row.refuse(domain.Rejected, err.Error())
		r.add(row)
	}
	r.HasResults = r.HasResults || rows.isList
}

func (r *rowReader) readRow(row *Row, f *fields, inList bool) {
	switch {
	case isHarnessResult(f):
		r.readHarnessResult(row.File, f)
		return
	case r.readClientOutput(row, f):
		return
	case !inList && !looksLikeRow(f):
		if wrapped := r.wrappedRows(f.own); wrapped != nil {
			r.read(row.File, wrapped)
			return
		}
		if r.Name == row.File || Classify(r.Name) != Results {
			r.warnf("%s is not a result row", row.File)
			return
		}
	}
	if f.has("task") {
		readAggregateEval(row, f)
	} else {
		r.readBenchmark(row, f)
	}
	r.add(row)
}

// looksLikeRow tells a damaged row from some other JSON file that lies in a run folder.
func looksLikeRow(f *fields) bool {
	return slices.ContainsFunc([]string{"hw", "conc", "users", "task", "framework", domain.Throughput, "scenario_type"}, f.has)
}

// wrappedRows finds the list in {"value": [rows], "Count": 2}, as PowerShell and
// many APIs write it. It declines when anything beside the list may apply to the rows.
func (r *rowReader) wrappedRows(wrapper *object) (rows value) {
	for i, v := range wrapper.values {
		items := v.items()
		holdsRows := len(items) > 0 && looksLikeRow(r.parser.fields(items[0]))
		if notMetrics[wrapper.names[i]] || holdsRows && rows != nil {
			return nil
		}
		if holdsRows {
			rows = v
		}
	}
	return rows
}
