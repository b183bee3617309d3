package importer

import (
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/domain"
)

// A metricCensus finds the metrics that results have here, and that their rows in the source have lost or never had.
type metricCensus map[tableMetric]*metricCount

type tableMetric struct{ table, name string }

type metricCount struct {
	inSource bool
	lacking  int
	example  string
}

func (c metricCensus) of(row incumbent.Result, name string) *metricCount {
	key := tableMetric{table: row.Table(), name: name}
	if c[key] == nil {
		c[key] = &metricCount{}
	}
	return c[key]
}

func (c metricCensus) compare(attempt domain.Record, row incumbent.Result, theirs, ours domain.Metrics) {
	for _, name := range ours.Names {
		count := c.of(row, name)
		if _, found := theirs.Get(name); found {
			count.inSource = true
			continue
		}
		if count.lacking == 0 {
			count.example = fmt.Sprintf("%d of run %d attempt %d", row.ID, attempt.RunID, attempt.Attempt)
		}
		count.lacking++
	}
}

// warnings has one for each metric. One that no row of the source has is no loss: ixw reads more than the incumbent does.
func (c metricCensus) warnings() (warnings []string) {
	for metric, count := range c {
		if count.inSource && count.lacking > 0 {
			warnings = append(warnings, fmt.Sprintf("%s is kept here, and missing from %s of %s, such as %s",
				metric.name, domain.Count(count.lacking, "row"), metric.table, count.example))
		}
	}
	slices.Sort(warnings)
	return warnings
}
