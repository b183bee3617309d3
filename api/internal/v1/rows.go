package v1

import (
	"regexp"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
)

// A benchmarkRow is a point, and the run that decides its curve.
type benchmarkRow struct {
	*domain.Point
	winner *domain.Run
	// These make sorting cheap: the winner's day, and what rankConfigs sets.
	day        int64
	configRank int
}

func appendRows(rows []benchmarkRow, stack domain.Stack) []benchmarkRow {
	day := stack.Winner().Midnight().Unix()
	for _, p := range stack.Points() {
		rows = append(rows, benchmarkRow{Point: p, winner: stack.Winner(), day: day})
	}
	return rows
}

// rankConfigs numbers the rows' configs in their order.
func rankConfigs(rows []benchmarkRow) {
	seen := map[domain.Config]int{}
	var configs []*domain.Config
	for i := range rows {
		config := &rows[i].Config
		if i > 0 && *config == rows[i-1].Config {
			rows[i].configRank = rows[i-1].configRank
			continue
		}
		number, found := seen[*config]
		if !found {
			number, seen[*config], configs = len(configs), len(configs), append(configs, config)
		}
		rows[i].configRank = number
	}
	ranks := make([]int, len(configs))
	slices.SortFunc(configs, (*domain.Config).Compare)
	for rank, config := range configs {
		ranks[seen[*config]] = rank
	}
	for i := range rows {
		rows[i].configRank = ranks[rows[i].configRank]
	}
}

// A rowView says which parts of a row a route sends.
type rowView struct {
	keeps func(metric string) bool
	power powerStyle
}

type powerStyle int

const (
	powerOrNull powerStyle = iota
	powerOrAbsent
	noPower
)

var (
	spreadMetric     = regexp.MustCompile(`^(mean|std)_(ttft|tpot|e2el|intvty|itl)$`)
	calculatorMetric = regexp.MustCompile(`^((input_|output_)?tput_per_gpu|(prefill|decode)_pp|(prefill_|decode_)?(dcp|pcp)_size` +
		`|(median|p75|p90)_(intvty|itl|full_response_itl|e2el|ttlt|ttft)|(server_(gpu|cpu|external)|theoretical)_cache_hit_rate)$`)

	fullView       = rowView{isRowMetric, powerOrNull}
	historyView    = rowView{func(name string) bool { return isRowMetric(name) && !spreadMetric.MatchString(name) }, powerOrNull}
	calculatorView = rowView{calculatorMetric.MatchString, noPower}
	unofficialView = rowView{isRowMetric, powerOrAbsent}
)

// isRowMetric leaves out what the dashboard asks of agentic-aggregates.
func isRowMetric(name string) bool { return !metric.IsOfTraceAlone(name) }
