package sidefile

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
)

// A sampleLine is a line of lm-eval's samples: one question under one filter or, in older files, under all.
type sampleLine struct {
	values map[string]any
	// scores are by "metric" or "metric,filter".
	scores map[string]float64
}

func parseSampleLine(line []byte) (sampleLine, error) {
	values, err := decode.Line(line)
	s := sampleLine{values: values, scores: map[string]float64{}}
	if err != nil {
		return s, err
	}
	named, _ := s.get("metrics").([]any)
	for key, value := range s.values {
		if metric, _, filtered := strings.Cut(key, ","); filtered || isScoreName(metric) || slices.Contains(named, any(key)) {
			s.addScore(key, value)
		}
	}
	stated, _ := s.get("metrics").(map[string]any)
	for key, value := range stated {
		s.addScore(key, value)
	}
	return s, nil
}

// get follows a path of keys.
func (s sampleLine) get(path ...string) any {
	var value any = s.values
	for _, key := range path {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

func (s sampleLine) docID() (int64, bool) {
	id, isNumber := s.get("doc_id").(float64)
	return int64(id), isNumber && id >= 0 && id <= domain.MaxID && id == math.Trunc(id)
}

// sampleScoreNames are the metrics that can judge an answer, best first.
var sampleScoreNames = []string{"exact_match", "acc", "acc_norm", "resolved"}

func isScoreName(metric string) bool { return slices.Contains(sampleScoreNames, metric) }

func (s sampleLine) addScore(key string, value any) {
	switch value := value.(type) {
	case float64:
		s.scores[key] = value
	case bool:
		s.scores[key] = float64(domain.CompareBool(value, false))
	}
}

// An extraction is a way of finding the answer in a response. The lowest that a question has decides it.
type extraction int

const (
	strictExtraction extraction = iota
	plainExtraction
	flexibleExtraction
	noExtraction
)

func extractionOf(filter string) extraction {
	switch {
	case strings.Contains(filter, "strict"), strings.Contains(filter, "resolved"):
		return strictExtraction
	case strings.Contains(filter, "flex"), strings.Contains(filter, "extract"):
		return flexibleExtraction
	}
	return plainExtraction
}

// scoresByExtraction returns the line's score under each extraction that it has.
func (s sampleLine) scoresByExtraction() (scores [noExtraction]*float64) {
	rank := func(key string) int {
		metric, _, _ := strings.Cut(key, ",")
		if i := slices.Index(sampleScoreNames, metric); i >= 0 {
			return i
		}
		return len(sampleScoreNames)
	}
	lineFilter, _ := s.get("filter").(string)
	for _, key := range slices.SortedFunc(maps.Keys(s.scores), func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) }) {
		_, filter, _ := strings.Cut(key, ",")
		if e := extractionOf(cmp.Or(filter, lineFilter)); scores[e] == nil {
			scores[e] = new(s.scores[key])
		}
	}
	return scores
}

// verdict returns the line's deciding score. An imported line states it.
func (s sampleLine) verdict() (score *float64, passed *bool, by extraction) {
	scores := s.scoresByExtraction()
	for by < noExtraction && scores[by] == nil {
		by++
	}
	score = cmp.Or(scores[:]...)
	if stated, found := s.get("score").(float64); found {
		score = &stated
	}
	if stated, found := s.get("passed").(bool); found {
		return score, &stated, min(by, plainExtraction)
	}
	return score, isRight(score), by
}

// isRight returns nil for partial credit, which is no verdict.
func isRight(score *float64) *bool {
	if score == nil || *score != 0 && *score != 1 {
		return nil
	}
	return new(*score == 1)
}
