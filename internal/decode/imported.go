package decode

import (
	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
)

// readImport reads rows from the incumbent's database. Their results come with their ids.
func (r *rowReader) readImport(data []byte) (err error) {
	if r.Import, err = incumbent.Read(data); r.Import == nil {
		return err
	}
	r.Changelog, r.Jobs, r.Warnings = r.Import.Changelog, r.Import.Jobs, append(r.Warnings, r.Import.Warnings...)
	for _, imported := range r.Import.Results {
		if r.full() {
			break
		}
		row, f := &Row{File: incumbent.File, Index: imported.Line, IsEval: imported.IsEval}, r.parser.fields(imported.Spelled)
		if f.err == nil {
			row.raw = f.own.raw
		}
		switch {
		case imported.Outcome != "":
			row.refuse(imported.Outcome, imported.Reason)
		case f.err != nil:
			row.refuse(domain.Rejected, f.err.Error())
		case imported.IsEval:
			readEval(row, f, "")
			row.LengthsUnknown = false // The incumbent's evals stay as it filed them.
		default:
			r.readBenchmark(row, f)
		}
		if result := row.Result(); result != nil {
			result.ID = imported.ID
		}
		r.add(row)
	}
	return err
}

// readState reads what travels with an exported run.
func (a *Artifact) readState(data []byte) error {
	var state runstate.State
	if err := parseJSON(mendText(data), &state); err != nil {
		return err
	}
	if err := state.Validate(); err != nil {
		return err
	}
	a.State = &state
	for _, c := range state.Changes {
		change, _ := c.Parse()
		a.Changes = append(a.Changes, change)
	}
	return nil
}
