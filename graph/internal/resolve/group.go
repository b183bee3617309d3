package resolve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// groups groups the points of a filter, by default the latest ones.
func (r *request) groups(ctx context.Context, filter Filter, g store.Grouping) (groups []*store.ResultGroup, err error) {
	if g.Selection, err = r.selection(ctx, filter, reach{latest: true}); err != nil {
		return nil, err
	}
	return r.groupsOf(ctx, g)
}

// groupsOf groups a selection, in the order of the groups' values.
func (r *request) groupsOf(ctx context.Context, g store.Grouping) (groups []*store.ResultGroup, err error) {
	g.Limit = r.rowLimit()
	if groups, err = r.snapshot.Groups(ctx, g); err != nil {
		return nil, err
	}
	slices.SortFunc(groups, func(a, b *store.ResultGroup) int { return slices.CompareFunc(a.Values, b.Values, compareValues) })
	return groups, r.spend(len(groups))
}

// compareValues orders numbers by size, then text, then what is absent.
func compareValues(a, b *string) int {
	if a == nil || b == nil {
		return domain.CompareBool(a == nil, b == nil)
	}
	isText := func(value string) bool { return strings.Trim(value, "0123456789") != "" }
	if textA, textB := isText(*a), isText(*b); textA || textB {
		return cmp.Or(domain.CompareBool(textA, textB), cmp.Compare(*a, *b))
	}
	return cmp.Or(cmp.Compare(len(*a), len(*b)), cmp.Compare(*a, *b))
}

func membersOf(groups []*store.ResultGroup) []int64 {
	return slices.Concat(mapped(groups, func(g *store.ResultGroup) []int64 { return g.MemberIDs })...)
}

func attributesOf(dimensions []string) []store.Attribute {
	return domain.Distinct(mapped(dimensions, func(name string) store.Attribute { return store.Attribute(name) }))
}

// shared is the values that a group's points have of some attributes.
type shared struct {
	by     []store.Attribute
	values []*string
}

func (s shared) text(by store.Attribute) *string {
	if i := slices.Index(s.by, by); i >= 0 {
		return s.values[i]
	}
	return nil
}

func (s shared) first(n int) shared { return shared{by: s.by[:n], values: s.values[:n]} }

func (s shared) key() string {
	return fmt.Sprintf("%q %q", s.by, mapped(s.values, orZero))
}

func converted[T any](text *string, parse func(string) (T, error)) *T {
	if value, err := parse(orZero(text)); err == nil {
		return &value
	}
	return nil
}

// A Group is what some points share.
type Group struct {
	inBatch[*Group]
	Model, Hardware, Framework, Precision, SpecMethod, OffloadMode, BenchmarkType *string
	Dataset, ConfigKey, Image, ImageDigest, Runner, Date, Month                   *string
	Vendor, Task                                                                  *string

	Disagg, Multinode            *bool
	ISL, OSL, Conc, GPUs, TP, EP *int

	shared shared
}

func newGroup(s shared) *Group {
	number := func(by store.Attribute) *int { return converted(s.text(by), strconv.Atoi) }
	return &Group{shared: s, Model: s.text(store.ByModel), Hardware: s.text(store.ByHardware), Framework: s.text(store.ByFramework),
		Precision: s.text(store.ByPrecision), SpecMethod: s.text(store.BySpecMethod), OffloadMode: s.text(store.ByOffloadMode),
		BenchmarkType: s.text(store.ByBenchmarkType), Dataset: s.text(store.ByDataset), ConfigKey: s.text(store.ByConfigKey),
		Image: s.text(store.ByImage), ImageDigest: s.text(store.ByImageDigest), Runner: s.text(store.ByRunner),
		Date: s.text(store.ByDate), Month: s.text(store.ByMonth), Vendor: s.text(store.ByVendor), Task: s.text(store.ByTask),
		Disagg: converted(s.text(store.ByDisagg), strconv.ParseBool), Multinode: converted(s.text(store.ByMultinode), strconv.ParseBool),
		ISL: number(store.ByISL), OSL: number(store.ByOSL), Conc: number(store.ByConc), GPUs: number(store.ByGPUs),
		TP: number(store.ByTP), EP: number(store.ByEP)}
}

// Label names the group. Values that say nothing by themselves come with their dimension.
func (g *Group) Label() string {
	var words []string
	for i, by := range g.shared.by {
		switch value := g.shared.values[i]; {
		case value == nil:
		case slices.Contains(speakForThemselves, by):
			words = append(words, *value)
		default:
			words = append(words, string(by)+"="+*value)
		}
	}
	return cmp.Or(strings.Join(words, " "), "all")
}

var speakForThemselves = []store.Attribute{store.ByModel, store.ByHardware, store.ByFramework, store.ByPrecision, store.ByBenchmarkType,
	store.ByDataset, store.ByConfigKey, store.ByImage, store.ByImageDigest, store.ByDate, store.ByMonth, store.ByVendor, store.ByTask}

func idOf(by store.Attribute) func(*Group) int64 {
	return func(g *Group) int64 { return numberOf(g.shared.text(by)) }
}

// Config is the config grouped by.
func (g *Group) Config(ctx context.Context) (*Config, error) {
	return load(ctx, g, idOf(store.ByConfig), func(r *request, ctx context.Context, keys []int64) (map[int64]*Config, error) {
		configs, err := r.configsByKey(ctx, keys)
		return presentAll(configs, newConfig), err
	})
}

// Curve is the curve grouped by.
func (g *Group) Curve(ctx context.Context) (*Curve, error) {
	return load(ctx, g, idOf(store.ByCurve), func(r *request, ctx context.Context, keys []int64) (map[int64]*Curve, error) {
		curves, err := r.curvesByKey(ctx, keys)
		return presentAll(curves, newCurve), err
	})
}

// Run is the run grouped by.
func (g *Group) Run(ctx context.Context) (*Run, error) {
	return load(ctx, g, idOf(store.ByRun), (*request).runs)
}
