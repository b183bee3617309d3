package v1

import (
	"maps"
	"slices"
	"strconv"
)

// A scoreRow is one hardware's tiers, weighted into one figure.
type scoreRow struct {
	Hardware         string              `json:"hardware"`
	Score            float64             `json:"score"`
	WorkloadScores   map[string]*float64 `json:"workload_scores"`
	WorkloadsCovered int                 `json:"workloads_covered"`
	UnreachableTiers int                 `json:"unreachable_tiers"`
	ClampedTiers     int                 `json:"clamped_tiers"`
	LatestDate       string              `json:"latest_date"`
	OldestDate       string              `json:"oldest_frontier_date"`
}

// score takes the names of the request's workloads.
func (r *tcoRequest) score(tiers []tierRow, workloads []string) []scoreRow {
	byHardware := map[string][]tierRow{}
	for _, t := range tiers {
		byHardware[t.Hardware] = append(byHardware[t.Hardware], t)
	}
	rows := []scoreRow{}
	for _, hardware := range slices.Sorted(maps.Keys(byHardware)) {
		rows = append(rows, r.scoreHardware(byHardware[hardware], workloads))
	}
	return rows
}

func (r *tcoRequest) scoreHardware(tiers []tierRow, workloads []string) scoreRow {
	row := scoreRow{Hardware: tiers[0].Hardware, OldestDate: tiers[0].OldestDate, WorkloadScores: map[string]*float64{}}
	sums, boundaries := map[string]float64{}, map[string]int{}
	for _, t := range tiers {
		sums[t.Workload] += r.weights[slices.Index(r.tiers, t.Tier)] * t.Throughput
		boundaries[t.Boundary]++
		row.LatestDate, row.OldestDate = max(row.LatestDate, t.LatestDate), min(row.OldestDate, t.OldestDate)
	}
	row.WorkloadsCovered, row.UnreachableTiers, row.ClampedTiers = len(sums), boundaries[unreachable], boundaries[clampedLow]

	var total, totalWeight float64
	for i, name := range workloads {
		row.WorkloadScores[name] = nil
		if sum, covered := sums[name]; covered {
			row.WorkloadScores[name] = new(round3(sum))
			total += r.workloadWeights[i] * sum * (1 + r.alpha*float64(r.workloads[i].ISL)/float64(r.workloads[i].OSL))
			totalWeight += r.workloadWeights[i]
		}
	}
	if totalWeight > 0 {
		row.Score = round3(total / totalWeight)
	}
	return row
}

func scoresCSV(rows []scoreRow, workloads []string) (text csvText) {
	header := []string{"hardware", "score"}
	for _, name := range workloads {
		header = append(header, "score_"+name)
	}
	text = text.withLine(append(header, "workloads_covered", "unreachable_tiers", "clamped_tiers", "latest_date", "oldest_frontier_date")...)
	for _, r := range rows {
		cells := []string{r.Hardware, decimal(r.Score)}
		for _, name := range workloads {
			cell := ""
			if score := r.WorkloadScores[name]; score != nil {
				cell = decimal(*score)
			}
			cells = append(cells, cell)
		}
		text = text.withLine(append(cells, strconv.Itoa(r.WorkloadsCovered), strconv.Itoa(r.UnreachableTiers), strconv.Itoa(r.ClampedTiers), r.LatestDate, r.OldestDate)...)
	}
	return text
}
