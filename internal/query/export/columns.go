package export

import (
	"reflect"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
)

// A kind is a column's type. Any value may also be nil.
type kind int

const (
	text       kind = iota // string
	identifier             // int64, which JSON spells as text
	integer                // int
	number                 // float64
	boolean                // bool
	day                    // string, as YYYY-MM-DD
)

type field struct {
	name string
	kind kind
}

// A column is part of the public interface: one can be added, but not changed or removed.
type column[T any] struct {
	field
	value func(T) any
}

func col[T any](name string, of kind, value func(T) any) column[T] {
	return column[T]{field{name, of}, value}
}

// Rows are made from the API's items, so the two cannot disagree.
type (
	point struct {
		view.Point
		result *domain.Result
	}
	eval struct {
		view.Eval
		result *domain.Result
	}
)

var pointColumns = slices.Concat(
	within(func(p *point) *domain.Result { return p.result }, identityColumns),
	within(func(p *point) *view.Curve { return &p.Curve }, fieldsOf[view.Curve]()),
	[]column[*point]{
		col("conc", integer, func(p *point) any { return p.Conc }),
		col("gpus", integer, func(p *point) any { return p.GPUs }),
		col("dataset", text, func(p *point) any { return deref(p.Dataset) }),
		col("flags", text, func(p *point) any { return flagKinds(p.Flags) }),
		col("current", boolean, func(p *point) any { return p.Current }),
	},
	within(func(p *point) *view.Topology { return &p.Topology }, fieldsOf[view.Topology]()),
	within(func(p *point) *view.Image { return p.Image }, []column[*view.Image]{
		col("image", text, func(i *view.Image) any { return i.Ref }),
		col("image_digest", text, func(i *view.Image) any { return deref(i.Digest) }),
		col("image_digest_source", text, func(i *view.Image) any { return deref(i.DigestSource) }),
	}),
	[]column[*point]{col("recipe_fingerprint", text, func(p *point) any { return deref(p.RecipeFingerprint) })},
	within(func(p *point) *domain.Result { return p.result }, provenanceColumns),
)

var evalColumns = slices.Concat(
	within(func(e *eval) *domain.Result { return e.result }, identityColumns),
	within(func(e *eval) *view.Curve { return &e.Curve }, fieldsOf[view.Curve]()),
	[]column[*eval]{
		col("conc", integer, func(e *eval) any { return deref(e.Conc) }),
		col("gpus", integer, func(e *eval) any { return e.GPUs }),
		col("task", text, func(e *eval) any { return e.Task }),
		col("metric", text, func(e *eval) any { return e.Metric }),
		col("score", number, func(e *eval) any { return e.Score }),
		col("se", number, func(e *eval) any { return deref(e.SE) }),
		col("threshold", number, func(e *eval) any { return e.Threshold }),
		col("gate", text, func(e *eval) any { return e.Gate }),
		col("marginal", boolean, func(e *eval) any { return deref(e.Marginal) }),
	},
	within(func(e *eval) *view.Topology { return &e.Topology }, fieldsOf[view.Topology]()),
	within(func(e *eval) *domain.Result { return e.result }, provenanceColumns),
)

var identityColumns = []column[*domain.Result]{
	col("id", identifier, func(r *domain.Result) any { return r.ID }),
	col("date", day, func(r *domain.Result) any { return r.Run.Day() }),
	col("config_key", text, func(r *domain.Result) any { return r.Key.Name }),
}

var provenanceColumns = []column[*domain.Result]{
	col("run_id", identifier, func(r *domain.Result) any { return r.Run.RunID }),
	col("run_attempt", integer, func(r *domain.Result) any { return r.Run.Attempt }),
	col("run_status", text, func(r *domain.Result) any { return string(r.Run.Status) }),
	col("run_url", text, func(r *domain.Result) any { return orNil(r.Run.URL) }),
	col("head_sha", text, func(r *domain.Result) any { return orNil(r.Run.HeadSHA) }),
	col("branch", text, func(r *domain.Result) any { return orNil(r.Run.Branch) }),
	col("pr", integer, func(r *domain.Result) any { return orNil(r.Run.PR) }),
	col("merge_run_id", identifier, func(r *domain.Result) any { return orNil(r.Run.MergeRunID) }),
	col("runner", text, func(r *domain.Result) any { return r.Runner }),
	col("config_key_source", text, func(r *domain.Result) any { return r.Key.Source }),
	col("config_key_candidates", text, func(r *domain.Result) any { return orNil(strings.Join(r.Key.Candidates, " ")) }),
	col("held", boolean, func(r *domain.Result) any { return r.Held }),
	col("withdrawn", boolean, func(r *domain.Result) any { return r.Withdrawn }),
	col("source_attempt", integer, func(r *domain.Result) any { return r.Source.Attempt }),
	col("source_file", text, func(r *domain.Result) any { return r.Source.File }),
	col("source_row", integer, func(r *domain.Result) any { return r.Source.Row }),
}

// within reads columns from a part of a row. They are nil where the part is.
func within[Row, Part any](part func(Row) *Part, columns []column[*Part]) []column[Row] {
	var all []column[Row]
	for _, c := range columns {
		all = append(all, col(c.name, c.kind, func(row Row) any {
			if p := part(row); p != nil {
				return c.value(p)
			}
			return nil
		}))
	}
	return all
}

// fieldsOf makes a column of each field of a flat shape of the API, under its name there.
func fieldsOf[T any]() (columns []column[*T]) {
	kinds := map[reflect.Kind]kind{reflect.String: text, reflect.Int: integer, reflect.Bool: boolean}
	for f := range reflect.TypeFor[T]().Fields() {
		if f.Type.Kind() == reflect.Pointer {
			f.Type = f.Type.Elem()
		}
		columns = append(columns, col(f.Tag.Get("json"), kinds[f.Type.Kind()], func(shape *T) any {
			if value := reflect.Indirect(reflect.ValueOf(shape).Elem().Field(f.Index[0])); value.IsValid() {
				return value.Interface()
			}
			return nil
		}))
	}
	return columns
}

func flagKinds(flags []domain.Flag) any {
	var kinds []string
	for _, flag := range flags {
		kinds = append(kinds, flag.Kind)
	}
	return orNil(strings.Join(kinds, " "))
}

func deref[T any](value *T) any {
	if value == nil {
		return nil
	}
	return *value
}

func orNil[T comparable](value T) any { return deref(view.Optional(value)) }
