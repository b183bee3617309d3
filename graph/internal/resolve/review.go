package resolve

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/signoff"
	"github.com/inferencex/ixw/internal/store"
)

// A Side is one side of a comparison.
type Side struct {
	Current          *bool
	Run, Date, Image *string
}

// choice is the zero Choice for no side.
func (s *Side) choice(argument string) (c review.Choice, err error) {
	if s == nil {
		return c, nil
	}
	c = review.Choice{Current: orZero(s.Current), Date: day(s.Date), Image: strings.TrimSpace(orZero(s.Image))}
	if s.Run != nil {
		c.RunID, err = parsed(argument+".run", *s.Run, func(text string) (id int64, err error) {
			id, c.Attempt, err = domain.ParseRunReference(text)
			return id, err
		})
	}
	if err == nil && (c == review.Choice{} || c.Check() != nil) {
		err = refusal.New(refusal.BadArgument, "%s: give exactly one of `current: true`, `run`, `date` and `image`", argument)
	}
	return c, err
}

// Comparison holds the run against a baseline.
func (run *Run) Comparison(ctx context.Context, attempt *int, baseline *Side, configKey *string) (*Comparison, error) {
	choice, err := baseline.choice("baseline")
	if err != nil {
		return nil, err
	}
	if attempt != nil && *attempt < 1 {
		return nil, refusal.New(refusal.BadArgument, "attempt: attempts count from 1")
	}
	return read(ctx, func(r *request) (*Comparison, error) {
		compared, err := review.CompareRun(ctx, r.snapshot,
			review.Request{RunID: run.number(), Attempt: orZero(attempt), Baseline: choice, ConfigKey: strings.TrimSpace(orZero(configKey))})
		if err != nil {
			return nil, err
		}
		return newComparison(compared), r.spendOn(compared.Curves)
	})
}

func (r *request) spendOn(curves []review.CurveComparison) error {
	points := 0
	for _, c := range curves {
		points += c.Coverage.Baseline + c.Coverage.New
	}
	return r.spend(points)
}

// Checks runs the sign-off checks.
func (run *Run) Checks(ctx context.Context) (*Checks, error) {
	return read(ctx, func(r *request) (*Checks, error) {
		evidence, err := signoff.Load(ctx, r.snapshot, run.number())
		if err != nil {
			return nil, err
		}
		r.askGitHub(ctx, evidence)
		return evidence.Judge(), nil
	})
}

// A CurveFilter picks curves.
type CurveFilter struct {
	Model, Hardware, Framework, Precision []string
	ISL, OSL                              []int
	BenchmarkType, ConfigKey              *string
}

func (r *request) curveSet(ctx context.Context, f CurveFilter, newRunID int64) (set store.CurveSet, err error) {
	n, err := r.names(ctx)
	if err != nil {
		return set, err
	}
	models, modelErr := n.Resolve(store.ByModel, f.Model)
	hardware, hardwareErr := n.Resolve(store.ByHardware, f.Hardware)
	frameworks, frameworkErr := n.Resolve(store.ByFramework, f.Framework)
	precisions, precisionErr := n.Resolve(store.ByPrecision, f.Precision)
	stored, err := r.snapshot.PublishedCurves(ctx, newRunID)
	if err := cmp.Or(modelErr, hardwareErr, frameworkErr, precisionErr, err); err != nil {
		return set, err
	}
	set = store.CurveSet{Curves: []domain.Curve{}, ConfigKey: strings.TrimSpace(orZero(f.ConfigKey))}
	for _, c := range stored {
		if among(models, c.Model) && among(hardware, c.Hardware) && among(frameworks, c.Framework) && among(precisions, c.Precision) &&
			among(f.ISL, c.ISL) && among(f.OSL, c.OSL) && (f.BenchmarkType == nil || *f.BenchmarkType == c.BenchmarkType()) {
			set.Curves = append(set.Curves, c)
		}
	}
	if set.ConfigKey != "" {
		err = r.snapshot.CheckConfigKey(ctx, set.ConfigKey)
	}
	return set, err
}

func asksForMetrics(ctx context.Context, field graphql.CollectedField) bool {
	return slices.ContainsFunc(graphql.CollectFields(graphql.GetOperationContext(ctx), field.Selections, nil), func(below graphql.CollectedField) bool {
		return below.Name == "metric" || below.Name == "metrics" || asksForMetrics(ctx, below)
	})
}

// Compare holds the curves of one run, day or image against another's.
func (Root) Compare(ctx context.Context, from Side, to *Side, filter *CurveFilter, verdict []analysis.Verdict, first int, after *string) (*CurveComparisonConnection, error) {
	baseline, fromErr := from.choice("from")
	latest, toErr := to.choice("to")
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	return read(ctx, func(r *request) (*CurveComparisonConnection, error) {
		set, err := r.curveSet(ctx, orZero(filter), latest.RunID)
		if err != nil {
			return nil, err
		}
		changes, err := review.ComparePublished(ctx, r.snapshot, set, baseline, latest, asksForMetrics(ctx, graphql.GetFieldContext(ctx).Field))
		if err != nil {
			return nil, err
		}
		wanted := kept(changes.WorstFirst, func(c review.ChangedCurve) bool { return among(verdict, c.Verdict) })
		return r.pageOfChanges(ctx, changes, wanted, window{first, after})
	})
}

func (r *request) pageOfChanges(ctx context.Context, changes *review.PublishedChanges, wanted []review.ChangedCurve, w window) (*CurveComparisonConnection, error) {
	key := func(c review.ChangedCurve) string { return curveID(c.Curve) }
	shown, _, err := within(w, wanted, key)
	if err != nil {
		return nil, err
	}
	byCurve, err := changes.Of(ctx, shown)
	if err != nil {
		return nil, err
	}
	if err := r.spendOn(mapped(shown, func(c review.ChangedCurve) review.CurveComparison { return byCurve[c.Curve].CurveComparison })); err != nil {
		return nil, err
	}
	return paged(wanted, w, key, func(c review.ChangedCurve) *CurveComparison {
		change := byCurve[c.Curve]
		return newCurveComparison(change.CurveComparison, change.Run.RunID)
	})
}
