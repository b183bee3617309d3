package v1

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
)

// A liveEval describes an eval of any run, since the rows of /api/unofficial-run have no ids.
type liveEval struct {
	deployment
	task, conc  string
	modelPrefix string
	// resultFiles are those of the run's evals that fit, where they name their job.
	resultFiles []string
}

func readLiveEval(query url.Values) (*liveEval, error) {
	get := func(name string) string { return strings.ToLower(query.Get(name)) }
	for _, name := range []string{"model", "framework", "hardware", "precision", "spec_method"} {
		if get(name) == "" {
			return nil, badRequest(strings.Replace(name, "spec_method", "specMethod", 1) + " is required")
		}
	}
	e := &liveEval{task: get("task"), deployment: deployment{Model: get("model"), Framework: catalog.ReplaceFrameworkAliases(get("framework")),
		Hardware: get("hardware"), Precision: get("precision"), SpecMethod: get("spec_method"), Disagg: get("disagg") == "true"}}
	if conc, _ := parseWhole(query.Get("conc")); conc > 0 {
		e.conc = strconv.FormatInt(conc, 10)
	}
	return e, nil
}

func (f files) liveSamples(c echo.Context) error {
	ctx, query := c.Request().Context(), c.QueryParams()
	if !allDigits(query.Get("run_id")) {
		return badRequest("run_id must be a positive integer")
	}
	if query.Get("task") == "" {
		return badRequest("task is required")
	}
	page, err := readSamplesPage(query)
	if err != nil {
		return err
	}
	eval, err := readLiveEval(query)
	if err != nil {
		return err
	}
	_, run, err := f.findRun(c, query.Get("run_id"))
	if err == nil {
		err = f.Cache.Read(ctx, func(s *store.Snapshot) error { return eval.resolve(ctx, s, run) })
	}
	if err != nil {
		return err
	}
	fields := map[string]any{"source": "github_artifact"}
	if f.Fetcher != nil {
		missing, err := f.Fetcher.EnsureAttachments(ctx, run.RunID, domain.EvalSamples, eval.chooseDownload)
		if err != nil {
			return refuseFetch(c, err)
		}
		if len(missing) > 0 {
			fields["missing"] = missing
		}
	}
	err = f.Cache.Read(ctx, func(s *store.Snapshot) error {
		stored, err := currentFiles(ctx, s, run, domain.EvalSamples)
		if err != nil {
			return err
		}
		return page.load(ctx, s, eval.chooseFile(stored))
	})
	if err != nil {
		return err
	}
	return f.sendSamples(c, page, fields)
}

func (e *liveEval) resolve(ctx context.Context, s *store.Snapshot, run *domain.Run) error {
	names, err := s.Catalog(ctx)
	if err != nil {
		return err
	}
	_, evals, err := s.Results(ctx, run.RunID, run.Attempt)
	e.modelPrefix, e.resultFiles = names.ModelPrefix(e.Model), nil
	for _, stored := range evals {
		if deploymentOf(&stored.Config) == e.deployment && stored.Task == e.task && (e.conc == "" || e.conc == strconv.Itoa(stored.Conc)) {
			e.resultFiles = append(e.resultFiles, stored.Source.File)
		}
	}
	return err
}

var concsInName = regexp.MustCompile(`_conc(\d+(?:x\d+)*)_`)

// fit ranks an artifact: 3 if it holds the eval's result, 2 if its name says so, 1 if that differs only in disaggregation, else 0.
func (e *liveEval) fit(artifact string) int {
	if slices.ContainsFunc(e.resultFiles, func(file string) bool { return strings.HasPrefix(file, artifact+"/") }) {
		return 3
	}
	name := catalog.ReplaceFrameworkAliases(strings.ToLower(artifact))
	has := func(parts ...string) bool { return strings.Contains(name, "_"+strings.Join(parts, "")) }
	hasConc := e.conc == "" || slices.ContainsFunc(concsInName.FindAllStringSubmatch(name, -1), func(match []string) bool {
		return slices.Contains(strings.Split(match[1], "x"), e.conc)
	})
	switch {
	case !has(e.Model, "_") && !has(e.modelPrefix, "_"), !has(e.Precision, "_"), !has(e.Framework, "_"), !has(e.Hardware, "-"), !has("spec-", e.SpecMethod, "_"), !hasConc:
		return 0
	case has("disagg-", strconv.FormatBool(e.Disagg), "_"):
		return 2
	}
	return 1
}

// chooseDownload takes the artifact that chooseFile will prefer.
func (e *liveEval) chooseDownload(listed []*store.AttachmentDownload) []*store.AttachmentDownload {
	listed = slices.DeleteFunc(listed, func(d *store.AttachmentDownload) bool { return e.fit(d.Name) == 0 })
	slices.SortFunc(listed, func(a, b *store.AttachmentDownload) int {
		return -cmp.Or(e.fit(a.Name)-e.fit(b.Name), a.Attempt-b.Attempt, cmp.Compare(a.Name, b.Name), cmp.Compare(a.ArtifactID, b.ArtifactID))
	})
	return listed[:min(len(listed), 1)]
}

// chooseFile returns nil if none fits. A file's name ends in its time, so the last is the newest.
func (e *liveEval) chooseFile(stored []*store.StoredAttachment) *store.StoredAttachment {
	stored = slices.DeleteFunc(stored, func(a *store.StoredAttachment) bool {
		conc := sidefile.ConcOfSamples(a.Path)
		return a.Task != e.task || e.fit(a.Artifact) == 0 || conc != "" && e.conc != "" && conc != e.conc
	})
	if len(stored) == 0 {
		return nil
	}
	return slices.MaxFunc(stored, func(a, b *store.StoredAttachment) int {
		return cmp.Or(domain.CompareBool(slices.Contains(e.resultFiles, a.Job), slices.Contains(e.resultFiles, b.Job)),
			e.fit(a.Artifact)-e.fit(b.Artifact), a.Attempt-b.Attempt, cmp.Compare(a.Artifact, b.Artifact), cmp.Compare(a.Path, b.Path))
	})
}
