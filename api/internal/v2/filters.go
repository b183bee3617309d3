package v2

import (
	"context"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/store"
)

// These types are exported only because huma reads no unexported embedded field.

// CurveQuery narrows by the fields of a curve, the model aside.
type CurveQuery struct {
	Hardware      string `query:"hardware"`
	Framework     string `query:"framework"`
	Precision     string `query:"precision"`
	SpecMethod    string `query:"spec_method"`
	Disagg        string `query:"disagg" enum:"true,false"`
	BenchmarkType string `query:"benchmark_type" enum:"single_turn,agentic_traces"`
	ISL           int    `query:"isl" minimum:"1" maximum:"2147483647" doc:"Input tokens"`
	OSL           int    `query:"osl" minimum:"1" maximum:"2147483647" doc:"Output tokens"`
}

// filter spells names as they are stored, so that any spelling which a result may use finds it.
func (in *CurveQuery) filter(names *catalog.Catalog) store.PointFilter {
	f := store.PointFilter{SpecMethod: strings.ToLower(strings.TrimSpace(in.SpecMethod)), Disagg: optionalBool(in.Disagg), BenchmarkType: in.BenchmarkType, ISL: in.ISL, OSL: in.OSL}
	f.Hardware, _ = names.HardwareOf(in.Hardware)
	f.Framework, _ = catalog.Framework(in.Framework)
	f.Precision, _ = catalog.Precision(in.Precision)
	return f
}

func modelKeys(names *catalog.Catalog, model string) []string {
	if keys := names.ModelKeys(model); keys != nil || model == "" {
		return keys
	}
	return []string{model} // Blanks name no model, and must not pass for no filter.
}

// ResultQuery is the filters that points and evals share.
type ResultQuery struct {
	ConfigKey string `query:"config_key" doc:"Also finds results for which it is one of several candidates"`
	Conc      int    `query:"conc" minimum:"1" maximum:"2147483647"`
	Model     string `query:"model" doc:"A model key, or a display name for all its keys"`
	CurveQuery
	RunID  string `query:"run_id" doc:"One run's results, whatever its status"`
	Status string `query:"status" enum:"official,unofficial,withdrawn,any" doc:"Default: official, unless run_id is given"`
	Period
	Paging
}

func (in *ResultQuery) filter(names *catalog.Catalog) (f store.PointFilter, err error) {
	f = in.CurveQuery.filter(names)
	f.ConfigKey, f.Conc, f.Models = strings.TrimSpace(in.ConfigKey), in.Conc, modelKeys(names, in.Model)
	f.Status, f.Page = domain.Status(in.Status), in.page()
	if in.RunID != "" {
		if f.RunID, err = parseRunID("run_id", in.RunID); err != nil {
			return f, err
		}
	}
	f.From, f.To, err = in.days()
	return f, err
}

// withCatalog reads a query whose names the catalog resolves.
func withCatalog[T any](ctx context.Context, s *store.Snapshot, read func(*catalog.Catalog) (T, error)) (filter T, err error) {
	names, err := s.Catalog(ctx)
	if err != nil {
		return filter, err
	}
	return read(names)
}

// Exportable lets a whole list be had as a file.
type Exportable struct {
	Format string `query:"format" enum:"json,csv,ndjson,parquet" doc:"Other than json: all matching rows as one flat file, with no paging"`
}

// BaselineOptions choose another baseline, and narrow a comparison.
type BaselineOptions struct {
	Baseline      string `query:"baseline" enum:"current" doc:"Compare with what is published now, and not when the run was created"`
	BaselineRun   string `query:"baseline_run" doc:"Compare with any stored run, by id or URL"`
	BaselineDate  string `query:"baseline_date" doc:"Compare with what was published at the end of this day, as YYYY-MM-DD"`
	BaselineImage string `query:"baseline_image" doc:"Compare with the newest official points of this image reference or digest"`
	ConfigKey     string `query:"config_key" doc:"Compare only this key's lines and evals"`
}

func (in *BaselineOptions) request() (r review.Request, err error) {
	r.ConfigKey, r.Baseline = strings.TrimSpace(in.ConfigKey), review.Choice{Current: in.Baseline != "", Image: strings.TrimSpace(in.BaselineImage)}
	if in.BaselineRun != "" {
		if r.Baseline.RunID, err = parseRunID("baseline_run", in.BaselineRun); err != nil {
			return r, err
		}
	}
	if r.Baseline.Date, err = parseDay("baseline_date", in.BaselineDate); err == nil && r.Baseline.Check() != nil {
		err = domain.Invalidf("give only one of baseline, baseline_run, baseline_date and baseline_image")
	}
	return r, err
}

func needText(parameter, text string) error {
	if strings.TrimSpace(text) == "" {
		return domain.Invalidf("%s: expected a name", parameter)
	}
	return nil
}
