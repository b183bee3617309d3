package v2

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

// These types are exported only because huma reads no unexported embedded field.

// Filtered receives the filter of a route that getList registered.
type Filtered struct{ filter query.Filter }

const listKey = "list"

// Resolve is called by huma as it reads the request.
func (in *Filtered) Resolve(ctx huma.Context) []error {
	list, _ := ctx.Operation().Metadata[listKey].(query.List)
	address := ctx.URL()
	var err error
	in.filter, err = query.Parse(list, address.Query())
	if fault, isFault := errors.AsType[*query.Fault](err); isFault {
		err = &huma.ErrorDetail{Location: "query." + fault.Parameter, Message: fault.Message, Value: ctx.Query(fault.Parameter)}
	}
	if err != nil {
		return []error{err}
	}
	return nil
}

// getList is get for a route that takes a list's filter, of which some parameters may be required.
func getList[In, Out any](api huma.API, list query.List, path, id, summary string,
	read func(context.Context, *store.Snapshot, *In) (Out, error), required ...string) {
	operation := huma.Operation{Method: http.MethodGet, Path: path, OperationID: id, Summary: summary,
		Errors: []int{http.StatusBadRequest, http.StatusNotFound}, Metadata: map[string]any{listKey: list}}
	for _, p := range list.Parameters() {
		operation.Parameters = append(operation.Parameters, describeParameter(p, slices.Contains(required, p.Name)))
	}
	register(api, operation, func(ctx context.Context, in *In) (Out, error) { return read(ctx, replies.Snapshot(ctx), in) })
}

func describeParameter(p query.Parameter, required bool) *huma.Param {
	schema := &huma.Schema{Type: huma.TypeString, Description: p.Doc}
	for _, choice := range p.Choices {
		schema.Enum = append(schema.Enum, choice)
	}
	if p.Number {
		schema.Type, schema.Format = huma.TypeInteger, "int64"
		schema.Minimum, schema.Maximum = new(1.0), new(float64(math.MaxInt32))
	}
	if required {
		schema.MinLength = new(1)
	}
	return &huma.Param{Name: p.Name, In: "query", Description: p.Doc, Required: required, Explode: new(false), Schema: schema}
}

// Exportable lets a whole list be had as a file.
type Exportable struct {
	Format string `query:"format" enum:"json,csv,ndjson,parquet" doc:"Other than json: all matching rows as one flat file, with no paging"`
}

// BaselineOptions choose another baseline, and narrow a comparison.
type BaselineOptions struct {
	Baseline      string `query:"baseline" enum:"current" doc:"Compare with what is published now, and not when the run was created"`
	BaselineRun   string `query:"baseline_run" doc:"Compare with any stored run, by id or URL. A URL may name an attempt"`
	BaselineDate  string `query:"baseline_date" doc:"Compare with what was published at the end of this day, as YYYY-MM-DD"`
	BaselineImage string `query:"baseline_image" doc:"Compare with the newest official points of this image reference or digest"`
	ConfigKey     string `query:"config_key" doc:"Compare only this key's lines and evals"`
}

func (in *BaselineOptions) request() (review.Request, error) {
	baseline, err := review.ParseChoice(url.Values{"baseline": {in.Baseline}, "baseline_run": {in.BaselineRun},
		"baseline_date": {in.BaselineDate}, "baseline_image": {in.BaselineImage}})
	return review.Request{ConfigKey: strings.TrimSpace(in.ConfigKey), Baseline: baseline}, err
}

func needText(parameter, text string) error {
	if strings.TrimSpace(text) == "" {
		return domain.Invalidf("%s: expected a name", parameter)
	}
	return nil
}
