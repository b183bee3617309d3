package query

import (
	"cmp"
	"context"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
)

const (
	ofPoints  = Points | Flags
	ofResults = ofPoints | Evals
	ofCurves  = ofResults | History | Frontiers
)

type selection = store.Selection

// resultRules are the parameters of points and evals. A row added here is on REST, in exports and on the command line.
// GraphQL needs its field in the schema.
var resultRules = []rule[selection]{
	{Parameter{Name: "config_key", Lists: ofResults | History, Doc: "Also finds results for which it is one of several candidates"},
		set(func(s *selection) *[]string { return &s.ConfigKeys }, parseText)},
	named(store.ByModel, ofCurves, "A model key, or a display name for all its keys"),
	named(store.ByHardware, ofCurves, ""),
	{Parameter{Name: "vendor", Lists: ofCurves, Doc: "Who makes the hardware, such as NVIDIA"}, ofVendors},
	named(store.ByFramework, ofCurves, ""),
	named(store.ByPrecision, ofCurves, ""),
	named(store.BySpecMethod, ofCurves, ""),
	named(store.ByOffloadMode, ofPoints, ""),
	named(store.ByTask, Evals, "Such as gsm8k"),
	yesOrNo(store.ByDisagg, ofCurves, "Whether prefill and decode run on separate GPUs"),
	yesOrNo(store.ByMultinode, ofCurves, "Whether the deployment spans several nodes"),
	{Parameter{Name: "benchmark_type", Lists: ofCurves, Choices: []string{domain.SingleTurn, domain.AgenticTraces}},
		matching(store.ByBenchmarkType, parseWord[string])},
	number(store.ByISL, ofCurves, "Input tokens"),
	number(store.ByOSL, ofCurves, "Output tokens"),
	number(store.ByConc, ofResults|History, ""),
	number(store.ByGPUs, ofCurves, "GPUs of the whole deployment"),
	number(store.ByTP, ofCurves, "Tensor parallelism; when disaggregated, of a decode worker"),
	number(store.ByEP, ofCurves, "Expert parallelism; when disaggregated, of a decode worker"),
	{Parameter{Name: "eval_gate", Lists: ofResults | Frontiers, Choices: []string{"pass", "fail", "none"},
		Doc: "An eval's own gate. A point has the worst among its curve's newest whole official evals, as of the day asked for, or none"}, withEvalGate},
	yesOrNo(store.ByMarginal, Evals, "Whether the score is within 1.96 standard errors of its threshold"),
	{Parameter{Name: "dataset", Lists: ofPoints, Doc: "The traces that an agentic point replayed"},
		matching(store.ByDataset, parseText)},
	{Parameter{Name: "metric_min", Lists: ofPoints, Doc: "Metrics and their least values in stored units, as in p90_e2e_norm_intvty:20,tput_per_gpu:1000"},
		bounding(atLeast)},
	{Parameter{Name: "metric_max", Lists: ofPoints, Doc: "Metrics and their greatest values in stored units, as in median_ttft:2"},
		bounding(atMost)},
	{Parameter{Name: "run_id", Lists: ofResults, Doc: "One run's results, whatever its status"},
		matching(store.ByRun, parseRunID)},
	{Parameter{Name: "status", Lists: ofResults, Choices: []string{"official", "unofficial", "withdrawn", "any"}, Doc: "Default: official, unless run_id is given"},
		setOne(func(s *selection) *domain.Status { return &s.Status }, parseWord[domain.Status])},
	{Parameter{Name: "from", Lists: ofResults | History | Runners, Doc: firstDay},
		setOne(func(s *selection) *time.Time { return &s.From }, parseLimitDay)},
	{Parameter{Name: "to", Lists: ofResults | History | Runners, Doc: lastDay},
		setOne(func(s *selection) *time.Time { return &s.To }, parseLimitDay)},
	{Parameter{Name: "image", Lists: ofPoints, Doc: "An image reference in any spelling, or a digest"},
		set(func(s *selection) *[]domain.ImageChoice { return &s.Images }, parseImage)},
	{Parameter{Name: "image_digest", Lists: ofPoints, Doc: "With or without sha256:, whole or at least 7 digits of it"},
		set(func(s *selection) *[]domain.ImageChoice { return &s.Digests }, parseDigest)},
	{Parameter{Name: "current", Lists: ofPoints, Choices: trueOrFalse, Doc: "Whether the point is part of its curve as published now"},
		setOne(func(s *selection) **bool { return &s.InEdition }, parseOptionalBool)},
	{Parameter{Name: "flagged", Lists: Points, Choices: trueOrFalse, Doc: "Whether the point has a flag of any kind"},
		setOne(func(s *selection) **bool { return &s.Flagged }, parseOptionalBool)},
	{Parameter{Name: "kind", Lists: Flags, Choices: []string{domain.Dip, domain.Spike, domain.TooHigh, domain.TooLow, domain.Blip}},
		set(func(s *selection) *[]string { return &s.FlagKinds }, parseWord[string])},
}

