package store

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/inferencex/ixw/internal/domain"
)

// A Vocabulary is the names that the results of official runs use, whether the catalog lists them or not. Each list is sorted.
// Other runs are left out: anyone's pull request could bring a million names.
type Vocabulary struct {
	Models, Hardware, Frameworks, Precisions, SpecMethods []string
	PointMetrics, EvalMetrics                             []string
}

// insertOfficialNames takes a run whose results are stored.
const insertOfficialNames = `
	WITH results AS MATERIALIZED (
		SELECT config_id, metric_set_id, config_key, key_candidates FROM points WHERE run_id = $1
		UNION SELECT config_id, metric_set_id, config_key, NULL FROM evals WHERE run_id = $1)
	INSERT INTO official_names (run_id, models, hardware, frameworks, precisions, spec_methods, config_keys, metric_sets)
	SELECT $1, array_agg(DISTINCT model), array_agg(DISTINCT hardware), array_agg(DISTINCT framework),
		array_agg(DISTINCT precision), array_agg(DISTINCT spec_method),
		ARRAY(SELECT DISTINCT unnest(config_key || key_candidates) FROM results), array_agg(DISTINCT metric_set_id)
	FROM results, LATERAL (SELECT * FROM configs WHERE id = config_id OFFSET 0) c
	HAVING count(*) > 0`

func officialNames(column string) string {
	return `SELECT DISTINCT unnest(` + column + `) FROM official_names ORDER BY 1`
}

// A versionedVocabulary is the one of a version of the published data.
type versionedVocabulary struct {
	Vocabulary
	published int64
}

// Vocabulary returns the names in use. Its lists are shared, and must not be changed.
func (s *Snapshot) Vocabulary(ctx context.Context) (Vocabulary, error) {
	version, err := s.Version(ctx)
	if err != nil {
		return Vocabulary{}, err
	}
	known := s.store.vocabulary.Load()
	if known != nil && known.published == version.Published {
		return known.Vocabulary, nil
	}
	v, err := s.readVocabulary(ctx)
	if err == nil {
		s.store.vocabulary.Store(&versionedVocabulary{Vocabulary: v, published: version.Published})
	}
	return v, err
}

func (s *Snapshot) readVocabulary(ctx context.Context) (Vocabulary, error) {
	var v Vocabulary
	err := s.tx.QueryRow(ctx, `
		WITH sets AS MATERIALIZED (SELECT names FROM metric_sets WHERE id = ANY(ARRAY(`+officialNames("metric_sets")+`)))
		SELECT ARRAY(`+officialNames("models")+`), ARRAY(`+officialNames("hardware")+`), ARRAY(`+officialNames("frameworks")+`),
			ARRAY(`+officialNames("precisions")+`), ARRAY(`+officialNames("spec_methods")+`),
			ARRAY(SELECT DISTINCT unnest(names) FROM sets WHERE $1 = ANY(names) ORDER BY 1),
			ARRAY(SELECT DISTINCT unnest(names) FROM sets WHERE $1 <> ALL(names) ORDER BY 1)`, domain.Throughput).
		Scan(&v.Models, &v.Hardware, &v.Frameworks, &v.Precisions, &v.SpecMethods, &v.PointMetrics, &v.EvalMetrics)
	return v, wrap(err, "reading the names in use")
}

// OfficialConfigKeys returns the config keys of official runs' results, sorted.
func (s *Snapshot) OfficialConfigKeys(ctx context.Context) ([]string, error) {
	return s.sortedTexts(ctx, "config keys", officialNames("config_keys"))
}

// A NameKind says where a name is looked for.
type NameKind string

// The kinds of metric. Those of a config are an Attribute: the model, hardware, framework, precision or decoding method.
const (
	PointMetric NameKind = "metric"
	EvalMetric  NameKind = "eval metric"
)

var nameSearches = map[NameKind]string{
	NameKind(ByModel):      `configs WHERE model = $1`,
	NameKind(ByHardware):   `configs WHERE hardware = $1`,
	NameKind(ByFramework):  `configs WHERE framework = $1`,
	NameKind(ByPrecision):  `configs WHERE precision = $1`,
	NameKind(BySpecMethod): `configs WHERE spec_method = $1`,
	PointMetric:            `metric_sets WHERE $1 = ANY(names) AND '` + domain.Throughput + `' = ANY(names)`,
	EvalMetric:             `metric_sets WHERE $1 = ANY(names) AND '` + domain.Throughput + `' <> ALL(names)`,
}

// HasName reports whether a result of any run has had a name. It is for the few that the Vocabulary lacks.
func (s *Snapshot) HasName(ctx context.Context, kind NameKind, name string) (found bool, err error) {
	search, known := nameSearches[kind]
	if !known {
		return false, fmt.Errorf("there are no names of the kind %q", kind)
	}
	if !isStorable(name) {
		return false, nil
	}
	err = s.tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+search+`)`, name).Scan(&found)
	return found, wrap(err, "looking for a %s", kind)
}

// isStorable tells whether Postgres takes a text.
func isStorable(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }
