package v2

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/folder"
	"github.com/inferencex/ixw/internal/warehouse/intake"
)

func (o Options) registerWrites(api huma.API) {
	post := func(path, id, summary string, status int) huma.Operation {
		return huma.Operation{Method: http.MethodPost, Path: path, OperationID: id, Summary: summary, DefaultStatus: status,
			Errors:   []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusNotFound},
			Security: []map[string][]string{{"admin": {}}}, Middlewares: huma.Middlewares{o.demandToken(api)}}
	}
	register(api, post("/runs/{id}/ingest", "ingest-run", "Queue a pull of a run from GitHub", http.StatusAccepted), o.ingestRun)
	register(api, post("/runs/{id}/publish", "publish-run", "Make a run official", http.StatusOK), o.change(domain.Publish))
	register(api, post("/runs/{id}/withdraw", "withdraw-run", "Withdraw a run, an attempt or a point", http.StatusOK), o.change(domain.Withdraw))
	register(api, post("/runs/{id}/restore", "restore-run", "Undo a withdrawal", http.StatusOK), o.change(domain.Restore))
	register(api, post("/alerts/{id}/acknowledge", "acknowledge-alert", "Record that an alert is known, and why it can stand", http.StatusOK), o.acknowledge)

	upload := post("/runs", "upload-runs", "Ingest a zipped run folder", http.StatusOK)
	upload.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{zipType: zipContent()}}
	upload.Middlewares = append(upload.Middlewares, spoolBody(api, limits.Upload, o.Cache.Gate.Uploads))
	register(api, upload, o.upload)
}

// demandToken runs before anything of the request is read.
func (o Options) demandToken(api huma.API) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		if o.AdminToken.Admits(ctx.Header("Authorization")) {
			next(ctx)
			return
		}
		ctx.SetHeader("WWW-Authenticate", "Bearer")
		_ = huma.WriteErr(api, ctx, http.StatusUnauthorized, "this route needs the server's IXW_ADMIN_TOKEN as a bearer token")
	}
}

type queued struct {
	RunID  string `json:"run_id,omitempty"`
	Queued bool   `json:"queued"`
	Reason string `json:"reason,omitempty" doc:"Why nothing was queued"`
}

func (o Options) ingestRun(ctx context.Context, in *RunPath) (queued, error) {
	id, err := parseRunID("id", in.ID)
	if err != nil {
		return queued{}, err
	}
	return queued{RunID: view.ID(id), Queued: true}, o.Queue.Request(ctx, id)
}

// ChangeFields can be sent as a JSON body or in the query.
type ChangeFields struct {
	Reason     string `json:"reason,omitempty" query:"reason" maxLength:"2000" doc:"Required to withdraw"`
	By         string `json:"by,omitempty" query:"by" maxLength:"200" doc:"Default: admin"`
	Attempt    int    `json:"attempt,omitempty" query:"attempt" minimum:"1" maximum:"9999" doc:"Withdraw or restore only this attempt"`
	PointID    string `json:"point_id,omitempty" query:"point_id" doc:"Withdraw or restore only this point or eval"`
	MergeRunID string `json:"merge_run_id,omitempty" query:"merge_run_id" doc:"Publish through this stored merge run"`
	Date       string `json:"date,omitempty" query:"date" doc:"Publish as of this day or time. Default: now"`
}

type changeInput struct {
	RunPath
	ChangeFields
	Body *ChangeFields
}

