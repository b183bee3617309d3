package v1

import (
	"cmp"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

const (
	maxWorkloads = 8
	maxTiers     = 20
	maxTier      = 10_000
	maxAlpha     = 10
)

var (
	defaultTiers = []float64{30, 50, 75, 100}
	workloadName = regexp.MustCompile(`^(\d{1,7})x(\d{1,7})$`)
)

type tcoRequest struct {
	model     string
	keys      []string
	workloads []domain.Workload
	tiers     []float64
	day       time.Time
	csv       bool

	scores                   bool
	weights, workloadWeights []float64 // each sums to 1
	alpha                    float64
}

func readTCORequest(names *catalog.Catalog, query url.Values) (r tcoRequest, err error) {
	r.model = cmp.Or(query.Get("model"), "dsv4")
	if r.keys = names.Select(r.model); r.keys == nil {
		return r, badParameter("model", "Unknown model", names.DisplayNames())
	}
	if key := strings.TrimSpace(r.model); slices.Contains(r.keys, key) {
		r.keys = []string{key}
	}
	if r.workloads = parseWorkloads(cmp.Or(query.Get("workloads"), "1024x1024,8192x1024")); r.workloads == nil {
		return r, badRequest("Invalid workloads: expected comma-separated <isl>x<osl> pairs")
	}
	if r.tiers = parseTiers(query.Get("tiers")); r.tiers == nil {
		return r, badRequest("Invalid tiers: expected comma-separated positive numbers")
	}
	if text := query.Get("date"); text != "" {
		if r.day, err = parseDay(text); err != nil {
			return r, badRequest("Invalid date: expected YYYY-MM-DD")
		}
	}
	format, view := cmp.Or(query.Get("format"), "json"), cmp.Or(query.Get("view"), "points")
	switch r.csv, r.scores = format == "csv", view == "scores"; {
	case !r.csv && format != "json":
		return r, badRequest("Invalid format: expected json or csv")
	case r.scores:
		err = r.readScoring(query)
	case view != "points":
		return r, badRequest("Invalid view: expected points or scores")
	case query.Get("weights")+query.Get("workload_weights")+query.Get("alpha") != "":
		return r, badRequest("weights, workload_weights, and alpha require view=scores")
	}
	return r, err
}

func (r *tcoRequest) readScoring(query url.Values) error {
	weights := query.Get("weights")
	if weights == "" && slices.Equal(r.tiers, defaultTiers) {
		weights = "0.35,0.4,0.2,0.05"
	}
	if r.weights = parseWeights(weights, len(r.tiers)); r.weights == nil {
		return badRequest("Invalid weights: expected one non-negative number per tier, sum > 0")
	}
	if r.workloadWeights = parseWeights(query.Get("workload_weights"), len(r.workloads)); r.workloadWeights == nil {
		return badRequest("Invalid workload_weights: expected one non-negative number per workload, sum > 0")
	}
	alpha, isNumber := parseNumber(cmp.Or(query.Get("alpha"), "0.25"))
	if r.alpha = alpha; !isNumber || alpha < 0 || alpha > maxAlpha {
		return badRequest("Invalid alpha: expected a number in [0, 10]")
	}
	return nil
}

// These parsers return nil for a list that is not valid. Repeated workloads and tiers count once.

func parseWorkloads(list string) []domain.Workload {
	var workloads table[domain.Workload]
	for text := range strings.SplitSeq(list, ",") {
		lengths := workloadName.FindStringSubmatch(strings.TrimSpace(text))
		if lengths == nil {
			return nil
		}
		isl, _ := strconv.Atoi(lengths[1])
		osl, _ := strconv.Atoi(lengths[2])
		if isl == 0 || osl == 0 || workloads.index(domain.Workload{ISL: isl, OSL: osl}) >= maxWorkloads {
			return nil
		}
	}
	return workloads.values
}

func parseTiers(list string) []float64 {
	if list == "" {
		return defaultTiers
	}
	var tiers table[float64]
	for text := range strings.SplitSeq(list, ",") {
		if tier, _ := parseNumber(text); tier <= 0 || tier > maxTier || tiers.index(tier) >= maxTiers {
			return nil
		}
	}
	return tiers.values
}

// parseWeights gives equal weights for an empty list.
func parseWeights(list string, count int) (weights []float64) {
	if list == "" {
		return slices.Repeat([]float64{1 / float64(count)}, count)
	}
	sum := 0.0
	for text := range strings.SplitSeq(list, ",") {
		weight, isNumber := parseNumber(text)
		if !isNumber || weight < 0 {
			return nil
		}
		weights, sum = append(weights, weight), sum+weight
	}
	if len(weights) != count || sum == 0 || math.IsInf(sum, 0) {
		return nil
	}
	for i := range weights {
		weights[i] /= sum
	}
	return weights
}