const firstDay, lastDay = "First day, as YYYY-MM-DD", "Last day, as YYYY-MM-DD"

// named, yesOrNo and number make the parameter that has an attribute's name.
func named(by store.Attribute, lists List, doc string) rule[selection] {
	narrow := func(sel *selection, names *catalog.Catalog, texts []string) error {
		sel.Match(by, Spell(names, by, texts...))
		return nil
	}
	return rule[selection]{Parameter{Name: string(by), Lists: lists, Doc: doc}, narrow}
}

func yesOrNo(by store.Attribute, lists List, doc string) rule[selection] {
	return rule[selection]{Parameter{Name: string(by), Lists: lists, Doc: doc, Choices: trueOrFalse}, matching(by, parseBool)}
}

func number(by store.Attribute, lists List, doc string) rule[selection] {
	return rule[selection]{Parameter{Name: string(by), Lists: lists, Doc: doc, Number: true}, matching(by, parseNumber)}
}

func matching[T any](by store.Attribute, parse func(string) (T, error)) func(*selection, *catalog.Catalog, []string) error {
	return func(sel *selection, _ *catalog.Catalog, texts []string) error {
		values, err := parseEach(texts, parse)
		sel.Match(by, values)
		return err
	}
}

func ofVendors(sel *selection, names *catalog.Catalog, vendors []string) error {
	keys := []string{}
	for _, vendor := range vendors {
		_, hardware := names.Vendor(vendor)
		keys = append(keys, hardware...)
	}
	sel.Match(store.ByHardware, keys)
	return nil
}

func withEvalGate(sel *selection, names *catalog.Catalog, gates []string) error {
	if sel.Evals {
		return matching(store.ByOwnGate, parseWord[string])(sel, names, gates)
	}
	return set(func(s *selection) *[]string { return &s.EvalGates }, parseWord[string])(sel, names, gates)
}

func parseOptionalBool(text string) (*bool, error) {
	value, err := parseBool(text)
	return &value, err
}

func parseImage(text string) (domain.ImageChoice, error) { return domain.ParseImageChoice(text), nil }

func parseDigest(text string) (domain.ImageChoice, error) {
	choice := domain.ParseImageChoice(text)
	if choice.Digest == "" {
		return choice, domain.Invalidf("%.200q is not an image digest: expected sha256: and 7 to 64 hex digits", text)
	}
	return choice, nil
}

// A Scope is what a filter selects from. The zero Scope is the points of all days.
type Scope struct {
	Evals bool
	// OfGivenRuns says that the caller narrows to some runs, whose results are wanted whatever their status.
	OfGivenRuns bool
	// Latest keeps what is published now, or was at the end of the day AsOf.
	Latest bool
	AsOf   time.Time
}

var endOfTime = time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)

// Results resolves a filter of points or evals. Unless it names runs or a status, only official results are selected.
func (f Filter) Results(ctx context.Context, s *store.Snapshot, scope Scope) (store.Selection, error) {
	sel := store.Selection{Evals: scope.Evals, GatesOf: cmp.Or(scope.AsOf, endOfTime)}
	names, err := s.Catalog(ctx)
	if err != nil {
		return sel, err
	}
	if err := apply(resultRules, f, names, &sel); err != nil {
		return sel, err
	}
	if _, namesRuns := f["run_id"]; !namesRuns && !scope.OfGivenRuns {
		sel.Status = cmp.Or(sel.Status, domain.Official)
	}
	if scope.Latest {
		if sel.Status != "" && sel.Status != domain.Official {
			return sel, domain.Invalidf("only official results can be the latest; ask the history for the status %s", sel.Status)
		}
		sel.Status = domain.Official
	}
	switch {
	case scope.Latest && scope.Evals:
		sel.NewestEvalsOf = cmp.Or(scope.AsOf, endOfTime)
	case scope.Latest || sel.InEdition != nil:
		sel.Edition, err = s.Edition(ctx, sel.Curves(), scope.AsOf)
	}
	return sel, err
}