func (in *changeInput) change(action string) (c domain.Change, err error) {
	f := in.ChangeFields
	if b := in.Body; b != nil {
		f = ChangeFields{cmp.Or(b.Reason, f.Reason), cmp.Or(b.By, f.By), cmp.Or(b.Attempt, f.Attempt),
			cmp.Or(b.PointID, f.PointID), cmp.Or(b.MergeRunID, f.MergeRunID), cmp.Or(b.Date, f.Date)}
	}
	c = domain.Change{Action: action, Reason: f.Reason, By: cmp.Or(f.By, "admin"), Attempt: f.Attempt}
	if c.RunID, err = parseRunID("id", in.ID); err != nil {
		return c, err
	}
	if f.PointID != "" {
		if c.ResultID, err = strconv.ParseInt(f.PointID, 10, 64); err != nil || c.ResultID <= 0 {
			return c, domain.Invalidf("point_id: expected the id of a point or eval, got %q", f.PointID)
		}
	}
	if f.MergeRunID != "" {
		if c.MergeRunID, err = parseRunID("merge_run_id", f.MergeRunID); err != nil {
			return c, err
		}
	}
	if f.Date != "" {
		if c.Date, err = domain.ParseMoment(f.Date); err != nil {
			return c, domain.Invalidf("date: %v", err)
		}
	}
	return c, c.Validate()
}

func (o Options) change(action string) func(context.Context, *changeInput) (*view.RunDetail, error) {
	return func(ctx context.Context, in *changeInput) (detail *view.RunDetail, err error) {
		c, err := in.change(action)
		if err == nil {
			_, _, err = warehouse.Change(ctx, o.Store, c)
		}
		if err != nil {
			return nil, err
		}
		o.Store.FinishWrites(ctx)
		err = o.Store.Read(ctx, func(s *store.Snapshot) error { detail, err = view.LoadRunDetail(ctx, s, c.RunID); return err })
		return detail, err
	}
}

type uploadInput struct {
	RunID   string `query:"run_id" doc:"With attempt and date, stands in for a missing run.json"`
	Attempt int    `query:"attempt" minimum:"1" maximum:"9999"`
	Date    string `query:"date"`
	Publish bool   `query:"publish" doc:"Make unofficial runs official, under their own date"`
	Reason  string `query:"reason" maxLength:"2000"`
	By      string `query:"by" maxLength:"200"`
	LabelOptions
}

type uploaded struct {
	Items  []view.IngestedAttempt `json:"items" doc:"One for each attempt, as ixw ingest --json prints them"`
	Errors []string               `json:"errors" doc:"The folders that could not be stored"`
}

func (o Options) upload(ctx context.Context, in *uploadInput) (result uploaded, err error) {
	result = uploaded{[]view.IngestedAttempt{}, []string{}}
	var unavailable error
	options := intake.Options{Attempt: in.Attempt, HomeRepo: o.Repo, Report: func(outcome warehouse.Outcome) {
		if result.Items = append(result.Items, view.IngestedAttempts(outcome)...); outcome.Err != nil {
			result.Errors = append(result.Errors, outcome.Path+": "+outcome.Err.Error())
		}
		if store.IsUnavailable(outcome.Err) {
			unavailable = outcome.Err
		}
	}}
	if in.RunID != "" {
		var attemptInURL int
		if options.RunID, attemptInURL, err = domain.ParseRunReference(in.RunID); err != nil {
			return result, domain.Invalidf("run_id: %v", err)
		}
		options.Attempt = cmp.Or(in.Attempt, attemptInURL)
	}
	if in.Date != "" {
		if options.Date, err = domain.ParseMoment(in.Date); err != nil {
			return result, domain.Invalidf("date: %v", err)
		}
	}
	if in.Publish {
		options.Publish = &domain.Change{By: cmp.Or(in.By, "admin"), Reason: in.Reason}
	}
	labels, err := in.labels()
	if err != nil {
		return result, err
	}
	body := spooledBody(ctx)
	sources := folder.Labelled(folder.Usual.FindInZip("upload", body, body.Size()), labels)
	if err := intake.Store(ctx, o.Store, sources, options); err != nil || unavailable != nil {
		return result, cmp.Or(err, unavailable)
	}
	if len(result.Items) == 0 {
		return result, domain.Invalidf("nothing was stored from the body, which must be a zipped run folder: %s", strings.Join(result.Errors, "; "))
	}
	return result, nil
}
